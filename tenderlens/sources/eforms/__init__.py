"""The European Union's eForms: one notice a file, in UBL XML."""

from tenderlens.sources.eforms.notices import records

__all__ = ["records"]
