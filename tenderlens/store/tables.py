"""The schema as it is today. `migrations/versions` holds the steps that lead here."""

from sqlalchemy import BigInteger, Column, Index, Integer, LargeBinary, MetaData, Table, Text

metadata = MetaData()

Serial = BigInteger().with_variant(Integer, "sqlite")
"""SQLite numbers rows by itself only under the type name INTEGER."""

log = Table(
    "log",
    metadata,
    Column("store", Text, primary_key=True),  # random, so that an index is never taken for another store's
    Column("position", BigInteger, nullable=False),  # the number of the latest change
)

tenders = Table(
    "tenders",
    metadata,
    Column("number", Serial, primary_key=True, autoincrement=False),
    Column("id", Text, nullable=False, unique=True),
    Column("source", Text, nullable=False),
    Column("source_id", Text, nullable=False),
    Column("link", Text, index=True),
    # The change log, compacted: the latest change to a tender, its awards or its other versions.
    Column("changed", BigInteger, nullable=False, index=True),
    Column("digest", LargeBinary),  # null once deleted; the row stays so that indexes learn of it
    Index("ix_tenders_source_id", "source_id", "source", unique=True),
)

# Apart from `tenders`, so that logging a change does not rewrite the text.
records = Table(
    "records",
    metadata,
    Column("number", Serial, primary_key=True, autoincrement=False),
    Column("record", LargeBinary, nullable=False),
)


def _attachment(name: str) -> Table:
    """One JSON list for each tender, under the publisher's id, since it may arrive before the tender does."""
    return Table(
        name,
        metadata,
        Column("source_id", Text, primary_key=True),
        Column("source", Text, primary_key=True),
        Column("records", LargeBinary, nullable=False),
    )


awards = _attachment("awards")
complaints = _attachment("complaints")
earlier = _attachment("earlier")  # the states that a tender had before it was updated
releases = _attachment("releases")  # OCDS, as compressed JSON Lines

# The ids on each publisher's latest list of open tenders.
listed = Table(
    "listed", metadata, Column("source_id", Text, primary_key=True), Column("source", Text, primary_key=True)
)

labels = Table(
    "labels",
    metadata,
    Column("code", Text, primary_key=True),
    Column("scheme", Text, primary_key=True),
    Column("language", Text, primary_key=True),
    Column("text", Text, nullable=False),
)

checkpoints = Table(
    "checkpoints", metadata, Column("location", Text, primary_key=True), Column("position", Text, nullable=False)
)

refreshes = Table(
    "refreshes", metadata, Column("location", Text, primary_key=True), Column("record", LargeBinary, nullable=False)
)

rejected = Table(
    "rejected",
    metadata,
    Column("digest", LargeBinary, primary_key=True),
    Column("origin", Text, nullable=False),
    Column("line", BigInteger, nullable=False),
    Column("record", LargeBinary, nullable=False),
)

keys = Table(
    "keys",
    metadata,
    Column("id", Text, primary_key=True),
    Column("digest", LargeBinary, nullable=False, unique=True),
    Column("scope", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("created", Text, nullable=False),
)

risk_models = Table(
    "risk_models",
    metadata,
    Column("number", BigInteger, primary_key=True, autoincrement=False),
    Column("id", Text, nullable=False, unique=True),
    Column("card", LargeBinary, nullable=False),
    Column("model", LargeBinary, nullable=False),
)

risk_promotions = Table(
    "risk_promotions",
    metadata,
    Column("number", BigInteger, primary_key=True, autoincrement=False),
    Column("model", Text, nullable=False),
)

verdicts = Table(
    "verdicts",
    metadata,
    Column("number", BigInteger, primary_key=True, autoincrement=False),
    Column("tender_id", Text, nullable=False, index=True),
    Column("record", LargeBinary, nullable=False),
)
