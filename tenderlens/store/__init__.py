"""The system of record. Everything else in a home can be rebuilt from it."""

from tenderlens.store.database import Database
from tenderlens.store.keys import Key, Keys
from tenderlens.store.loading import LoadReport, delete, load
from tenderlens.store.tenders import Changes, Tenders

__all__ = ["Changes", "Database", "Key", "Keys", "LoadReport", "Tenders", "delete", "load"]
