"""The words that the project's own source holds."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

MOST_BYTES = 8 * 2**20
MOST_FILES = 3000
LARGEST_FILE = 2**19
WORD = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_CODE = re.compile(
    r".*\.(py|[cm]?[jt]sx?|vue|svelte|sh|bash|rb|go|rs|java|kt|scala|cs|php|pl|exs?|c|cc|cpp|h|swift|lua|mk)|Makefile|[^.]+"
)
_FOREIGN = frozenset({"node_modules", "site-packages", "__pycache__", "vendor", "venv", "target", "dist"})


def project_files(folder: Path, project: Path) -> Iterator[str]:
    """Source files, those of the working folder first."""
    for root in dict.fromkeys((folder, project)):
        for parent, folders, names in islice(os.walk(root), MOST_FILES):
            folders[:] = sorted(name for name in folders if name not in _FOREIGN and not name.startswith("."))
            yield from (os.path.join(parent, name) for name in sorted(names) if _CODE.fullmatch(name))


def words_in(paths: Iterable[str]) -> set[str]:
    """As many files are read as the limits allow. Pipes, devices and binaries are not."""
    words: set[str] = set()
    budget = MOST_BYTES
    for path in dict.fromkeys(islice(paths, MOST_FILES)):
        with suppress(OSError, ValueError):
            if budget > 0 and os.path.isfile(path) and os.path.getsize(path) <= LARGEST_FILE:
                text = Path(path).read_text("latin-1")
                budget -= len(text)
                words.update(WORD.findall(text) if "\0" not in text else ())
    return words
