"""Make a copy of the project, which lies at another path, point to itself."""

import os
import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate
from pathlib import Path

from whybreak.folders import SCRATCH_PREFIX, cache_folder
from whybreak.installed import LIBRARY, site_packages

_HOLDS_PATHS = re.compile(
    r"(\.pth|\.egg-link|/(__editable__|_editable_impl_)[^/]*\.py|(^|/)(bin|Scripts|\.bin)/[^/]+|(^|/)pyvenv\.cfg)$"
)
_STALE = re.compile(r"__pycache__/(__editable__|_editable_impl_|[^/]*-pytest-)[^/]*\.pyc$")
_START = r"(?:(?<![\w.-])|(?<=-[A-Z]))"
"""Where a path may begin: not within a word, but after a flag such as -I."""
_PATH = re.compile(_START + r"(?:/[\w.@+-]+){1,12}")


class Relocation:
    def __init__(self, project: Path, scratch: Path) -> None:
        self._project = project
        self._real: Callable[[str | Path], str] = lru_cache(maxsize=None)(os.path.realpath)
        shell = Path(os.environ.get("PWD", project))
        spellings = {project, *(path for path in (shell, *shell.parents) if self._real(path) == str(project))}
        # Our own folders may lie within the project, and are not copied with it.
        ours = "|".join(re.escape(str(path)) for path in (cache_folder().resolve(), scratch.parent / SCRATCH_PREFIX))
        names = "|".join(re.escape(str(path)) for path in spellings)
        self._pattern = re.compile(rf"{_START}(?!{ours})(?:{names})(?![\w.@+-])")

    def text(self, text: str, copy: Path) -> str:
        return self._pattern.sub(lambda _: str(copy), _PATH.sub(self._unlinked, text))

    def _unlinked(self, path: re.Match[str]) -> str:
        """A path that enters the project through a link, as one in /tmp does on macOS, spelled without it."""
        for start in accumulate(re.findall("/[^/]+", path[0])):
            if f"{self._real(start)}/".startswith(f"{self._project}/"):
                return self._real(start) + path[0].removeprefix(start)
        return path[0]

    def is_original(self, path: str) -> bool:
        """Whether a file is the project's own, and not of its copy or of an installed package."""
        return bool(self._pattern.match(path)) and not LIBRARY.search(path)

    def link_neighbours(self, copy: Path) -> None:
        """So that `../shared` still leads where it did."""
        with suppress(OSError):
            if len(os.listdir(copy.parent)) == 1:
                for neighbour in self._project.parent.iterdir():
                    if neighbour.name != copy.name:
                        (copy.parent / neighbour.name).symlink_to(self.text(str(neighbour), copy))

    def files(self, copy: Path, names: Collection[str]) -> None:
        """Links, editable installs and the scripts of a virtual environment hold absolute paths."""
        for name in names:
            path = f"{copy}/{name}"
            if os.path.islink(path):
                # A relative link that leaves the project would dangle in the copy.
                target = os.readlink(path)
                whole = os.path.normpath(os.path.join(self._project, os.path.dirname(name), target))
                if os.path.isabs(target) or not Path(whole).is_relative_to(self._project):
                    os.unlink(path)
                    os.symlink(self.text(whole, copy), path)
            elif _STALE.search(name):
                Path(path).unlink(missing_ok=True)
            elif _HOLDS_PATHS.search(name) and os.path.isfile(path) and os.path.getsize(path) < 2**20:
                old = os.fsdecode(Path(path).read_bytes())
                if "\0" not in old and (new := self.text(old, copy)) != old:
                    mode = os.stat(path).st_mode
                    os.unlink(path)
                    Path(path).write_bytes(os.fsencode(new))
                    os.chmod(path, mode)

    def editable_roots(self, program: str, environment: Mapping[str, str]) -> list[str]:
        """Folders of the project that an environment outside it imports from. PYTHONPATH must lead to their copies."""
        roots = []
        for folder in site_packages(program, environment):
            if not folder.is_relative_to(self._project):
                for file in folder.glob("*.pth"):
                    roots += [
                        line for line in file.read_text(errors="replace").splitlines() if self._pattern.match(line)
                    ]
                for file in (*folder.glob("__editable__*.py"), *folder.glob("_editable_impl_*.py")):
                    quoted = re.findall(r"'([^']+)'", file.read_text(errors="replace"))
                    packages = (path.removesuffix("/__init__.py") for path in quoted if self._pattern.match(path))
                    roots += map(os.path.dirname, packages)
        return [root for root in dict.fromkeys(roots) if self._pattern.match(root)]
