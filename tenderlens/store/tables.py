"""The schema as it is today. `migrations/versions` holds the steps that lead here."""

from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, LargeBinary, MetaData, Table, Text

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

taxonomy = Table(
    "taxonomy",
    metadata,
    Column("name", Text, primary_key=True),
    Column("revision", Text, nullable=False),  # random, and new at each edit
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

profiles = Table(
    "profiles",
    metadata,
    Column("id", Text, primary_key=True),
    Column("digest", LargeBinary, nullable=False, unique=True),  # of its secret
    Column("calendar", Text, nullable=False, unique=True),
    Column("created", BigInteger, nullable=False),
    Column("record", LargeBinary, nullable=False),
)

feedback = Table(
    "feedback",
    metadata,
    Column("profile", Text, primary_key=True),
    Column("number", BigInteger, primary_key=True),
    Column("tender", Text, nullable=False),
    Column("action", Text, nullable=False, index=True),
    Column("at", BigInteger, nullable=False),
    Column("serial", BigInteger, nullable=False),  # orders one profile's clicks within a second
)

searches = Table(
    "searches",
    metadata,
    Column("id", Text, primary_key=True),
    Column("profile", Text, nullable=False, index=True),
    Column("atom", Text, nullable=False, unique=True),
    Column("mail_token", Text, nullable=False, unique=True),  # only ever sent to `email`, so it proves the address
    Column("email", Text, nullable=False),
    Column("confirmed", Boolean, nullable=False),
    Column("created", BigInteger, nullable=False),
    Column("position", BigInteger, nullable=False),  # how far in the log it has looked; -1 before its first look
    Column("serial", BigInteger, nullable=False),  # of its latest alert
    Column("mailed", BigInteger, nullable=False),  # the serial of the latest that went into a digest
    Column("record", LargeBinary, nullable=False),
)

# The tenders that each saved search has told of, with the deadline that it told.
told = Table(
    "told",
    metadata,
    Column("search", Text, primary_key=True),
    Column("number", BigInteger, primary_key=True, index=True),
    Column("deadline", Text, nullable=False),
)

alerts = Table(
    "alerts",
    metadata,
    Column("search", Text, primary_key=True),
    Column("serial", BigInteger, primary_key=True),
    Column("record", LargeBinary, nullable=False),
)

outbox = Table(
    "outbox",
    metadata,
    Column("id", Text, primary_key=True),
    Column("search", Text, nullable=False, index=True),
    Column("recipient", Text, nullable=False),
    Column("due", BigInteger, nullable=False),
    Column("message", LargeBinary, nullable=False),
)

allowances = Table(
    "allowances",
    metadata,
    Column("key", Text, primary_key=True),
    Column("ends", BigInteger, nullable=False, index=True),
    Column("used", BigInteger, nullable=False),
)
