"""List the seed packets that are in stock."""

import argparse


def make_parser():
    parser = argparse.ArgumentParser(prog="catalogue", description=__doc__)
    parser.add_argument("--family", help="list only this plant family")
    parser.add_argument("--sow-in", metavar="MONTH", help="list only what can be sown then")
    parser.add_argument("--supplier", help="list only this supplier's packets")
    parser.add_argument("--organic", action="store_true", help="leave out treated seed")
    return parser


if __name__ == "__main__":
    print(make_parser().parse_args())
