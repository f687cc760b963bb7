"""Find a dump among the other output of a step."""

import re
from collections.abc import Iterator, Sequence

from whybreak.report.words import listed
from whybreak.sources.env import exports, printenv, windows
from whybreak.sources.env.entries import Entry, entries_in
from whybreak.sources.env.reading import SIGNS_OF_A_SHELL, Reading, is_whole
from whybreak.sources.env.text import COLOURS, PROMPT, with_plain_line_ends
from whybreak.trial.output import plain

ANCHOR = re.compile(rf"\n{COLOURS}(?:(?:declare|export|typeset)[ \w-]{{0,9}} PATH\b|P(?:ATH|ath)[=\x1b])")
"""Every dump has such a line."""
LONGEST_GAP = 100
"""Of lines without a name, within one value."""
_COLOURED_VALUE = re.compile(r"^(\w+)=.*\x1b", re.MULTILINE)
_ECHO = re.compile(r"\++ (?:printenv|env)\b|=+ test session starts|Traceback \(most")


def take_dump(text: str, *, alone: bool) -> tuple[Reading | None, str]:
    """The last dump in some output, and the output without any. `alone` says that the step prints nothing else."""
    text = with_plain_line_ends(f"{text}\n").removesuffix("\n")
    lines = [plain(line) for line in text.split("\n")]
    reading, rest = _take_exports("\n".join(lines))
    if reading is None:
        bare = printenv.unpadded(lines)
        reading, rest = _take_lines(bare, alone=alone)
        if reading and bare is not lines:
            reading.notes.append(printenv.PADDED)
    if reading and (coloured := [name for name in _COLOURED_VALUE.findall(text) if name in reading.values]):
        reading.notes.append(f"{listed(coloured)}: colour codes were taken for the log's own, and left out.")
    return reading, rest


def _take_exports(text: str) -> tuple[Reading | None, str]:
    last, kept, taken, position = None, [], 0, 0
    while start := exports.START.search(text, position):
        reading, end = exports.scan(text, start.start())
        position = max(end, start.end())
        if is_whole(reading.values) and "PWD" in reading.values and "\0" not in text[start.start() : end]:
            kept.append(text[taken : start.start()])
            last, taken = reading, end
    return last, "".join([*kept, text[taken:]])


def _take_lines(lines: list[str], *, alone: bool) -> tuple[Reading | None, str]:
    entries = list(entries_in(lines))
    last, kept, taken = None, [], 0
    for run in [entries] if alone and entries else _runs(lines, entries):
        start, end = run[0].start, run[-1].end if alone else run[-1].sure_end
        text = "\n".join(lines[start:end])
        if "\0" in text or not (is_whole({entry.name for entry in run}) or windows.recognises(text)):
            continue
        followed = run[-1].name not in SIGNS_OF_A_SHELL and any(lines[end : run[-1].end])
        run[-1].end = end
        last = windows.read(text, "") if windows.recognises(text) else printenv.of_entries(lines, run)
        last.ignore_case = windows.is_from_windows(text)
        if followed:
            last.notes.append(f"the dump was taken to end with {run[-1].name}, and what follows for other output.")
        kept += lines[taken:start]
        taken = end
    return last, "\n".join([*kept, *lines[taken:]])


def _runs(lines: Sequence[str], entries: Sequence[Entry]) -> Iterator[list[Entry]]:
    """Stretches of variables that may each be a dump: blocks with no gap, joined where a value can explain one."""
    blocks: list[list[Entry]] = [[]]
    names: set[str] = set()
    for entry in entries:
        if entry.name in names and entry.name in ("PATH", blocks[0][0].name):
            yield from _trimmed(blocks)
            blocks, names = [[]], set()
        blocks[-1].append(entry)
        names.add(entry.name)
        gap = lines[entry.sure_end : entry.end]
        if gap and (entry.name == "_" or len(gap) > LONGEST_GAP or any(_ECHO.match(g) or PROMPT.match(g) for g in gap)):
            yield from _trimmed(blocks)
            blocks, names = [[]], set()
        elif gap:
            blocks.append([])
    yield from _trimmed(blocks)


def _trimmed(blocks: Sequence[Sequence[Entry]]) -> Iterator[list[Entry]]:
    """Without the chance `name=value` lines of other output at either end."""
    solid = [
        at
        for at, block in enumerate(blocks)
        if sum(e.name.isupper() for e in block) > 1 or any(e.name in ("PATH", *SIGNS_OF_A_SHELL) for e in block)
    ]
    if solid:
        yield [entry for block in blocks[solid[0] : solid[-1] + 1] for entry in block]
