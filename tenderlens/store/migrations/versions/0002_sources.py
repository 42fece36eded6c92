"""What keeps sources current: OCDS releases, tenders' earlier states, open lists, resume points and code labels."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def _keys(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text, primary_key=True) for name in names]


def upgrade() -> None:
    for name in ("releases", "earlier"):
        op.create_table(name, *_keys("source_id", "source"), sa.Column("records", sa.LargeBinary, nullable=False))
    op.create_table("listed", *_keys("source_id", "source"))
    op.create_table("labels", *_keys("code", "scheme", "language"), sa.Column("text", sa.Text, nullable=False))
    op.create_table("checkpoints", *_keys("location"), sa.Column("position", sa.Text, nullable=False))
    op.create_table("refreshes", *_keys("location"), sa.Column("record", sa.LargeBinary, nullable=False))
