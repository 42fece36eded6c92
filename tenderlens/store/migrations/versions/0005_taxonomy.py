"""Sector lists, users' names for topics, and what keeps topics' ids through retraining."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "taxonomy",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("revision", sa.Text, nullable=False),
        sa.Column("record", sa.LargeBinary, nullable=False),
    )
