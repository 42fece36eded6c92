"""The models that give a tender its vectors. Using them takes only NumPy; `training` fits them."""

from tenderlens.indexer.models.models import BLOCKS, Block, Models, Probe, Vectors

__all__ = ["BLOCKS", "Block", "Models", "Probe", "Vectors"]
