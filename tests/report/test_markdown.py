import re

from hypothesis import given
from markdown_it import MarkdownIt
from msgspec import structs

import whybreak
from tests.report.reports import SAMPLE, markup, saying
from whybreak.model.report import Cause, Change, NotVaried, Report
from whybreak.report import words

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def tokens(report):
    return PARSER.parse(whybreak.explain(report, "markdown"))


def spans(report, kind):
    return [child.content for token in tokens(report) for child in token.children or () if child.type == kind]


def test_it_says_all_that_an_issue_needs():
    text = whybreak.explain(SAMPLE, "markdown")
    for line in (
        "7 differences. These 2 cause the failure together:",
        "| `TZ` | `Asia/Kolkata` | `UTC` |",
        "  narrowed to cache",
        "AssertionError: cache key is for the wrong day",
        "| good + both | fails 3/3 |",
        "| bad − both | passes 3/3 |",
        "| `WORKERS` | left out by `--ignore` |",
        "- **Command:** `python3 app.py`",
        "- **Matcher:** the bad setup's own failure",
        "- **Where:** this machine, in an overlay on the project",
        "- **Cache hits:** 0",
        "- **Repro file:** `repro.env`",
    ):
        assert line in text.splitlines()
    assert "19 runs in" in text


@given(markup)
def test_no_text_changes_the_structure(text):
    def blocks(report):
        return [token.type for token in tokens(report)]

    report = saying(f"{text}." if text.isspace() else text)
    assert blocks(report) == blocks(saying("x"))
    inline = [child.type for token in tokens(report) for child in token.children or ()]
    assert set(inline) <= {"text", "code_inline", "strong_open", "strong_close"}
    assert inline.count("strong_open") == blocks(report).count("list_item_open")


@given(markup)
def test_what_github_would_link_or_replace_is_only_in_code(text):
    assert not re.search(r"[@#$]|:\w+:|www\.|://|GH-\d", " ".join(spans(saying(text), "text")))


@given(markup)
def test_names_and_values_read_as_they_do_in_the_terminal(text):
    change = Change("env", f"A{text}", text, f"{text}b")
    report = Report(status="found", causes=(Cause(True, (change,)),))
    assert spans(report, "code_inline") == [words.name_of(change), *words.sides(change)]


def test_a_huge_report_still_fits_in_an_issue():
    report = structs.replace(
        saying("x"),
        suspects=tuple(Change("env", f"V{n}", "a" * 5000, "b" * 5000) for n in range(3000)),
        not_varied=tuple(NotVaried(f"N{n}", f"reason {n % 500}") for n in range(3000)),
    )
    text = whybreak.explain(report, "markdown")
    assert len(text) < 65_536
    assert "and 2,975 more" in text
    assert "and 2,850 more" in text
