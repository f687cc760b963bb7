"""Group `NAME=value` lines into variables. Nothing marks where a value of several lines ends, except its content."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

ASSIGNMENT = re.compile(r"((?:BASH_FUNC_|npm_)[^\s=]+|[\w*][\w.:*-]*(?:\(\w*\))?)=")
_BASE64 = re.compile(r"(?:[A-Za-z0-9+/]{4})+")
_BASE64_END = re.compile(r"(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}[AEIMQUYcgkosw048]=|[A-Za-z0-9+/][AQgw]==)")
_IN_A_FUNCTION = re.compile(
    r"""(?<!<)<<-?\ ?['"\\]?([A-Za-z_]\w*).*?(?:^\t*+\1$|\Z)|'[^']*'|"(?>[^"\\]|\\.)*+"|\\.|(?P<end>^\})""",
    re.MULTILINE | re.DOTALL | re.VERBOSE,
)
LONGEST_FUNCTION = 2000


@dataclass(slots=True)
class Entry:
    """A variable, by line numbers from 0."""

    name: str
    start: int
    sure_end: int
    """Up to here the lines are certainly its own: a whole function, or a block such as a certificate."""
    end: int
    """Where the next variable starts."""


def entries_in(lines: Sequence[str]) -> Iterator[Entry]:
    entry = None
    for number, line in enumerate(lines):
        if entry and number < entry.sure_end:
            continue
        found = ASSIGNMENT.match(line)
        if found and not (entry and line[-1] == "=" and _ends_base64(lines, number)):
            if entry:
                entry.end = number
                yield entry
            is_function = line.startswith("() {", found.end())
            entry = Entry(found[1], number, _function_end(lines, number) if is_function else number + 1, len(lines))
        elif entry and line.startswith("-----END ") and "-----BEGIN " in lines[entry.start]:
            entry.sure_end = number + 1
    if entry:
        yield entry


def is_last_line_of_base64(line: str) -> bool:
    """Such as `ZW5kcw==`, which would pass for a variable."""
    return _BASE64_END.fullmatch(line) is not None


def _ends_base64(lines: Sequence[str], number: int) -> bool:
    line, before = lines[number], lines[number - 1]
    if not is_last_line_of_base64(line):
        return False
    if number + 1 < len(lines) and lines[number + 1].startswith(("-----END ", "=")):
        return True
    wrapped = before.partition("=")[2] or before
    return len(wrapped) in (60, 64, 76) and bool(_BASE64.fullmatch(wrapped)) and not line.isupper()


def _function_end(lines: Sequence[str], start: int) -> int:
    """bash indents a function's body, so it ends at the first `}` in the margin that is not quoted."""
    most = min(start + LONGEST_FUNCTION, len(lines))
    stop = next((n for n in range(start + 1, most) if "=() {" in lines[n]), most)
    closers = [n + 1 for n in range(start + 1, stop) if lines[n].startswith("}")]
    if not closers or lines[start].endswith("; }"):
        return start + 1
    body = "\n".join(lines[start : closers[-1]])
    end = next((token.start() for token in _IN_A_FUNCTION.finditer(body) if token["end"]), None)
    return closers[0] if end is None else start + body.count("\n", 0, end) + 1
