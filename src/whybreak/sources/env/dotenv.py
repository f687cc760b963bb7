"""Dotenv files: quotes, comments and `export`. Nothing is expanded."""

import io
import re

from whybreak.errors import InputError
from whybreak.report.words import listed
from whybreak.sources.env.reading import Reading
from whybreak.sources.env.text import PROMPT

_FILE_NAME = re.compile(r"(?:^|[._-])(?:dot)?env(?:rc|iron|ironment)?(?:$|[._-])", re.IGNORECASE)
_ASSIGNMENT = re.compile(r"\s*(?:export\s+\w+|[A-Za-z_][\w.-]*=|[A-Z_][A-Z0-9_]*\s+=)")
_QUOTED = re.compile(r"""=[ \t]*(?:"(?>[^"\\]|\\.)*+"|'[^']*')""", re.DOTALL)
_OTHER_FORMAT = re.compile(r"\A#!|^\[.*\]\s*$", re.MULTILINE)
_REFERENCE = re.compile(r"\$\{\w+[:}-]|\$[A-Z_]{2,}\b")
_NAME = re.compile(r"""[^=\0"'`$,;\ufeff]+""")


def is_named_as_one(name: str) -> bool:
    return _FILE_NAME.search(name) is not None


def recognises(text: str) -> bool:
    """Most lines are assignments, so that one with a broken line is still taken for what it is."""
    text = _QUOTED.sub("=", text)
    lines = [line for line in text.splitlines() if line.strip()[:1] not in ("", "#") and not PROMPT.match(line)]
    return not _OTHER_FORMAT.search(text) and sum(bool(_ASSIGNMENT.match(line)) for line in lines) * 2 >= len(lines)


def read(text: str, label: str) -> Reading:
    from dotenv.parser import parse_stream

    reading = Reading({}, complete=False)
    for key, value, (source, line), failed in parse_stream(io.StringIO(text, newline=None)):
        if key is not None and value is not None and _NAME.fullmatch(key) and "\0" not in value:
            reading.values[key] = value
        elif (failed or key) and not _is_no_data(source.strip()):
            line += source.count("\n", 0, len(source) - len(source.lstrip()))
            raise InputError(f"{label}, line {line}: {_fault(source.strip())}.")
    if refer := [n for n, v in reading.values.items() if isinstance(v, str) and "$" in v and _REFERENCE.search(v)]:
        reading.notes.append(f"{listed(refer)}: `$NAME` is compared as it is written.")
    if not text.strip():
        reading.notes.append("the file is empty.")
    return reading


def _is_no_data(line: str) -> bool:
    return bool(PROMPT.match(line) or re.fullmatch(r"export\s+\w+|set [-+](?:a|o allexport)", line))


def _fault(line: str) -> str:
    """Without the line itself, which may hold a secret."""
    if "\0" in line:
        return "a variable cannot hold a NUL"
    if quoted := re.match(r"""(?:export\s+)?([\w.-]+)\s*=\s*["']""", line):
        return f"the value of {quoted[1]} lacks its closing quote, or has text after it"
    return "expected NAME=value, or a comment that starts with #"
