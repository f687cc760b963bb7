"""Check that every question has an answer and is worth something."""

import sys

from common import read_round


def main(paths):
    for path in paths:
        for row in read_round(path):
            if not row["answer"] or int(row["points"]) < 1:
                sys.exit(f"{path}: incomplete question: {row['question']}")
    print(f"{len(paths)} rounds are ready.")


if __name__ == "__main__":
    main(sys.argv[1:])
