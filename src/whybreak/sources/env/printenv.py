"""`printenv` and `env`: quotes and `#` are data, and a value may go on over several lines."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise

from whybreak.errors import InputError
from whybreak.model.setup import Unknown
from whybreak.report.words import listed
from whybreak.sources.env.entries import Entry, entries_in, is_last_line_of_base64
from whybreak.sources.env.reading import SIGNS_OF_A_SHELL, Reading
from whybreak.sources.env.text import PROMPT

EXACT = "`export -p` or `env -0` leaves no doubt."
PADDED = f"its lines end in spaces, which were left out of the values. {EXACT}"
LONGEST_TITLE = 10
_PATH = re.compile(r"^PATH=(?!['\"])", re.MULTILINE)
_SIGN = re.compile(r"^(?:HOME|PWD|SHLVL|_)=", re.MULTILINE)
_OTHER_FORMAT = re.compile(r"#!|\[[^\]=]+\]\s*$")
_USUAL_LOWER_CASE = re.compile(r"\w+_proxy|npm_.*|container|_.*")
_ORDERS: tuple[Callable[[str], str], ...] = (str, str.casefold, lambda line: re.sub(r"[\W_]", "", line).casefold())


def has_its_names(text: str) -> bool:
    return bool(_PATH.search(text) and _SIGN.search(text))


def recognises(text: str) -> bool:
    if not has_its_names(text):
        return False
    top = text.lstrip()[:10_000].split("\n")[: LONGEST_TITLE * 3]
    first = next(entries_in(top), None)
    return first is not None and not any(map(_OTHER_FORMAT.match, top[: first.start]))


def read(text: str, label: str) -> Reading:
    given = text.rstrip("\n").split("\n")
    lines = unpadded(given)
    entries = list(entries_in(lines))
    if not entries:
        raise InputError(f"{label} has no line of the form NAME=value, as `printenv` writes.")
    if "\0" in text:
        raise InputError(f"{label}, line {text.count(chr(10), 0, text.index(chr(0))) + 1}: a NUL, among lines of text.")
    if {"IFS", "OPTIND", "PPID"} <= {entry.name for entry in entries}:
        raise InputError(f"{label} is a shell's `set`, which mixes in variables that no program gets. Use `export -p`.")
    reading = of_entries(lines, _until_the_next_prompt(lines, entries))
    reading.notes += [PADDED] * (lines is not given)
    return reading


def unpadded(lines: list[str]) -> list[str]:
    """Copied from a terminal or a page, every line may end in spaces. PATH itself never does."""
    padded = any(line.startswith("PATH=") and line.endswith(" ") for line in lines)
    return (
        [line.rstrip(" ") for line in lines] if padded and sum(s[-1:] == " " for s in lines) * 2 > len(lines) else lines
    )


def _until_the_next_prompt(lines: Sequence[str], entries: list[Entry]) -> list[Entry]:
    """Only a prompt below PATH and its like can end the dump: one above it lies within a value."""
    title = " ".join(lines[: entries[0].start]).split()
    first_word = title[0] if any(word in ("printenv", "env") for word in title[1:]) else None
    core = max((at for at, e in enumerate(entries) if e.name == "PATH" or e.name in SIGNS_OF_A_SHELL), default=0)
    for at, entry in enumerate(entries[core:], core):
        for number in range(entry.sure_end, entry.end):
            echoed = first_word and lines[number].split()[:1] == [first_word]
            if echoed or (entry is entries[-1] and (PROMPT.match(lines[number]) or lines[number] == "```")):
                entry.end = number
                return entries[: at + 1]
    return entries


def of_entries(lines: Sequence[str], entries: list[Entry]) -> Reading:
    last = entries[-1]
    while last.end > last.sure_end and (last.name == "_" or not lines[last.end - 1].strip()):
        last.end -= 1
    loose = [entry for entry in entries if entry.end > entry.sure_end]
    several = [entry for entry in entries if entry.end > entry.start + 1 or _is_opening(lines[entry.start])]
    if several and _is_sorted(lines[entries[0].start : last.end]):
        return _of_sorted(lines, entries)
    reading = Reading({}, by_lines=True)
    if _is_layout(lines, entries, loose):
        reading.notes.append("blank lines and lines that start with # were taken for layout, not for parts of values.")
        for entry in loose:
            entry.end = entry.sure_end
    elif loose:
        reading.notes.append(
            f"lines without NAME= were read as part of the value above them: {listed([e.name for e in loose])}. {EXACT}"
        )
    for entry in entries:
        value = "\n".join(lines[entry.start : entry.end])[len(entry.name) + 1 :]
        if reading.values.setdefault(entry.name, value) != value:
            reading.values[entry.name] = Unknown("the dump states it twice, so one is a line of another value")
    reading.notes += _doubts(reading.values)
    return reading


def _doubts(values: Mapping[str, str | Unknown]) -> Iterator[str]:
    known = {name: value for name, value in values.items() if isinstance(value, str)}
    if odd := [name for name in known if name.islower() and not _USUAL_LOWER_CASE.fullmatch(name)]:
        yield f"{listed(odd)}: read as variables, but may be lines of the value above them. {EXACT}"
    if returns := [name for name, value in known.items() if value.endswith("\r")]:
        yield f"{listed(returns)}: the carriage return at the end was read as part of the value."
    if quoted := [name for name, value in known.items() if value.startswith(("'", "$'", '"')) and value[-1] in "'\""]:
        yield f"{listed(quoted)}: the quotes were read as part of the value, as `printenv` means them."


def _is_layout(lines: Sequence[str], entries: Sequence[Entry], loose: Sequence[Entry]) -> bool:
    """Whether a person has spaced or annotated it. A token that ends in a line end is no such case."""
    gaps = {e.name: [line.strip() for line in lines[e.sure_end : e.end]] for e in loose}
    if not gaps or any(line[:1] not in ("", "#") for gap in gaps.values() for line in gap):
        return False
    by_a_shell = any(entry.name in ("_", "SHLVL", "PWD") for entry in entries)
    commented = any(map(any, gaps.values())) and not by_a_shell
    return commented or len(loose) > max(2, len(entries) / 10) or bool(gaps.keys() & {"PATH", *SIGNS_OF_A_SHELL})


def _is_opening(line: str) -> bool:
    return line.endswith(("={", "=[")) or "=() {" in line or ("=-----BEGIN " in line and "-----END " not in line)


def _is_sorted(lines: Sequence[str]) -> bool:
    return len(lines) > 5 and any(all(a <= b for a, b in pairwise(map(key, lines))) for key in _ORDERS)


def _of_sorted(lines: Sequence[str], entries: Sequence[Entry]) -> Reading:
    """`sort` has torn the further lines of values from their first."""
    torn = Unknown("its value has several lines, which `sort` has scattered")
    reading = Reading({})
    reading.notes.append(f"the dump is sorted, so any value of several lines has only its first. {EXACT}")
    for line in (line for entry in entries for line in lines[entry.start : entry.end]):
        entry = next(entries_in([line]), None)
        if entry and not (is_last_line_of_base64(line) and not line.isupper()):
            reading.values[entry.name] = torn if _is_opening(line) else line[len(entry.name) + 1 :]
    return reading
