"""Vendors' profiles and feedback, saved searches with their alerts and mail, and rate limits."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def _key(name: str, kind: Any = sa.Text) -> sa.Column[Any]:
    return sa.Column(name, kind, primary_key=True)


def _stated(name: str, kind: Any = sa.Text, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, **options)


def upgrade() -> None:
    number, blob = sa.BigInteger, sa.LargeBinary
    op.create_table(
        "profiles",
        _key("id"),
        _stated("digest", blob, unique=True),
        _stated("calendar", unique=True),
        _stated("created", number),
        _stated("record", blob),
    )
    op.create_table(
        "feedback",
        _key("profile"),
        _key("number", number),
        _stated("tender"),
        _stated("action", index=True),
        _stated("at", number),
        _stated("serial", number),
    )
    op.create_table(
        "searches",
        _key("id"),
        _stated("profile", index=True),
        _stated("atom", unique=True),
        _stated("mail_token", unique=True),
        _stated("email"),
        _stated("confirmed", sa.Boolean),
        _stated("created", number),
        _stated("position", number),
        _stated("serial", number),
        _stated("mailed", number),
        _stated("record", blob),
    )
    op.create_table("told", _key("search"), _key("number", number), _stated("deadline"))
    op.create_index("ix_told_number", "told", ["number"])
    op.create_table("alerts", _key("search"), _key("serial", number), _stated("record", blob))
    op.create_table(
        "outbox",
        _key("id"),
        _stated("search", index=True),
        _stated("recipient"),
        _stated("due", number),
        _stated("message", blob),
    )
    op.create_table("allowances", _key("key"), _stated("ends", number, index=True), _stated("used", number))
