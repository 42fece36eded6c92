"""The Open Contracting Data Standard: releases are read one by one, and merged once the store has them all."""

from tenderlens.sources.ocds.reading import is_ocds, releases
from tenderlens.sources.ocds.tenders import history, latest

__all__ = ["history", "is_ocds", "latest", "releases"]
