"""Split a variable's value into entries or flags, and mix the two sides' lists."""

import re
from collections.abc import Callable, Sequence

_WORD = re.compile(r"""(?:[^\s'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*"|['"\\])+""", re.DOTALL)
_FLAGS_NAME = re.compile(r"(?:FLAGS|OPTS?|OPTIONS|ARGS)$", re.IGNORECASE)
_PATH_NAME = re.compile(r"(?:PATH|DIRS|LIB|PRELOAD)$", re.IGNORECASE)
_WITH_ARGUMENT = re.compile(r"-[^\s=]*")
MOST_ENTRIES = 2000


def _flags(value: str) -> list[str]:
    """Words, where a flag keeps the argument that follows it."""
    flags: list[str] = []
    for word in _WORD.findall(value):
        if flags and _WITH_ARGUMENT.fullmatch(flags[-1]) and word[0] != "-":
            flags[-1] += f" {word}"
        else:
            flags.append(word)
    return flags


def _separator(name: str, values: Sequence[str]) -> str | None:
    """None for what is no list: a URL, JSON, a sentence."""
    if any(value[:1] in "{[" or "\n" in value.strip() for value in values):
        return None
    if any(value.lstrip().startswith("-") for value in values):
        return " "
    if not any("://" in value for value in values) and (_PATH_NAME.search(name) or values[0].startswith("/")):
        by_semicolon = any(";" in value or re.match(r"[A-Za-z]:[\\/]", value) for value in values)
        mark = ";" if by_semicolon else ":"
        if any(mark in value for value in values):
            return mark
    marks = " ,;" if _FLAGS_NAME.search(name) else ",;"
    return next((mark for mark in marks if any(mark in value for value in values)), None)


def split(
    name: str, good: str | None, bad: str | None
) -> tuple[list[str], Callable[[Sequence[int]], str | None]] | None:
    """The entries that differ, and a function that gives good's value with some of them changed."""
    from difflib import SequenceMatcher

    separator = _separator(name, [value for value in (bad, good) if value]) if good or bad else None
    if separator is None:
        return None
    old, new = ([] if not v else _flags(v) if separator == " " else v.split(separator) for v in (good, bad))
    if max(len(old), len(new)) < 2 or len(old) + len(new) > MOST_ENTRIES:
        return None
    entries: list[tuple[str, int | None, bool]] = []  # its text, its piece, whether that piece adds it
    labels: list[str] = []
    for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if tag == "equal":
            entries += [(entry, None, False) for entry in old[old_start:old_end]]
            continue
        for added, changed in ((False, old[old_start:old_end]), (True, new[new_start:new_end])):
            for entry in changed:
                entries.append((entry, len(labels), added))
                labels.append(("" if added else "without ") + (entry or "an empty entry"))

    def mix(chosen: Sequence[int]) -> str | None:
        pieces = set(chosen)
        value = separator.join(entry for entry, piece, added in entries if (piece in pieces) == added)
        return None if bad is None and len(pieces) == len(labels) else value

    # A lone piece is named without a trial, so it must be all that differs.
    return (labels, mix) if len(labels) > 1 or (labels and (mix([]), mix([0])) == (good, bad)) else None
