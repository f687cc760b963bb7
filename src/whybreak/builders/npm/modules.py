"""One worker's `node_modules` folders, switched from trial to trial by renaming what differs."""

import os
import posixpath
import shutil
from collections import defaultdict
from collections.abc import Callable, Mapping
from itertools import count
from pathlib import Path

from whybreak.errors import BuildError
from whybreak.model.npm import MODULES, split_path


def hard_link(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:  # some file systems have none
        shutil.copy2(source, target)


def program_links(programs: Mapping[str, Mapping[str, str]]) -> dict[str, str]:
    """The `.bin` links for each path's programs. Of two of one name, the package of that name wins, else the first."""
    links: dict[str, str] = {}
    for path in sorted(path for path, some in programs.items() if some):
        holder, name = split_path(path)
        for program, file in programs[path].items():
            link = posixpath.join(holder, MODULES, ".bin", program)
            if link not in links or program == name:
                links[link] = f"../{name}/{file}"
    return links


class Modules:
    """`root` stands for the project's. A folder that is taken out is parked, ready to go back in."""

    def __init__(self, home: Path, copy: Callable[[str, str], object] = hard_link) -> None:
        self.root, self._parking = home / "root", home / "parked"
        self.root.mkdir()
        self._parking.mkdir()
        self._copy = copy
        self._placed: dict[str, Path | str] = {}
        self._parked: defaultdict[Path, list[str]] = defaultdict(list)
        self._covered: dict[str, str] = {}
        self._numbers = count()

    def switch(self, wanted: Mapping[str, Path | str]) -> None:
        """Hold exactly these: by path, a package's folder in the cache, or the text of a link."""
        stale: set[str] = set()
        for path in sorted(self._placed):
            if wanted.get(path) != self._placed[path] or split_path(path)[0] in stale:
                stale.add(path)
        for path in sorted(stale, reverse=True):
            self._take_out(path)
        for path in sorted(wanted.keys() - self._placed.keys()):
            self._put_in(path, wanted[path])

    def _park(self, place: str) -> str:
        os.rename(place, parked := f"{self._parking}/{next(self._numbers)}")
        return parked

    def _take_out(self, path: str) -> None:
        place, held = f"{self.root}/{path}", self._placed.pop(path)
        if isinstance(held, Path):
            self._parked[held].append(self._park(place))
        else:
            os.unlink(place)
        if path in self._covered:
            os.rename(self._covered.pop(path), place)

    def _put_in(self, path: str, wanted: Path | str) -> None:
        place = self.root / path
        if place.parent.resolve() != place.parent:
            raise BuildError(f"{path} would be written through a link.")
        place.parent.mkdir(parents=True, exist_ok=True)
        if os.path.lexists(place):  # a copy that its holder's archive bundles
            self._covered[path] = self._park(str(place))
        if isinstance(wanted, str):
            place.symlink_to(wanted, target_is_directory=place.parent.name != ".bin")
        elif self._parked[wanted]:
            os.rename(self._parked[wanted].pop(), place)
        else:
            shutil.copytree(wanted, place, symlinks=True, copy_function=self._copy)
        self._placed[path] = wanted
