"""Split a variable's value into entries or flags, and mix the two sides' lists."""

import re
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher

_WORD = re.compile(r"""(?:[^\s'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*"|['"\\])+""", re.DOTALL)
MOST_ENTRIES = 2000


def _flags(value: str) -> list[str]:
    """Words, where a flag keeps the argument that follows it."""
    flags: list[str] = []
    for word in _WORD.findall(value):
        if flags and flags[-1].startswith("-") and "=" not in flags[-1] and " " not in flags[-1] and word[0] != "-":
            flags[-1] += f" {word}"
        else:
            flags.append(word)
    return flags


def _separator(name: str, values: Sequence[str]) -> str | None:
    if any(value.lstrip().startswith("-") for value in values):
        return " "
    if any("://" in value and "," not in value for value in values) or any(v[:1] in "{[" for v in values if v):
        return None
    if name.upper().endswith(("PATH", "DIRS")) or any(value.startswith("/") for value in values):
        return ";" if any(";" in value for value in values) else ":"
    return next((mark for mark in ",; " if any(mark in value for value in values)), None)


def split(name: str, good: str | None, bad: str | None) -> tuple[list[str], Callable[[Sequence[int]], str]] | None:
    """The entries that differ, and a function that gives good's value with some of them changed."""
    separator = _separator(name, [good or "", bad or ""])
    if separator is None or bad is None:
        return None
    old, new = (_flags(v) if separator == " " else v.split(separator) if v else [] for v in (good or "", bad))
    if len(old) + len(new) > MOST_ENTRIES:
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
                labels.append(entry if added else f"without {entry}")

    def mix(chosen: Sequence[int]) -> str:
        return separator.join(entry for entry, piece, added in entries if (piece in chosen) == added)

    return (labels, mix) if max(len(old), len(new)) > 1 and len(labels) > 1 else None
