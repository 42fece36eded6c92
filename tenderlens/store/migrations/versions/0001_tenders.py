"""Tenders with their awards and complaints, the change log, rejected rows and keys."""

import uuid

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    serial = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    log = op.create_table(
        "log", sa.Column("store", sa.Text, primary_key=True), sa.Column("position", sa.BigInteger, nullable=False)
    )
    op.bulk_insert(log, [{"store": uuid.uuid4().hex, "position": 0}])
    op.create_table(
        "tenders",
        sa.Column("number", serial, primary_key=True, autoincrement=False),
        sa.Column("id", sa.Text, nullable=False, unique=True),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("source_id", sa.Text, nullable=False),
        sa.Column("link", sa.Text, index=True),
        sa.Column("changed", sa.BigInteger, nullable=False, index=True),
        sa.Column("digest", sa.LargeBinary),
    )
    op.create_index("ix_tenders_source_id", "tenders", ["source_id", "source"], unique=True)
    op.create_table(
        "records",
        sa.Column("number", serial, primary_key=True, autoincrement=False),
        sa.Column("record", sa.LargeBinary, nullable=False),
    )
    for name in ("awards", "complaints"):
        op.create_table(
            name,
            sa.Column("source_id", sa.Text, primary_key=True),
            sa.Column("source", sa.Text, primary_key=True),
            sa.Column("records", sa.LargeBinary, nullable=False),
        )
    op.create_table(
        "rejected",
        sa.Column("digest", sa.LargeBinary, primary_key=True),
        sa.Column("origin", sa.Text, nullable=False),
        sa.Column("line", sa.BigInteger, nullable=False),
        sa.Column("record", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "keys",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("digest", sa.LargeBinary, nullable=False, unique=True),
        sa.Column("scope", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("created", sa.Text, nullable=False),
    )
