"""Read the failing tests from a test runner's output, or from a JUnit report."""

import re
from collections.abc import Iterator
from xml.etree import ElementTree

from whybreak.model.signature import FailedTest
from whybreak.trial.exceptions import CHAINED, panics_in, root_in, with_root

MOST_TESTS = 2000
_DURATION = r"(?: \(?\d[\d.]* ?m?s\)?)?"
_HEADINGS = re.compile(
    "|".join(
        (
            r"^(?:FAIL|ERROR): (\w+ \([\w.]+\).*)$",  # unittest
            r"^ *● (?!Console$|Validation|Deprecation)(.+)$",  # jest
            r"^ FAIL  (?:\|\S+\| )?(\S+ (?:>|\[) .+)$",  # vitest
            r"^ *not ok \d+ (?:- )?(?!.*# (?:TODO|SKIP))(.+)$",  # TAP, and node --test
            rf"^ *✖ (?!failing tests:|\d+ problems?)(.+?){_DURATION}$",  # node --test on a terminal
            r"^  \d+\) (\S.*(?:\n {5,}\S.*)*?):$",  # mocha
            r"^ *--- FAIL: (\S+)",  # go
            r"^---- (\S+) stdout ----$",  # cargo
            r"^rspec \S+ # (.+)$",
        )
    ),
    re.MULTILINE,
)
_PYTEST_SUMMARY = re.compile(
    r"^(?:FAILED|ERROR) (\S+\.(?:py|rst|txt|md)(?:::[^\s\[]+(?:\[.*?\])?)?)(?: - (.*))?$", re.MULTILINE
)
_PYTEST_SECTION = re.compile(r"^_+ (?!_ )(?:ERROR (?:at \w+ of|collecting) )?(\S.*?) _+$", re.MULTILINE)
_PYTEST_RAISED = re.compile(r"(?:^E(?: .*)?\n)+", re.MULTILINE)
_TYPED = re.compile(r"(?:[\w.]+\.)?[A-Z]\w*(?::|$)|assert ")
_ERROR = re.compile(r"^[ \t]*\[?((?:[\w.]*(?:Error|Exception|Warning)\b|expect\().*)$", re.MULTILINE)
_TAP_ERROR = re.compile(r"^ +error: (?:\|-\n((?:.*\n){1,6})|['\"`](.*)['\"`]$)", re.MULTILINE)
_TAP_TYPE = re.compile(r"^ +name: '(\w+)'$", re.MULTILINE)
_END_OF_MESSAGE = re.compile(r"^ *(?:at |code: |stack: |❯ |>? *\d+ ?\||\+ expected|[✔✖▶⎯])", re.MULTILINE)
_PLACE = re.compile(r"(?:test|spec)[\w.-]{0,99}\.(?:py|[cm]?[jt]sx?)(?::|\", line )(\d{1,9})")
_NOT_THE_PLACE = re.compile(r"node_modules|-packages|location: |^test at ")
_SUITE = re.compile(r"^ *▶ (.+)$", re.MULTILINE)


def in_output(text: str) -> list[FailedTest]:
    """Each failing test once, with the error that it ended in where the runner shows one."""
    found: dict[str, FailedTest] = {}
    for test in (*_of_pytest(text), *_of_others(text)):
        if (len(found) < MOST_TESTS or test.name in found) and not found.get(test.name, FailedTest("")).error:
            found[test.name] = test
    return list(found.values())


def _line(body: str) -> int:
    lines = (line[:1000] for line in body[:100_000].split("\n") if not _NOT_THE_PLACE.search(line))
    return next((int(place[1]) for line in lines if (place := _PLACE.search(line))), 0)


def _typed(message: str) -> str:
    """pytest's or a JUnit report's account of an error, if it names a type."""
    if message.startswith("assert "):
        return f"AssertionError: {message}"
    return message if _TYPED.match(message) else ""


