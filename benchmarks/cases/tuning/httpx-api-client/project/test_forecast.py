import unittest

from forecast import request_for


class Requests(unittest.TestCase):
    def test_the_city_is_escaped(self):
        self.assertEqual(request_for("San José").url.query, b"city=San+Jos%C3%A9")
