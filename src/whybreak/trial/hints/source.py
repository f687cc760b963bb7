"""The words that the project's own source holds, and those in the command's program."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

MOST_BYTES = 8 * 2**20
MOST_FILES = 3000
LARGEST_FILE = 2**19
WORD = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_CODE = re.compile(
    r".*\.(py|[cm]?[jt]sx?|vue|svelte|sh|bash|rb|go|rs|java|kt|scala|cs|php|pl|exs?|c|cc|cpp|h|swift|lua|mk)|package\.json|[^.]+"
)
_FOREIGN = frozenset({"node_modules", "site-packages", "__pycache__", "vendor", "venv", "target", "dist"})


def words_of(command: Sequence[str], folder: Path, project: Path) -> set[str]:
    """Of the command, the scripts that it names, and the project."""
    named = [str(folder / word) for word in command if len(word) < 300 and "." in word and _CODE.fullmatch(word)]
    return _words_in([*named, *_project_files(folder, project)]) | set(WORD.findall(" ".join(command)))


def names_in_program(program: str, environment: Mapping[str, str]) -> set[str]:
    """Calls of `getenv` cannot be watched without a compiler or a tracer, but their arguments are C strings."""
    with suppress(OSError, ValueError):
        found = shutil.which(program, path=environment.get("PATH"))
        watched = os.path.basename(program).startswith(("python", "node"))
        if found and not watched and os.path.getsize(found) <= MOST_BYTES:
            return set(re.findall(r"\0([A-Z][A-Z0-9_]+)(?=\0)", Path(found).read_text("latin-1")))
    return set()


def _project_files(folder: Path, project: Path) -> Iterator[str]:
    """Source files, those of the working folder first."""
    for root in dict.fromkeys((folder, project)):
        for parent, folders, names in islice(os.walk(root), MOST_FILES):
            folders[:] = sorted(name for name in folders if name not in _FOREIGN and not name.startswith("."))
            yield from (os.path.join(parent, name) for name in sorted(names) if _CODE.fullmatch(name))


def text_of(path: str | Path) -> str:
    """Empty for what is no source file: a pipe, a device, a binary, or a very large file."""
    with suppress(OSError, ValueError):
        if os.path.isfile(path) and os.path.getsize(path) <= LARGEST_FILE:
            text = Path(path).read_text("latin-1")
            return "" if "\0" in text else text
    return ""


def _words_in(paths: Iterable[str]) -> set[str]:
    """As many files are read as the limits allow."""
    words: set[str] = set()
    budget = MOST_BYTES
    for text in map(text_of, dict.fromkeys(islice(paths, MOST_FILES))):
        words.update(WORD.findall(text))
        if (budget := budget - len(text)) <= 0:
            break
    return words
