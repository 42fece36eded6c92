from tests.sources.stores import kept

__all__ = ["kept"]