def _sections(pattern: re.Pattern[str], text: str) -> Iterator[tuple[str, str]]:
    headings = list(pattern.finditer(text))[: MOST_TESTS * 2]
    for heading, end in zip(headings, [*(h.start() for h in headings[1:]), len(text)], strict=False):
        yield heading[heading.lastindex or 0], text[heading.end() : end]


def _of_pytest(text: str) -> Iterator[FailedTest]:
    if "FAILED " not in text and "ERROR " not in text:
        return
    # Tests of one name in several files have one title, and come in the summary's order.
    bodies: dict[str, list[str]] = {}
    for title, body in _sections(_PYTEST_SECTION, text):
        bodies.setdefault(title, []).append(body.partition("- Captured ")[0])
    for name, brief in _PYTEST_SUMMARY.findall(text):
        body = (bodies.get(name.partition("::")[2].replace("::", ".") or name) or [""]).pop(0)
        blocks = ([line[1:].strip() for line in block.split("\n")] for block in _PYTEST_RAISED.findall(body))
        chain = [next(filter(None, map(_typed, lines)), "") for lines in blocks] or [""]
        # The summary's own account is cut to the terminal's width, which may leave only the type.
        brief = _typed(brief)
        brief = brief.partition(":")[0] if brief.endswith("...") else brief
        error = with_root(chain[-1], chain[0] if CHAINED.search(body) else None) if chain[-1] else brief
        yield FailedTest(name, error, _line(body))


def _of_others(text: str) -> Iterator[FailedTest]:
    suites = set(_SUITE.findall(text))
    for name, section in _sections(_HEADINGS, text):
        body = re.split(r"\n +\.\.\.\n", section[:20_000], maxsplit=1)[0]
        if name not in suites and "failureType: 'subtestsFailed'" not in body:
            # Since Python 3.11, unittest repeats the method's name after its class.
            name = re.sub(r"^(\w+)( \([\w.]+)\.\1\)", r"\1\2)", " ".join(name.split()))
            yield FailedTest(name, (error := _error(body)) and with_root(error, root_in(body)), _line(body))


def _error(body: str) -> str:
    if tap := _TAP_ERROR.search(body):
        message = f"{(_TAP_TYPE.findall(body) or ['Error'])[0]}: {tap[1] or tap[2]}"
    elif "Traceback (most recent call last)" in body:
        message = re.split(r"\n(?=\S)", body.rpartition("Traceback (most recent call last)")[2], maxsplit=1)[-1]
        return message.partition("\n")[0]
    elif panics := panics_in(body):
        return panics[0]
    elif body.startswith("\n\n    "):  # jest leaves out the type of a plain Error
        message = body
    else:
        message = body[error.start(1) :] if (error := _ERROR.search(body)) else ""
    lines = _END_OF_MESSAGE.split(message, maxsplit=1)[0].split("\n")
    return " ".join([line.strip() for line in lines if line.strip()][:3])


def in_junit(report: bytes) -> list[FailedTest] | None:
    """None if it is no JUnit report."""
    try:
        root = ElementTree.fromstring(report.lstrip())
    except (ElementTree.ParseError, LookupError, ValueError):
        return None

    def tag(element: ElementTree.Element) -> str:
        return element.tag.rpartition("}")[2]

    if not any(tag(element) in ("testsuites", "testsuite", "testcase") for element in root.iter()):
        return None
    tests = {}
    for element in (element for element in root.iter() if tag(element) in ("testcase", "testsuite")):
        for failure in [child for child in element if tag(child) in ("failure", "error")][:1]:
            name = "::".join(filter(None, (element.get("classname"), element.get("name")))) or tag(element)
            message = (failure.get("message") or failure.text or "").strip().partition("\n")[0]
            tests[name] = FailedTest(
                name, _typed(message) if ":" in message or "assert " in message else "", _line(failure.text or "")
            )
    counted = any(
        element.get(count, "0") not in ("0", "") for element in root.iter() for count in ("failures", "errors")
    )
    return list(tests.values()) or [FailedTest("(unnamed tests)")] * counted
