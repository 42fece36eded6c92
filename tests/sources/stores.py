"""A store to load into, and the shared samples."""

from pathlib import Path

import pytest

from tenderlens import sources, store
from tenderlens.settings import Settings

FIXTURES = Path(__file__).parent / "fixtures"
SHARED = Path(__file__).parents[3] / "shared" / "data"
needs_shared = pytest.mark.skipif(not SHARED.exists(), reason=f"the real samples are not at {SHARED}")


class Store:
    def __init__(self, folder, settings=None):
        self.folder = folder
        self.database = store.Database(settings or Settings(home=folder / "home"))
        self.reads = store.Tenders(self.database)

    def load(self, location, **options):
        return store.load(self.database, sources.read(str(location), sources.ReadOptions(**options)))

    def load_text(self, content, name="tenders.csv", **options):
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return self.load(path, **options)

    def put(self, *records):
        return store.load(self.database, records)

    def notices(self):
        found = [notice for procurement in self.reads.procurements() for notice in procurement.notices]
        return {notice.tender.id: notice for notice in sorted(found, key=lambda notice: notice.number)}

    def tenders(self):
        return [notice.tender for notice in self.notices().values()]

    def __getitem__(self, id):
        return self.notices()[id].tender

    def awards(self, id):
        return [(award.supplier, award.date, award.value) for award in self.notices()[id].awards]


@pytest.fixture
def kept(tmp_path):
    opened = Store(tmp_path)
    yield opened
    opened.database.close()
