"""The wording that every renderer shares. It returns plain text, with no control codes."""

from collections.abc import Iterator, Sequence
from unicodedata import normalize

from whybreak.model.report import Cause, Change, Check, Excerpt, NotVaried, Report

LONGEST_VALUE = 100
MOST_LISTED = 25
OTHER_FAILURE = "Also fails, differently"


def printable(text: str) -> str:
    """One line of text that no terminal will act on."""
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def printable_lines(text: str) -> list[str]:
    return [printable(line.expandtabs()) for line in text.split("\n")]


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def sides(change: Change) -> tuple[str, str]:
    """Both values, quoted or shortened so that what differs can be seen."""
    values = [change.good, change.bad]
    shared = next((i for i, (a, b) in enumerate(zip(*(f"{v or ''}\0" for v in values), strict=False)) if a != b), 0)
    start = max(shared - 30, 0) if max(len(value or "") for value in values) > LONGEST_VALUE else 0
    shown = []
    for value in _spelled_out(values):
        if value is None:
            shown.append("(unset)" if change.kind == "env" else "(absent)")
            continue
        text = (
            "…" * bool(start)
            + printable(value[start : start + LONGEST_VALUE])
            + "…" * (len(value) > start + LONGEST_VALUE)
        )
        shown.append(f'"{text}"' if not value or value != value.strip() else text)
    return shown[0], shown[1]


def _spelled_out(values: list[str | None]) -> list[str | None]:
    """Letters that look alike, as Cyrillic а does a, or an accent that is a character of its own, become escapes."""
    one, other = values
    if not (one and other) or (one.isascii() and other.isascii()):
        return values
    unlike = [(a, b) for a, b in zip(one, other, strict=False) if a != b]
    swapped = len(one) == len(other) and len(unlike) <= 3 and all(a.isascii() != b.isascii() for a, b in unlike)
    alike = swapped or normalize("NFKC", one) == normalize("NFKC", other)
    return [side.encode("ascii", "backslashreplace").decode() for side in (one, other)] if alike else values


def name_of(change: Change) -> str:
    return printable(change.name) or "(top level)"


def details(change: Change) -> Iterator[str]:
    """All else that is known of a change, a line each."""
    if change.file and change.file != change.name:
        yield printable(f"in {change.file}")
    if change.path and change.path != f"node_modules/{change.name}":
        yield printable(f"at {change.path}")
    if change.first_bad:
        yield printable(f"first bad release {change.first_bad}, last good {change.last_good}")
    if change.pin:
        yield printable(f"pin it with {change.pin}")
    if change.moved_with:
        yield printable(f"moved with {listed(change.moved_with, 8)}")
    for piece in change.narrowed or ():
        first, *more = printable_lines(piece.rstrip("\n"))
        yield from (f"narrowed to {first}", *(f"  {line}" for line in more[:30]))
    if change.note:
        yield printable(change.note)


def listed(names: Sequence[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def left_out(number: int) -> str:
    return f"and {number:,} more (--json lists them all)"


def excerpt_title(excerpt: Excerpt) -> str:
    ended = "" if excerpt.status is None else f" exited {excerpt.status}, and"
    return f"{printable(excerpt.label)}{ended} " + ("ended with:" if excerpt.output else "printed nothing.")


def cause_title(report: Report, number: int) -> str | None:
    """None for the one cause that the headline has announced."""
    return None if len(report.causes) == 1 and report.status == "found" else f"Cause {number}"


def verification_title(cause: Cause) -> str:
    return "Verified" if cause.verified else "Not verified"


def suspects_title(report: Report) -> str:
    return f"{count(len(report.suspects), 'suspect')} left, unproven:"


def headline(report: Report) -> str:
    total = count(report.differences, "difference")
    if report.status != "found":
        return printable(report.message)
    if len(report.causes) > 1:
        return f"{total}. There are {len(report.causes)} independent causes:"
    size = len(report.causes[0].changes) if report.causes else 0
    return f"{total}. " + ("This one causes the failure:" if size == 1 else f"These {size} cause the failure together:")


def verbs(matcher: str) -> dict[str, str]:
    """What to call each outcome. Only runs that passed are said to pass."""
    bug, passed = ("matches", "no match") if matcher.startswith(("contains", "matches")) else ("fails", "passes")
    return {"bug": bug, "pass": passed, "other": "fails differently", "unjudged": "unjudged"}


def result_of(check: Check, matcher: str) -> str:
    """As in `fails 3/3`."""
    counts = zip(verbs(matcher).values(), (check.bug, check.passed, check.other, check.unjudged), strict=True)
    total = check.bug + check.passed + check.other + check.unjudged
    return ", ".join(f"{verb} {number}/{total}" for verb, number in counts if number)


def verification(cause: Cause, rest: Check | None, matcher: str) -> list[tuple[str, str]]:
    """The rows of a cause's verification, with those of a pair joined where they agree."""
    checks = [*cause.checks[:1], *filter(None, [rest]), *cause.checks[1:]]
    rows = [(printable(check.label), result_of(check, matcher)) for check in checks]
    alone = [row for row in rows if row[0].startswith("without ")]
    if len(alone) > 1 and len({result for _, result in alone}) == 1:
        joined = ("either alone" if len(alone) == 2 else "without any one", alone[0][1])
        rows = [joined if row is alone[0] else row for row in rows if row not in alone[1:]]
    return [row for row in rows if row[1]]


def flakiness(report: Report) -> str | None:
    rates = report.flakiness
    if rates is None:
        return None
    if not report.causes:
        return (
            f"The failure showed in {rates.with_cause:.0%} of the bad setup's runs "
            f"and {rates.without_cause:.0%} of all others."
        )
    confidence = min(cause.confidence or 1 for cause in report.causes)
    return (
        f"The failure showed in {rates.with_cause:.0%} of runs with the cause and {rates.without_cause:.0%} without. "
        f"Confidence {min(confidence, 0.999):.1%}."
    )


def by_reason(entries: Sequence[NotVaried]) -> list[tuple[list[str], str]]:
    grouped: dict[str, list[str]] = {}
    for entry in entries:
        grouped.setdefault(printable(entry.reason), []).append(printable(entry.name))
    return [(names, reason) for reason, names in grouped.items()]


def cost(report: Report) -> str:
    cached = f", and {report.cache_hits:,} from the cache" if report.cache_hits else ""
    return f"{count(report.runs.total, 'run')} in {duration(report.seconds)}{cached}"
