"""Every version of every package, installed once for one Python on one site.

An entry is made in scratch space and renamed into place, so it is whole or absent, whoever else shares the cache.
No trial ever sees these files: see `slots`.
"""

import hashlib
import os
import re
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import InvalidVersion, Version

from whybreak import system
from whybreak.builders.pypi import own, slots
from whybreak.builders.pypi.configuration import Configuration, unsigned
from whybreak.builders.pypi.entry import Entry
from whybreak.builders.pypi.target import Target, target_of
from whybreak.builders.pypi.uv import RegistryDown, Uv
from whybreak.builders.pypi.wheels import build_wheel
from whybreak.builders.runtime import Interpreter
from whybreak.errors import BuildError
from whybreak.folders import cache_folder, remove, scratch_folder
from whybreak.installed import path_of
from whybreak.model.events import Event, Working
from whybreak.model.pypi import PythonPackage
from whybreak.runners.runner import Site
from whybreak.trial.workspace.tree import scan

FETCHES = 8
"""At a time."""
Wanted = tuple[str, PythonPackage]


def flaw_of(name: str, package: PythonPackage) -> str | None:
    """Why a package must not be put to an installer, where it could pass for an option or a path."""
    if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name):
        return "its name is not that of a Python package"
    if package.url and not re.fullmatch(r"[a-z+]+://[!-~]+", package.url):
        return "its URL is not valid"
    if package.version or (package.url is None and package.local is None):
        try:
            Version(package.version)
        except InvalidVersion:
            return "its version is not valid"
    return "its version is not valid" if package.version != package.version.strip() else None


