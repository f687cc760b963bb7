import unittest

import sqlalchemy as sa
from alembic import command
from alembic.config import Config


class SchemaTest(unittest.TestCase):
    def test_a_member_can_borrow(self):
        config = Config("alembic.ini")
        with sa.create_engine(config.get_main_option("sqlalchemy.url")).begin() as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, "head")
            connection.execute(sa.text("insert into members values (1, 'M-001')"))
            connection.execute(sa.text("insert into loans values ('ladder', 1)"))
            self.assertEqual(connection.scalar(sa.text("select count(*) from loans")), 1)
