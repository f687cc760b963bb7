"""One installed package, as it is kept in the cache."""

import os
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import Distribution
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement

from whybreak import system
from whybreak.installed import folders_of, normalised

_COMPILED = (".so", ".pyd", ".dylib")


@dataclass(frozen=True)
class Entry:
    folder: Path

    @property
    def site(self) -> Path:
        """What goes into site-packages."""
        return self.folder / "site"

    @property
    def prefix(self) -> Path:
        """What goes into the environment's root: scripts and data."""
        return self.folder / "prefix"

    @property
    def from_source(self) -> Path:
        """A file that exists if it was built here."""
        return self.folder / "from-source"

    @cached_property
    def _record(self) -> Distribution:
        return Distribution.at(next(self.site.glob("*.dist-info")))

    @cached_property
    def version(self) -> str:
        return self._record.version

    @cached_property
    def requires(self) -> list[Requirement]:
        return requirements_of(self._record)

    @cached_property
    def imports(self) -> tuple[str, ...]:
        names = (name.partition(".")[0] for name in sorted(os.listdir(self.site)) if not name.endswith("-info"))
        return tuple(dict.fromkeys(name for name in names if name.isidentifier() and name != "__pycache__"))

    @cached_property
    def is_pure(self) -> bool:
        return "-none-any" in (self._record.read_text("WHEEL") or "")

    def gather(self) -> None:
        """Take site-packages out of the prefix. Its path there may be that of another Python, uv's own."""
        self.site.mkdir()
        for folder in folders_of(self.prefix):
            for name in os.listdir(folder):
                os.rename(folder / name, self.site / name)
            os.removedirs(folder)
        self.prefix.mkdir(exist_ok=True)

    def copy_installed(self, record: Path, python: str | None) -> bool:
        """Copy a package that is installed here, unless it was compiled for another Python than this `3.N`."""
        if record.suffix != ".dist-info" or not (files := Distribution.at(record).files):
            return False
        same = python and re.search(rf"python{python[0]}\.?{python[2:]}\b", str(record), re.IGNORECASE)
        if not same and any(file.suffix in _COMPILED for file in files):
            return False
        for file in files:
            steps = [step for step in file.parts if step != ".."]
            if not file.is_absolute() and file.suffix != ".pyc":
                target = Path(self.prefix if ".." in file.parts else self.site, *steps)
                target.parent.mkdir(parents=True, exist_ok=True)
                with suppress(FileNotFoundError):
                    shutil.copy2(record.parent / file, target)
        (self.prefix / system.SCRIPTS).mkdir(parents=True, exist_ok=True)
        return True


def requirements_of(record: Distribution) -> list[Requirement]:
    """With normalised names. Old packages have some that cannot be parsed, which installers pass over too."""
    found = []
    for line in record.requires or ():
        with suppress(InvalidRequirement):
            found.append(requirement := Requirement(line))
            requirement.name = normalised(requirement.name)
    return found
