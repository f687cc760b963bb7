"""`set` in the Windows command prompt: one variable a line, and names in any letter case."""

import re

from whybreak.errors import InputError
from whybreak.model.env import Omission
from whybreak.model.setup import Unknown
from whybreak.report.words import listed
from whybreak.sources.env.reading import Reading, has_stray_bytes
from whybreak.sources.env.text import PROMPT

_SIGN = re.compile(r"^(?:ComSpec|SystemRoot|windir|USERPROFILE|Path)=[A-Z]:\\", re.MULTILINE | re.IGNORECASE)
_OWN_NAME = re.compile(r"^(?:ComSpec|SystemRoot|windir|PATHEXT|USERPROFILE)=", re.MULTILINE | re.IGNORECASE)
_OMITS = Omission("HOME|TMPDIR", "Windows calls it by another name")
_TABLE = re.compile(r"\s*+(?:.*\n\s*+)?Name +Value *\n-{4} +-{5}")


def is_from_windows(text: str) -> bool:
    """Git Bash's `printenv` is too."""
    return ":\\" in text and bool(_SIGN.search(text) and _OWN_NAME.search(text))


def recognises(text: str) -> bool:
    return (is_from_windows(text) and not re.search(r"^SHLVL=", text, re.MULTILINE)) or bool(_TABLE.match(text))


def read(text: str, label: str) -> Reading:
    if _TABLE.match(text):
        raise InputError(f"{label} is a PowerShell table, which cuts long values short. Use `cmd /c set` instead.")
    reading, skipped = Reading({}, ignore_case=True, omits=_OMITS), []
    for number, line in enumerate(text.split("\n"), 1):
        name, equals, value = line.partition("=")
        if "\0" in line:
            raise InputError(f"{label}, line {number}: a variable cannot hold a NUL.")
        if PROMPT.match(line) and reading.values:
            break
        if equals and name and not PROMPT.match(line):
            known = not has_stray_bytes(value)
            reading.values[name] = value if known else Unknown("Windows saved it in a code page, not as UTF-8")
        elif line.strip() and reading.values and not equals:
            skipped.append(str(number))
    if skipped:
        reading.notes.append(f"lines without NAME= were left out: {listed(skipped)}.")
    return reading
