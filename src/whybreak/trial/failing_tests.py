"""Read the failing tests from a test runner's output, or from a JUnit report."""

import re
from collections.abc import Iterator
from xml.etree import ElementTree

from whybreak.model.signature import FailedTest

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
            r"^  \d+\) (\S.*(?:\n {5,}\S.*)*:)$",  # mocha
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
_PYTEST_SECTION = re.compile(r"^_+ (?:ERROR (?:at \w+ of|collecting) )?(\S.*?) _+$", re.MULTILINE)
_PYTEST_ERROR = re.compile(r"^E {3,}((?:[\w.]+(?:Error|Exception|Warning|Exit)\b|assert |Failed:).*)$", re.MULTILINE)
_ERROR = re.compile(r"^\s*(?:error: |name: )?['\"]?((?:[\w.]*(?:Error|Exception|Warning)\b|expect\().*)$", re.MULTILINE)


def in_output(text: str) -> list[FailedTest]:
    """Each failing test once, with the error that it ended in where the runner shows one."""
    found: dict[str, str] = {}
    for name, error in (*_of_pytest(text), *_of_others(text)):
        if len(found) < MOST_TESTS or name in found:
            found[name] = found.get(name) or error
    return [FailedTest(name, error) for name, error in found.items()]


def _sections(pattern: re.Pattern[str], text: str) -> Iterator[tuple[str, str]]:
    headings = list(pattern.finditer(text))[: MOST_TESTS * 2]
    for heading, end in zip(headings, [*(h.start() for h in headings[1:]), len(text)], strict=False):
        yield heading[heading.lastindex or 0], text[heading.end() : end]


def _of_pytest(text: str) -> Iterator[tuple[str, str]]:
    if "FAILED " not in text and "ERROR " not in text:
        return
    # The summary's own account of an error is cut to the terminal's width, so the test's section is asked.
    errors = {title: _PYTEST_ERROR.findall(body) for title, body in _sections(_PYTEST_SECTION, text)}
    for name, brief in _PYTEST_SUMMARY.findall(text):
        raised = errors.get(name.partition("::")[2].replace("::", ".") or name)
        error = raised[-1] if raised else "" if brief.endswith("...") else brief
        yield name, f"AssertionError: {error}" if error.startswith("assert ") else error


def _of_others(text: str) -> Iterator[tuple[str, str]]:
    for name, body in _sections(_HEADINGS, text):
        errors = _ERROR.findall(body[:20_000].partition("\n  ...\n")[0])
        python = "Traceback (most recent call last)" in body
        yield " ".join(name.split()), errors[-1 if python else 0].rstrip("'\"") if errors else ""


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
    names = [
        "::".join(filter(None, (element.get("classname"), element.get("name")))) or tag(element)
        for element in root.iter()
        if tag(element) in ("testcase", "testsuite") and any(tag(child) in ("failure", "error") for child in element)
    ]
    counted = any(
        element.get(count, "0") not in ("0", "") for element in root.iter() for count in ("failures", "errors")
    )
    return [FailedTest(name) for name in dict.fromkeys(names or ["(unnamed tests)"] * counted)]