class Store:
    def __init__(
        self, python: Interpreter, site: Site, configuration: Configuration, source: Path, project: Path
    ) -> None:
        self.python, self.configuration = python, configuration
        self._site, self._source, self._project = site, source, project
        self._root = cache_folder() / "pypi" / site.key
        self._known: dict[Wanted, Entry | BuildError] = {}
        self._lock = threading.RLock()

    @cached_property
    def target(self) -> Target:
        return target_of(self.python, self._site)

    @property
    def uv(self) -> Uv:
        return Uv(self.target, self.configuration, self._root / "uv")

    @contextmanager
    def environment(self, packages: Mapping[str, PythonPackage], notify: Callable[[Event], None]) -> Iterator[Path]:
        """A virtual environment with exactly these packages, which nobody else uses meanwhile."""
        with slots.lease(self.python, self._site, self.require(packages, notify)) as folder:
            yield folder

    def require(
        self, packages: Mapping[str, PythonPackage], notify: Callable[[Event], None], *, build: bool = True
    ) -> list[Entry]:
        entries = []
        for _, found in sorted(self.obtain(packages, notify, build=build).items()):
            if isinstance(found, BuildError):
                raise found
            entries.append(found)
        return entries

    def obtain(
        self, packages: Mapping[str, PythonPackage], notify: Callable[[Event], None], *, build: bool = True
    ) -> dict[str, Entry | BuildError]:
        """Each package, or why it cannot be had. Without `build`, one that has no wheel is not built."""
        found = {name: known for name, package in packages.items() if (known := self._known.get((name, package)))}
        if len(found) < len(packages):
            with self._lock:
                for wanted in packages.items():
                    if known := self._known.get(wanted) or self._cached(wanted):
                        found[wanted[0]] = self._known[wanted] = known
                if lacking := [wanted for wanted in packages.items() if wanted[0] not in found]:
                    found |= self._install(lacking, notify, build)
        return found

    def _cached(self, wanted: Wanted) -> Entry | BuildError | None:
        if flaw := flaw_of(*wanted):
            return BuildError(f"{wanted[0]!a} cannot be installed: {flaw}.")
        try:
            return entry if (entry := self._entry(wanted)).folder.exists() else None
        except BuildError as error:
            return error

    def _entry(self, wanted: Wanted, *, copied: bool = False) -> Entry:
        """Its name says all that its files depend on. Two registries may differ on what a name stands for."""
        name, package = wanted
        origin: object = [unsigned(url) for url in self.configuration.only(package.index).urls], sorted(package.hashes)
        if copied and package.record:
            origin = package.record, os.stat(package.record).st_mtime_ns
        elif package.local is not None:
            origin = own.link_wheel(name, package, self._source, self._project)
        elif package.url:
            origin = unsigned(package.url), package.hashes, _state_of(package.url)
        digest = hashlib.sha256(ascii((package.version, origin)).encode()).hexdigest()[:16]
        return Entry(self._root / self.python.key / f"{name}-{digest}")

    def _install(
        self, lacking: Sequence[Wanted], notify: Callable[[Event], None], build: bool
    ) -> dict[str, Entry | BuildError]:
        text, uv = f"Installing packages for Python {self.python.version}", self.uv
        down = threading.Event()
        made: dict[Wanted, tuple[Entry, Entry]] = {}
        failed: dict[Wanted, BuildError] = {}

        def fetch(wanted: Wanted) -> None:
            try:
                if not down.is_set():
                    made[wanted] = self._fetch(wanted, uv, Path(tempfile.mkdtemp(dir=work)))
            except RegistryDown:
                down.set()
                raise
            except BuildError as error:
                failed[wanted] = error

        with scratch_folder(self._root.parent / "work") as work:
            pool = ThreadPoolExecutor(FETCHES)
            try:
                for done, _ in enumerate(pool.map(fetch, lacking), 1):
                    notify(Working(text, done, len(lacking)))
            finally:
                pool.shutdown(cancel_futures=True)
            for wanted in list(failed) if build else ():
                try:
                    made[wanted] = self._build(wanted, failed.pop(wanted), Path(tempfile.mkdtemp(dir=work)), notify)
                except BuildError as error:
                    self._known[wanted] = failed[wanted] = error
            self._compile([draft for draft, entry in made.values() if draft != entry], work, notify)
            for wanted, (draft, entry) in made.items():
                entry.folder.parent.mkdir(parents=True, exist_ok=True)
                with suppress(OSError):  # another process was quicker
                    draft.folder.rename(entry.folder)
                self._known[wanted] = entry
        return {name: failed.get((name, package)) or self._known[name, package] for name, package in lacking}

    def _fetch(self, wanted: Wanted, uv: Uv, work: Path) -> tuple[Entry, Entry]:
        """A draft, and the entry that it is to become. No code of the package runs."""
        name, package = wanted
        draft = Entry(work / "draft")
        try:
            if package.local is not None:
                file, data = own.link_wheel(name, package, self._source, self._project)
                (work / file).write_bytes(data)
                self._unpack(f"{name} @ {(work / file).as_uri()}", uv, draft)
            elif package.url:
                raise BuildError(f"{name} comes from a URL, and has no wheel at hand.")
            else:
                hashes = "".join(f" --hash={text}" for text in package.hashes)
                uv = replace(uv, configuration=self.configuration.only(package.index))
                self._unpack(f"{name}=={package.version}{hashes}", uv, draft)
        except BuildError as error:
            if package.local is None and package.record and os.path.exists(package.record):
                remove(draft.folder)
                entry, python = self._entry(wanted, copied=True), self.target.markers["python_version"]
                if entry.folder.exists():
                    return entry, entry
                if draft.copy_installed(Path(package.record), python if self._site.is_host else None):
                    return draft, entry
            if isinstance(error, RegistryDown):
                raise
            release = f"{name} {package.version}".strip()
            raise BuildError(f"{release} cannot be had for Python {self.python.version}.", error.output) from None
        return draft, self._entry(wanted)

    def _build(
        self, wanted: Wanted, no_wheel: BuildError, work: Path, notify: Callable[[Event], None]
    ) -> tuple[Entry, Entry]:
        from whybreak.builders.pypi.index import fetch_source

        @contextmanager
        def environment_with(requirements: Sequence[Requirement]) -> Iterator[Path]:
            requirements = [one for one in requirements if self.target.meets(one.marker)]
            tools = {name: PythonPackage(version) for name, version in self.uv.resolve(requirements).items()}
            with slots.lease(self.python, self._site, self.require(tools, notify, build=False)) as folder:
                yield folder

        name, package = wanted
        yard, draft = work / "yard", Entry(work / "draft")
        configuration = self.configuration.only(package.index)
        in_source = package.url or re.search("No solution found|Hash mismatch", no_wheel.output)
        if not in_source or not (wheel := fetch_source(name, package, configuration, self.target, yard)):
            raise no_wheel
        if wheel.is_dir():
            notify(Working(f"Building {name} from source for Python {self.python.version}"))
            wheel = build_wheel(name, wheel, yard, self.python, self._site, environment_with)
        try:
            self._unpack(f"{name} @ {wheel.as_uri()}", self.uv, draft)
        except BuildError as error:
            raise BuildError(f"The wheel of {name} cannot be installed.", error.output) from None
        for origin in draft.site.glob("*.dist-info/direct_url.json"):
            origin.unlink()
        if not package.url and Version(draft.version).public != Version(package.version).public:
            raise BuildError(f"The source of {name} {package.version} builds version {draft.version}.")
        draft.from_source.touch()
        return draft, self._entry(wanted)

    def _unpack(self, requirement: str, uv: Uv, draft: Entry) -> None:
        if system.WINDOWS and self._site.is_host:  # its launchers cannot be edited, so they must be relocatable
            uv.make_environment(draft.prefix)
            uv.install(requirement, f"--python={draft.prefix}")
        else:
            uv.install(requirement, f"--prefix={draft.prefix}")
        draft.gather()

    def _compile(self, drafts: Sequence[Entry], work: Path, notify: Callable[[Event], None]) -> None:
        """Once here, since what a trial compiles is thrown away. Files that do not compile are left as they are."""

        def compile_some(some: Sequence[Entry]) -> None:
            argv = [str(self.python.program), "-I", "-S", "-m", "compileall", "-qq", "-x", r"draft.site.+\btests\b"]
            argv += [os.path.relpath(draft.site, work) for draft in some]
            self._site.execute(argv, variables={}, folder=work, writable=[work], readable=self.python.folders)

        if drafts:
            notify(Working(f"Compiling packages for Python {self.python.version}"))
            ways = min(os.cpu_count() or 1, 8, len(drafts))
            with ThreadPoolExecutor(ways) as pool:
                list(pool.map(compile_some, (drafts[start::ways] for start in range(ways))))


_THIS_PROCESS = os.urandom(8)


def _state_of(url: str) -> object:
    """What lies at a URL can change, unless it names a commit. An archive is taken to stay as it is."""
    if url.startswith("file:"):
        path = path_of(url)
        with suppress(OSError):
            return sorted(scan(path, {".git", ".venv"}).items()) if path.is_dir() else path.stat().st_mtime_ns
    return _THIS_PROCESS if re.match(r"\w+\+", url) and not re.search(r"@[0-9a-f]{40}\b", url) else None
