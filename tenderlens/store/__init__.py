"""The system of record. Everything else in a home can be rebuilt from it."""

from tenderlens.store.database import Database
from tenderlens.store.history import earlier_states
from tenderlens.store.keys import Key, Keys
from tenderlens.store.labels import Labels
from tenderlens.store.loading import LoadReport, delete, load
from tenderlens.store.refreshes import Refresh, Refreshes
from tenderlens.store.taxonomy import Taxonomy
from tenderlens.store.tenders import Changes, Tenders

__all__ = [
    "Changes",
    "Database",
    "Key",
    "Keys",
    "Labels",
    "LoadReport",
    "Refresh",
    "Refreshes",
    "Taxonomy",
    "Tenders",
    "delete",
    "earlier_states",
    "load",
]
