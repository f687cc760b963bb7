from pathlib import Path

from catalogue import make_parser


def test_month_is_read():
    assert make_parser().parse_args(["--sow-in", "March"]).sow_in == "March"


def test_documented_usage_is_current():
    assert make_parser().format_usage() == Path("usage.txt").read_text()
