"""What the quiz tools share."""

import csv


def read_round(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))
