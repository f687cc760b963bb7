"""Add the loans."""

import sqlalchemy as sa
from alembic import op

revision = "b1"
down_revision = "a1"


def upgrade():
    op.create_table("loans", sa.Column("tool", sa.Text), sa.Column("member", sa.Integer, sa.ForeignKey("members.id")))
