"""Boil a run's output down to its signature."""

import re
from collections.abc import Callable, Iterable

from whybreak.model.signature import FailedTest, Signature
from whybreak.trial import exceptions, failing_tests

MOST_LINES = 40
LONGEST_LINE = 400
_READ_OF_A_LINE = 5000

_CHANGING = [
    (re.compile(pattern), mask)
    for pattern, mask in (
        (
            r"\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z|[+-]\d\d:?\d\d)?|\b\d\d?:\d\d:\d\d(?:[.,]\d+)?",
            "<time>",
        ),
        (r"\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b", "<id>"),
        (r"\b0x[0-9a-fA-F]{5,}\b", "<address>"),
        (r"(?:file://|(?<![\w:/.>-]))(?:[A-Za-z]:|~)?(?:[/\\]+[\w.@+~%-]+){2,}(?::\d+)*", "<path>"),
        (r"\btmp[a-z0-9_]{8}\b|\btmp\.[A-Za-z0-9]{10}\b", "<path>"),
        (r"\b\d+(?:\.\d+)? ?(?:ns|µs|us|ms|s|secs?|seconds?)\b", "<duration>"),
        (r"\b(?=[a-f]*\d)[0-9a-f]{7,}\b|\b\d{5,}(?:\.\d+)?\b", "<id>"),
        (r"(?i)\b(pid|process|thread|line|node)([ =:]+)\d+", r"\1\2<n>"),
        (r"([-=_*#~.─━═])\1{3,}", r"\1\1\1"),
        (r"\s+", " "),
    )
]
_ERROR_WORD = re.compile(
    r"error|exception|fatal|fail|panic|abort|cannot|can't|could not|couldn't|unable to|not found|no such|denied"
    r"|refused|invalid|assert|segmentation|err!"
)
_FLAG = re.compile(r" --?[a-z]\S*")
"""As -Werror or --fail, in a command that make or npm echoes."""
_NOT_AN_ERROR = re.compile(
    r"(?!.*\bmsg=)\s*(?:(?:export |declare -x )?[A-Za-z_][\w.]*=|['\"]?[A-Z_][A-Z0-9_]*_[A-Z0-9_]+['\"]?(?::| =) "
    r"|at \S|File \"|raise |throw |\+ )"
)
"""An echo of the environment or of a script, or a stack frame. A line of logfmt is none."""
_BOILERPLATE = re.compile(
    r"\s*(?:g?make(?:\[\d+\])?: (?:\*\*\* \[|Entering|Leaving)"
    r"|npm (?:ERR!|error) (?:code ELIFE|Lifecycle|A complete log|command|path|workspace|location)"
    r"|error Command failed with exit|ELIFECYCLE|##\[error\]Process completed|ERROR: Job failed"
    r"|Node\.js v\d|Traceback \(most)"
)
"""What wrappers say of every failure alike."""


def normalise(line: str) -> str:
    for pattern, mask in _CHANGING:
        line = pattern.sub(mask, line)
    return line.strip()[:LONGEST_LINE]


def signature_of(text: str, status: int | None, redact: Callable[[str], str], *, hung: bool = False) -> Signature:
    """`text` is plain output. Lines are redacted before they are normalised, which could disguise a secret."""
    lines = [line.rpartition("\r")[2][:_READ_OF_A_LINE] for line in text.split("\n")]
    text = "\n".join(lines)
    cleaned: dict[str, str] = {}

    def clean(line: str) -> str:
        if line not in cleaned:
            cleaned[line] = normalise(redact(line))
        return cleaned[line]

    def distinct(some: Iterable[str], most: int) -> list[str]:
        kept: dict[str, None] = {}
        for count, line in enumerate(some):
            if len(kept) >= most or count > most * 20:
                break
            if line.strip() and not _NOT_AN_ERROR.match(line) and not _BOILERPLATE.match(line):
                kept[clean(line)] = None
        return list(kept)

    errors = [
        line for line in lines if _ERROR_WORD.search(low := line.lower()) and _ERROR_WORD.search(_FLAG.sub("", low))
    ]
    raised = exceptions.in_output(text) if errors or "Traceback" in text else []
    return Signature(
        status=status,
        hung=hung,
        tests=tuple(_cleaned(failing_tests.in_output(text), redact)),
        raised=tuple(distinct(raised, MOST_LINES)),
        errors=tuple(dict.fromkeys([*distinct(errors, MOST_LINES), *distinct(errors[::-1], MOST_LINES)[::-1]])),
        lines=tuple(distinct(reversed(lines), MOST_LINES)[::-1]),
    )


def reported_tests(report: bytes, redact: Callable[[str], str]) -> list[FailedTest] | None:
    """The failing tests of a JUnit report, or None if it is none."""
    tests = failing_tests.in_junit(report)
    return tests and _cleaned(tests, redact)


def _cleaned(tests: Iterable[FailedTest], redact: Callable[[str], str]) -> list[FailedTest]:
    return [FailedTest(redact(t.name), normalise(redact(t.error[:_READ_OF_A_LINE])), t.line) for t in tests]


def last_lines(text: str, redact: Callable[[str], str], count: int = 20) -> str:
    """The end of some output, redacted before it is cut."""
    lines = redact(text[-40_000:]).rstrip().split("\n")[len(text) > 40_000 and "\n" in text[-40_000:].rstrip() :]
    return "\n".join(line if len(line) <= 500 else f"{line[:250]} [...] {line[-250:]}" for line in lines[-count:])
