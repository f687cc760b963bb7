"""The project as one archive, for Jobs whose image does not bring the code."""

import os
import shutil
import tarfile
from pathlib import Path
from typing import IO

from whybreak.errors import InputError
from whybreak.git import git
from whybreak.model.events import Notice
from whybreak.runners.runner import Venue
from whybreak.trial.workspace import tree

MOST_BYTES = 200 * 2**20
MOST_FILES = 100_000


def is_repository(folder: Path) -> bool:
    return (folder / ".git").exists()


class Archive:
    """Of the files that git does not ignore. Outside a repository, of those that are not hidden."""

    def __init__(self, venue: Venue) -> None:
        root, self._path = venue.source, venue.scratch / "project.tar.gz"
        too_big = InputError(
            f"The project {venue.project} is too big to send to every Job (more than {MOST_BYTES >> 20} MB or "
            f"{MOST_FILES:,} files). Put the code in the image's working folder."
        )
        try:
            names = _names_in(root)
        except tree.TooBig:
            raise too_big from None
        names = [name for name in names if not (root / name).is_relative_to(venue.scratch) or root != venue.project]
        if len(names) > MOST_FILES or sum(os.lstat(root / name).st_size for name in names) > MOST_BYTES:
            raise too_big
        venue.notify(Notice(f"Each Job is sent a copy of the project ({len(names):,} files)."))
        with tarfile.open(self._path, "w:gz", compresslevel=1, format=tarfile.GNU_FORMAT) as archive:
            for name in names:
                archive.add(root / name, name, recursive=False)

    def write_to(self, pipe: IO[bytes]) -> None:
        with self._path.open("rb") as file:
            shutil.copyfileobj(file, pipe)


def _names_in(root: Path) -> list[str]:
    if is_repository(root):
        listed = os.fsdecode(git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")).split("\0")
        names = [name.rstrip("/") for name in dict.fromkeys(listed) if name]
        inner = [name for name in names if is_repository(root / name) and not (root / name).is_symlink()]
        names += (f"{name}/{below}" for name in inner for below in _names_in(root / name))
    else:
        hidden = [name for name in os.listdir(root) if name.startswith(".")]
        names = [name for name in tree.scan(root, hidden, MOST_FILES) if "/." not in name]
    return [name for name in names if os.path.islink(root / name) or os.access(root / name, os.R_OK)]
