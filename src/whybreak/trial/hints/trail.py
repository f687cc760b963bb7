"""The code that a traceback passes through, and the names that it depends on."""

import re
from contextlib import suppress
from itertools import islice
from pathlib import Path

from whybreak.installed import LIBRARY
from whybreak.trial.hints.source import WORD, text_of

MOST_FRAMES = 200
OWN_FRAMES = 2
"""Of the project's own frames, only the innermost are followed."""
STEPS = 4
_PLACE = re.compile(r"(?<![^\s\"'(])([^\s\"'()]{1,500}\.(?:py|[cm]?[jt]sx?))(?::|\", line )(\d{1,7})")
_BINDING = re.compile(
    r"^[ \t]*(?:(?:export |const |let |var )*([\w{}\[\],: \t]{1,200})=(?![=>])|import (.{1,200}?)(?: from |$)"
    r"|from \S+ import (.{1,200})).*",
    re.MULTILINE,
)


def words_used(output: str, project: Path, *, innermost_last: bool) -> set[str]:
    """The words of the project's failing lines, and of the lines that define those words."""
    places = _PLACE.findall(output)[:: -1 if innermost_last else 1][:MOST_FRAMES]
    own = ((_own_text(path, project), int(line)) for path, line in places if not LIBRARY.search(path))
    found = islice(((text, line) for text, line in own if text), OWN_FRAMES)
    return {word for text, line in found for word in _used_by(line, text)}


def _own_text(path: str, project: Path) -> str:
    """A trial may have seen the project at another path, so the longest ending that is a file of it counts."""
    steps = [step for step in re.split(r"[/\\]", path) if step not in ("", ".", "..") and ":" not in step]
    return next(filter(None, (text_of(project.joinpath(*steps[start:])) for start in range(len(steps)))), "")


def _used_by(number: int, text: str) -> set[str]:
    bindings = [(set(WORD.findall("".join(filter(None, m.groups())))), m[0]) for m in _BINDING.finditer(text)]
    lines: set[str] = set()
    with suppress(IndexError):
        lines.add(text.split("\n")[number - 1])
    for _ in range(STEPS):
        words = {word for line in lines for word in WORD.findall(line)}
        lines |= {line for names, line in bindings if names & words}
    return {word for line in lines for word in (*WORD.findall(line), *re.findall(r"['\"]([@\w./-]+)['\"]", line))}
