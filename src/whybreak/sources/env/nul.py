"""`env -0` and `/proc/PID/environ`, where a NUL ends each variable and nothing is in doubt."""

import re

from whybreak.errors import InputError
from whybreak.sources.env.reading import Reading
from whybreak.sources.env.text import PROMPT

_START = re.compile(r"(?:[^\0\n]*\n)*?[^\0\n=]+=[^\0]*\0")


def recognises(text: str) -> bool:
    return "\0" in text and "=" in text.partition("\0")[0] and _START.match(text) is not None


def read(text: str, label: str) -> Reading:
    records = text.split("\0")
    # What stands on lines before the first name, or after the last NUL, is the terminal's.
    records[0] = records[0][records[0].rfind("\n", 0, records[0].find("=")) + 1 :]
    if not records[-1].strip() or PROMPT.match(records[-1].strip()):
        records.pop()
    reading = Reading({})
    for number, record in enumerate(records, 1):
        name, equals, value = record.partition("=")
        if record and not equals:
            raise InputError(f"{label}, record {number}: expected NAME=value between two NULs, as `env -0` writes.")
        if name:
            reading.values.setdefault(name, value)  # getenv finds the first
    return reading
