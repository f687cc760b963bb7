"""List, copy and mirror folder trees."""

import os
import shutil
import stat
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from whybreak.folders import remove


class Entry(NamedTuple):
    """Enough of `lstat` to tell that a file has changed. A folder has only its mode."""

    mode: int
    size: int = 0
    modified: int = 0
    changed: int = 0
    inode: int = 0


Listing = dict[str, Entry]
"""By POSIX path within a tree. Every folder comes before its contents."""


class TooBig(Exception):
    pass


def _entry(found: os.stat_result) -> Entry:
    if stat.S_ISDIR(found.st_mode):
        return Entry(found.st_mode)
    return Entry(found.st_mode, found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino)


def scan(root: Path, skip: Collection[str] = (), most: float = float("inf")) -> Listing:
    """All below a folder but the paths in `skip`. Links are not followed."""
    listing: Listing = {}
    folders = [""]
    while folders:
        prefix = folders.pop()
        try:
            with os.scandir(f"{root}/{prefix}") as entries:
                for found in entries:
                    if (name := prefix + found.name) not in skip:
                        try:
                            listing[name] = entry = _entry(found.stat(follow_symlinks=False))
                        except FileNotFoundError:
                            continue
                        if not entry.changed:
                            folders.append(name + "/")
        except (PermissionError, FileNotFoundError):
            continue
        if len(listing) > most:
            raise TooBig
    return listing


def _copy_file(source: str, target: str, entry: Entry) -> None:
    if stat.S_ISLNK(entry.mode):
        os.symlink(os.readlink(source), target)
    elif stat.S_ISREG(entry.mode):
        try:
            shutil.copyfile(source, target)
        except (PermissionError, FileNotFoundError):
            return  # the command could not have read it either
        os.chmod(target, stat.S_IMODE(entry.mode))
        os.utime(target, ns=(entry.modified, entry.modified))


def copy(source: Path, target: Path, listing: Mapping[str, Entry]) -> None:
    """Copy the listed entries, with their times and modes. Sockets and devices are left out."""
    target.mkdir(parents=True, exist_ok=True)
    files = []
    for name, entry in listing.items():
        if stat.S_ISDIR(entry.mode):
            os.makedirs(f"{target}/{name}", exist_ok=True)
            os.chmod(f"{target}/{name}", stat.S_IMODE(entry.mode) | stat.S_IRWXU)
        else:
            files.append(name)

    def copy_some(names: list[str]) -> None:
        for name in names:
            _copy_file(f"{source}/{name}", f"{target}/{name}", listing[name])

    if len(files) < 500:
        copy_some(files)
    else:
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
            list(pool.map(copy_some, (files[start : start + 250] for start in range(0, len(files), 250))))


def _identity(entry: Entry) -> tuple[int, ...]:
    """Of a source's file. Linking or moving it changes its ctime, but not what a copy of it holds."""
    return entry.mode, entry.size, entry.modified, entry.inode


class Mirror:
    """A folder that is brought back to match another, by copying only what has changed on either side."""

    def __init__(self, target: Path, adjust: Callable[[Path, Collection[str]], None] | None = None) -> None:
        self.target = target
        self._adjust = adjust
        self._copied: dict[str, tuple[tuple[int, ...], Entry]] = {}

    def sync(self, source: Path, listing: Mapping[str, Entry], skip: Collection[str] = ()) -> None:
        """Match `source`, whose entries are `listing`. The paths in `skip` are left as they are."""
        if self.target.is_symlink() or self.target.is_file():
            remove(self.target)
        self.target.mkdir(parents=True, exist_ok=True)
        self.target.chmod(0o755)
        intact = {""}
        for name, entry in scan(self.target, skip).items():
            if name.rpartition("/")[0] not in intact:
                continue  # its folder is gone
            if name in listing and self._copied.get(name) == (_identity(listing[name]), entry):
                intact.add(name)
            else:
                remove(self.target / name)
        lacking = {name: entry for name, entry in listing.items() if name not in intact}
        copy(source, self.target, lacking)
        if self._adjust:
            self._adjust(self.target, lacking)
        for name in lacking:
            if os.path.lexists(path := f"{self.target}/{name}"):
                self._copied[name] = _identity(listing[name]), _entry(os.lstat(path))
