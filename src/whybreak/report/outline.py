"""What a shared report says, and in which order. Markdown and HTML only choose how each block looks."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from whybreak.model.report import Change, Report, Status
from whybreak.report import words

LONGEST_TEXT = 2000
MOST_LINES = 60
TITLES: dict[Status, str] = {
    "found": "Cause found",
    "good_fails": "The good setup fails",
    "not_reproduced": "Not reproduced",
    "no_differences": "No differences",
    "no_candidates": "Nothing to vary",
    "inconclusive": "Inconclusive",
    "setup_failed": "Setup failed",
    "reset_failed": "Reset failed",
    "error": "Internal error",
}
_MATCHERS = {
    "signature": "the bad setup's own failure",
    "contains": "output contains",
    "matches": "output matches",
    "junit": "failing tests in",
}


@dataclass(frozen=True)
class Code:
    """A name, value or path, to be shown to the letter."""

    text: str
    role: Literal["", "name", "good", "bad"] = ""


Cell = Sequence[str | Code]
"""Prose and code, with a space between each two. Both may hold users' text, and are printable."""


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Lines:
    """Text whose spacing matters: output, hunks, a command to copy."""

    lines: Sequence[str]
    role: Literal["", "failure"] = ""


@dataclass(frozen=True)
class Table:
    heads: Sequence[str]
    rows: Sequence[Sequence[Cell]]


@dataclass(frozen=True)
class Facts:
    rows: Sequence[tuple[str, Cell]]


Block = Heading | Paragraph | Lines | Table | Facts


def findings(report: Report) -> Iterator[Block]:
    yield Paragraph(_clipped(words.headline(report)))
    for excerpt in report.excerpts:
        yield Paragraph(words.excerpt_title(excerpt))
        if excerpt.output:
            yield Lines([_clipped(line) for line in words.printable_lines(excerpt.output)[-MOST_LINES:]])
    for number, cause in enumerate(report.causes, 1):
        if title := words.cause_title(report, number):
            yield Heading(title)
        yield from _changes(cause.changes, None)
        yield from _failures(cause.failures or (() if title else report.failure))
        rows = words.verification(cause, None if title else report.rest, report.matcher)
        yield Table([words.verification_title(cause), "Result"], [([label], [result]) for label, result in rows])
        if cause.reproduce:
            yield from (Paragraph("Reproduce:"), Lines([words.printable(cause.reproduce)]))
    if len(report.causes) > 1 and report.rest:
        yield Paragraph(f"{words.printable(report.rest.label)}: {words.result_of(report.rest, report.matcher)}")
    if report.failure and not report.causes:
        yield from (Heading("How the bad setup fails"), *_failures(report.failure))
    if report.suspects:
        yield from (Heading(words.suspects_title(report)), *_changes(report.suspects, words.MOST_LISTED))
    for other in report.other_failures:
        yield from (Heading(words.OTHER_FAILURE), *_changes(other.changes, words.MOST_LISTED))
        yield from _failures(other.failures)
    if report.not_varied:
        yield from (Heading("Not varied"), *_not_varied(report))


def record(report: Report) -> Iterator[Block]:
    """How the search was made."""
    runs = report.runs
    parts = {name: getattr(runs, name) for name in ("baseline", "search", "verification", "narrowing")}
    split = ", ".join(f"{number:,} {name}" for name, number in parts.items() if number)
    rows = circumstances(report)
    rows += [("Runs", [words.cost(report), *([f"({split})"] if split else [])])]
    rows += [("Cache hits", [f"{report.cache_hits:,}"])]
    rows += [("Repro file", [Code(words.printable(report.repro_path))])] if report.repro_path else []
    rows += [("Flaky", [flaky])] if (flaky := words.flakiness(report)) else []
    rows += [("Note", [_clipped(words.printable(note))]) for note in report.notes]
    yield from (Heading("The search"), Facts(rows))


def circumstances(report: Report) -> list[tuple[str, Cell]]:
    """What whoever started the search knows already."""
    kind, _, argument = report.matcher.partition(" ")
    matcher: list[str | Code] = [words.printable(report.matcher)]
    if kind in _MATCHERS:
        matcher = [_MATCHERS[kind], *([Code(words.printable(argument))] if argument else [])]
    rows: list[tuple[str, Cell]] = []
    rows += [("Command", [Code(_clipped(words.printable(shlex.join(report.command))))])] if report.command else []
    rows += [("Matcher", matcher)]
    rows += [("Where", [words.printable(report.where)])] if report.where else []
    return rows


def _changes(changes: Sequence[Change], most: int | None) -> Iterator[Block]:
    shown, rows = changes[:most], []
    for change in shown:
        good, bad = words.sides(change)
        rows.append([[Code(_clipped(words.name_of(change)), "name")], [Code(good, "good")], [Code(bad, "bad")]])
    yield Table(["Difference", "Good", "Bad"], rows)
    if len(changes) > len(shown):
        yield Paragraph(words.left_out(len(changes) - len(shown)))
    details: list[str] = []
    for change in shown:
        if lines := list(words.details(change))[:MOST_LINES]:
            details += [words.name_of(change), *(f"  {line}" for line in lines)]
    if details:
        yield Lines([_clipped(line) for line in details])


def _failures(failures: Sequence[str]) -> Iterator[Block]:
    lines = [_clipped(words.printable(failure)) for failure in failures[: words.MOST_LISTED]]
    if len(failures) > len(lines):
        lines.append(words.left_out(len(failures) - len(lines)))
    if lines:
        yield Lines(lines, "failure")


def _not_varied(report: Report) -> Iterator[Block]:
    groups = words.by_reason(report.not_varied)
    rows: list[list[Cell]] = []
    for names, reason in groups[: words.MOST_LISTED]:
        shown: list[str | Code] = [Code(_clipped(name)) for name in names[: words.MOST_LISTED]]
        more = [words.left_out(len(names) - len(shown))] if len(names) > len(shown) else []
        rows.append([[*shown, *more], [_clipped(reason)]])
    yield Table(["Difference", "Why"], rows)
    if rest := sum(len(names) for names, _ in groups[len(rows) :]):
        yield Paragraph(words.left_out(rest))


def _clipped(text: str) -> str:
    return text if len(text) <= LONGEST_TEXT else f"{text[:LONGEST_TEXT]}…"
