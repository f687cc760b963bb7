"""Add the members."""

import sqlalchemy as sa
from alembic import op

revision = "a1"
down_revision = None


def upgrade():
    op.create_table("members", sa.Column("id", sa.Integer, primary_key=True), sa.Column("card", sa.Text))
