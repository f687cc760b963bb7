"""The bytes behind a `--good` or `--bad`, and what reads them."""

import io
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from whybreak.errors import InputError
from whybreak.folders import project_root
from whybreak.git import git
from whybreak.model.setup import Setup

MOST_BYTES = 256 * 2**20
"""No source is larger. A reader may set a lower limit for its format."""


@dataclass(frozen=True)
class Document:
    """A file, a file at a revision, or a word that is neither (a date, a URL)."""

    label: str
    """As the user typed it."""
    project: Path
    path: Path | None = None
    """Absolute. For `REV:path`, where that file lies in the working tree."""
    revision: str | None = None
    partner: "Document | None" = None
    """The other side of its pair, if there is one."""

    @property
    def name(self) -> str:
        return self.path.name if self.path else ""

    @property
    def is_folder(self) -> bool:
        return self.path is not None and self.revision is None and self.path.is_dir()

    @cached_property
    def size(self) -> int:
        """Known without reading the file, so that a reader can refuse it quickly."""
        if self.path is None or self.is_folder:
            return 0
        if self.revision is not None:
            return int(self._from_git("-s"))
        return self.path.stat().st_size or len(self.data)  # pipes and /proc state no size

    @cached_property
    def data(self) -> bytes:
        """Empty for a folder or a mere word."""
        if self.path is None or self.is_folder:
            return b""
        if self.revision is not None:
            self.refuse_over(MOST_BYTES, self.size)
            return self._from_git("blob")
        try:
            self.refuse_over(MOST_BYTES, self.path.stat().st_size)
            with self.path.open("rb") as file:
                data = file.read() if self.path.is_file() else file.read(MOST_BYTES + 1)
        except OSError as error:
            raise InputError(f"{self.label}: {error.strerror}.") from None
        self.refuse_over(MOST_BYTES, len(data))
        return data

    @cached_property
    def head(self) -> bytes:
        """The first 64 KB, which is enough to recognise a format by."""
        with self.open() as file:
            return file.read(2**16)

    def open(self) -> BinaryIO:
        """For a reader that streams. Only a plain file is spared being read into memory."""
        if self.path is None or self.revision is not None or not self.path.is_file() or not self.path.stat().st_size:
            return io.BytesIO(self.data)
        try:
            return self.path.open("rb")
        except OSError as error:
            raise InputError(f"{self.label}: {error.strerror}.") from None

    def refuse_over(self, limit: int, size: int) -> None:
        if size > limit:
            raise InputError(f"{self.label} is larger than the limit of {limit // 2**20} MB for such a file.")

    def sibling(self, name: str) -> "Document | None":
        """A file relative to this one's folder, at the same revision, if it exists."""
        if self.path is None:
            return None
        path = Path(os.path.normpath(self.path.parent / name))
        label = os.path.join(os.path.dirname(self.label.removeprefix(f"{self.revision}:")), name)
        if self.revision is None:
            return Document(label, self.project, path) if path.is_file() else None
        found = Document(f"{self.revision}:{label}", self.project, path, self.revision)
        try:
            found._from_git("-e")
        except InputError:
            return None
        return found

    def _from_git(self, query: str) -> bytes:
        assert self.path is not None
        inside = Path(os.path.relpath(self.path, self.project)).as_posix()
        try:
            name = f"{self.revision}:{inside}"
            linked = git(
                self.project, "cat-file", "--batch-check", "--follow-symlinks", stdin=os.fsencode(name)
            ).split()
            return git(self.project, "cat-file", query, linked[0].decode() if linked[1:2] == [b"blob"] else name)
        except InputError as error:
            raise InputError(f"{self.label}: no such file, and git says: {error}") from None


@dataclass(frozen=True)
class Reader:
    """One format. Each module or package of `sources` lists its own in `READERS`."""

    formats: tuple[str, ...]
    """The names that `--format` knows it by."""
    rank: int
    """Lower ranks are asked first: 0 words and folders, 10 by name, 20 by content, 30 by extension, 50 the rest."""
    recognises: Callable[[Document], bool]
    read: Callable[[Document, str | None], Setup]
    """Takes the `--format`, if one was given."""


def locate(label: str, project: Path) -> Document:
    """A file if there is one of that name; else `REV:path`, where the path is read as git reads it."""
    if os.path.exists(label):
        return Document(label, project, Path(os.path.abspath(label)))
    revision, colon, name = label.partition(":")
    if not (colon and name) or len(revision) < 1 or revision.startswith("-") or name.startswith(("//", "\\")):
        return Document(label, project)
    here = Path.cwd()
    root = project_root(here)
    from_here = Document(label, root, Path(os.path.normpath(here / name)), revision)
    if name.startswith(("./", "../")) or here == root:
        return from_here
    from_root = Document(label, root, root / name, revision)
    # In a subfolder, `main:config.yaml` beside `config.yaml` means that same file, if the revision has it.
    return from_here if from_here.sibling(from_here.name) else from_root
