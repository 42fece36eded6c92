"""Small fictional tenders whose titles tell their versions apart, and the check that an index agrees with its store."""

import csv

import sqlalchemy as sa

from tenderlens.store import tables

GOODS = ("chairs", "salt", "laptops", "meals", "guards", "windows")


def titles(chance, ids):
    return {str(id): f"Supply of {chance.choice(GOODS)}, batch {chance.randrange(10**9)}" for id in ids}


def bodies(tenders):
    return [{"id": id, "title": title} for id, title in tenders.items()]


def write_csv(path, tenders):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("id", "title"), *tenders.items()])
    return path


def stored(lens):
    notices = (notice.tender for one in lens.tenders.procurements() for notice in one.notices)
    return {tender.id: tender.title for tender in notices}


def contents(lens):
    """Every row of every table, but for the store's own name."""
    with lens.database.reading() as connection:
        found = {table.name: set(connection.execute(sa.select(table))) for table in tables.metadata.sorted_tables}
    return found | {"log": lens.tenders.log()[1]}


def check_agreement(site):
    """The catalogue, the keyword engine and the vectors each hold what the store does, and nothing else."""
    truth = stored(site.lens)

    def found(path, **parameters):
        return sorted((hit["id"], hit["title"]) for hit in site.pages(path, fold="false", limit=100, **parameters))

    assert found("/search") == sorted(truth.items())
    assert site.lens.health().searchable == site.lens.snapshot().engine.count() == len(truth)
    for goods in GOODS:
        alike = sorted((id, title) for id, title in truth.items() if goods in title)
        assert found("/search", q=f'"{goods}"') == alike
        if alike:
            assert set(alike[1:]) <= set(found(f"/tenders/{alike[0][0]}/similar", ranker="tfidf")) <= truth.items()
