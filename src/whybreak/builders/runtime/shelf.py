"""Choose the interpreter for a version: the command's own, else an installed one, else one that we fetch."""

import hashlib
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from whybreak.builders.runtime import managers
from whybreak.builders.runtime.current import USUAL_NAMES, current
from whybreak.builders.runtime.fetch import Store
from whybreak.builders.runtime.launchers import launchers
from whybreak.builders.runtime.probe import Installation, probe_on
from whybreak.builders.runtime.versions import TITLES, Version
from whybreak.errors import BuildError, SetupError
from whybreak.folders import cache_folder
from whybreak.model.events import Event
from whybreak.runners.runner import Site

_SYSTEM_PREFIXES = (Path("/"), Path("/usr"), Path("/usr/local"))


@dataclass(frozen=True)
class Interpreter:
    name: str
    version: str
    """Exact."""
    program: Path
    """As the site sees it. For Python, the base interpreter: never a shim or a virtual environment's."""
    bin: Path
    """The folder to put on PATH."""
    folders: tuple[Path, ...]
    """What the site must see to run it."""

    @property
    def key(self) -> str:
        """Tells interpreters apart, and is safe as a folder name."""
        digest = hashlib.sha256(os.fsencode(self.program) + self.version.encode()).hexdigest()[:8]
        return f"{self.name}-{Version.parse(self.version) or 'other'}-{digest}"


class Shelf:
    """The interpreters of one runtime on one site. Each choice is made once, so all trials agree."""

    def __init__(self, name: str, site: Site) -> None:
        self._name, self._site = name, site
        self._store = Store(name, site)
        self._lock = threading.RLock()
        self._own: dict[str | None, Installation | None] = {}
        self._chosen: dict[str, Interpreter | BuildError] = {}

    def own(self, program: str | None, folder: Path | None = None) -> Installation | None:
        """The one that a command would use."""
        with self._lock:
            if program not in self._own:
                here = self._site.is_host
                self._own[program] = current(self._name, program, os.environ, folder) if here else self._sites_own()
            return self._own[program]

    def default(self, program: str | None) -> Interpreter:
        if own := self.own(program):
            return self._interpreter(own, own)
        raise SetupError(f"{TITLES[self._name]} is not on PATH where the command runs.")

    def get(self, version: str, notify: Callable[[Event], None], program: str | None = None) -> Interpreter:
        with self._lock:
            if version not in self._chosen:
                try:
                    found = self._interpreter(self._find(version, notify, program), self.own(program))
                    self._chosen[version] = self._chosen.setdefault(found.version, found)
                except BuildError as error:
                    text = f"{TITLES[self._name]} {version[:80]} cannot be had: {error}"
                    self._chosen[version] = BuildError(text, error.output)
            if isinstance(chosen := self._chosen[version], BuildError):
                raise chosen
            return chosen

    def releases(self) -> set[Version]:
        with self._lock:
            return self._store.releases() | (managers.installed_releases(self._name) if self._site.is_host else set())

    def _find(self, version: str, notify: Callable[[Event], None], program: str | None) -> Installation:
        if (wanted := Version.parse(version)) is None:
            raise BuildError("that is not a release number")
        if (own := self.own(program)) and (release := Version.parse(own.version)) and wanted.covers(release):
            return own
        return (self._site.is_host and managers.installed(self._name, wanted)) or self._store.obtain(wanted, notify)

    def _sites_own(self) -> Installation | None:
        for word in USUAL_NAMES[self._name]:
            with suppress(BuildError):
                return probe_on(self._site, self._name, word)
        return None

    def _interpreter(self, chosen: Installation, own: Installation | None) -> Interpreter:
        bin = launchers(self._name, chosen, own, self._site)
        folders = [bin, *self._folders(chosen), *(self._folders(own) if own and own.npm else ())]
        return Interpreter(self._name, chosen.version, chosen.program, bin, tuple(dict.fromkeys(folders)))

    def _folders(self, installation: Installation) -> list[Path]:
        """Every site has its system's folders, and none is shown more of the user's home than a runtime takes."""
        prefix = installation.prefix
        if prefix.is_relative_to(cache_folder().resolve()):
            return [prefix]
        if prefix in _SYSTEM_PREFIXES or not self._site.is_host:
            return []
        if any(private.is_relative_to(prefix) for private in (Path.home().resolve() / ".local", Path.cwd())):
            return [folder for folder in (installation.program.parent, prefix / "lib") if folder.is_dir()]
        return [prefix]
