"""Risk models, the order in which they went into production, and reviewers' verdicts."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def _number() -> sa.Column[int]:
    return sa.Column("number", sa.BigInteger, primary_key=True, autoincrement=False)


def upgrade() -> None:
    op.create_table(
        "risk_models",
        _number(),
        sa.Column("id", sa.Text, nullable=False, unique=True),
        sa.Column("card", sa.LargeBinary, nullable=False),
        sa.Column("model", sa.LargeBinary, nullable=False),
    )
    op.create_table("risk_promotions", _number(), sa.Column("model", sa.Text, nullable=False))
    op.create_table(
        "verdicts",
        _number(),
        sa.Column("tender_id", sa.Text, nullable=False, index=True),
        sa.Column("record", sa.LargeBinary, nullable=False),
    )
