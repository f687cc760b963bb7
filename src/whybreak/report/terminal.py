"""Results as text for a terminal. Colour is always written; whoever prints it may strip it."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from click import style

from whybreak.model.report import Cause, Change, Diff, NotVaried, Report
from whybreak.report import words

_KINDS = {
    "env": "Variables",
    "config": "Settings",
    "pypi": "Python packages",
    "npm": "npm packages",
    "runtime": "Runtimes",
    "file": "Uncommitted edits",
}


def render(report: Report, circumstances: Sequence[tuple[str, str]] = ()) -> str:
    """`circumstances` are further rows, for a reader who did not start the search."""
    blocks = [[style(words.headline(report), bold=True)]]
    for excerpt in report.excerpts:
        said = words.excerpt_title(excerpt)
        blocks.append([said, *(f"  | {line}" for line in words.printable_lines(excerpt.output) if excerpt.output)])
    for number, cause in enumerate(report.causes, 1):
        blocks += _cause(cause, report, words.cause_title(report, number))
    if len(report.causes) > 1 and report.rest:
        blocks.append([f"{words.printable(report.rest.label)}   {words.result_of(report.rest, report.matcher)}"])
    if report.suspects:
        blocks.append([words.suspects_title(report), *change_lines(report.suspects, words.MOST_LISTED)])
    for other in report.other_failures:
        blocks.append(
            [
                style(words.OTHER_FAILURE, bold=True),
                *change_lines(other.changes, 8),
                *failure_lines(other.failures, 2),
            ]
        )
    rows = list(circumstances)
    rows += [("Reproduce", words.printable(cause.reproduce)) for cause in report.causes if cause.reproduce]
    rows += [("Repro file", words.printable(report.repro_path))] if report.repro_path else []
    rows += [("Flaky", flaky)] if (flaky := words.flakiness(report)) else []
    blocks.append([*footer(rows, report.not_varied, report.notes), style(words.cost(report), dim=True)])
    return "\n\n".join("\n".join(block) for block in blocks if block)


def render_names(report: Report) -> str:
    return "\n".join(dict.fromkeys(words.name_of(change) for cause in report.causes for change in cause.changes))


def render_diff(diff: Diff) -> str:
    total = len(diff.changes) + len(diff.not_varied)
    blocks = [[style(f"{words.count(total, 'difference')}." if total else "No differences.", bold=True)]]
    for (kind, file), changes in groupby(diff.changes, key=lambda change: (change.kind, change.file)):
        title = words.printable(_KINDS.get(kind, kind) + (f" in {file}" if file else ""))
        blocks.append([style(title, bold=True), *change_lines(list(changes), known=f"in {file}")])
    blocks.append(list(footer([], diff.not_varied, diff.notes, most=len(diff.not_varied))))
    return "\n\n".join("\n".join(block) for block in blocks if block)


def change_lines(changes: Sequence[Change], most: int | None = None, known: str = "") -> Iterator[str]:
    shown = changes[:most]
    width = min(max((len(words.name_of(change)) for change in shown), default=0), 40)
    for change in shown:
        good, bad = words.sides(change)
        name = style(words.name_of(change).ljust(width), bold=True)
        yield f"  {name}   {style(good, fg='green')} → {style(bad, fg='red')}"
        yield from (f"  {'':{width}}   {line}" for line in words.details(change) if line != known)
    if len(changes) > len(shown):
        yield f"  {words.left_out(len(changes) - len(shown))}"


def _cause(cause: Cause, report: Report, title: str | None) -> list[list[str]]:
    rows = words.verification(cause, None if title else report.rest, report.matcher)
    width = max((len(label) for label, _ in rows), default=0)
    return [
        [*([style(title, bold=True)] if title else []), *change_lines(cause.changes)],
        list(failure_lines(cause.failures, 5)),
        [
            style(words.verification_title(cause), bold=True),
            *(f"  {label:{width}}   {result}" for label, result in rows),
        ],
    ]


def failure_lines(failures: Sequence[str], most: int) -> Iterator[str]:
    yield from (f"  {style(words.printable(failure), fg='yellow')}" for failure in failures[:most])
    if len(failures) > most:
        yield f"  and {len(failures) - most:,} more"


def footer(
    rows: list[tuple[str, str]], not_varied: Sequence[NotVaried], notes: Sequence[str], most: int = 12
) -> Iterator[str]:
    rows = rows + [("Not varied", f"{words.listed(names, most)} ({why})") for names, why in words.by_reason(not_varied)]
    rows += [("Note", words.printable(note)) for note in notes]
    for label, group in groupby(rows, key=lambda row: row[0]):
        for position, (_, text) in enumerate(group):
            yield f"{style(f'{label * (not position):10}', bold=True)}  {text}"
