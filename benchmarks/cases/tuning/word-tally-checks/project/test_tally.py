import unittest

from tally import commonest


class TallyTest(unittest.TestCase):
    def test_counts_across_texts(self):
        self.assertEqual(commonest(["The cat sat", "on the mat"], 1), ["the"])
