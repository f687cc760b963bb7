"""Make a copy of the project, which lies at another path, point to itself."""

import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path

from whybreak.installed import site_packages

_HOLDS_PATHS = re.compile(
    r"(\.pth|\.egg-link|/(__editable__|_editable_impl_)[^/]*\.py|(^|/)(bin|Scripts|\.bin)/[^/]+|(^|/)pyvenv\.cfg)$"
)
_STALE = re.compile(r"__pycache__/(__editable__|_editable_impl_|[^/]*-pytest-)[^/]*\.pyc$")


class Relocation:
    def __init__(self, project: Path) -> None:
        self._project = project
        self._pattern = re.compile(r"(?<![\w.-])" + re.escape(str(project)) + r"(?![\w.@+-])")

    def text(self, text: str, copy: Path) -> str:
        return self._pattern.sub(lambda _: str(copy), text) if str(self._project) in text else text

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
