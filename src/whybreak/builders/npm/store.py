"""Each release, unpacked once into the cache. An entry appears in one step, and never changes."""

import hashlib
import os
import posixpath
import re
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from whybreak.builders.npm.client import Client
from whybreak.errors import BuildError, SetupError
from whybreak.model.events import Event, Working
from whybreak.model.npm import MODULES, NAME, VERSION, NpmPackage
from whybreak.sources.npm.manifest import Manifest, manifest_in, package_of, programs_of, table
from whybreak.sources.npm.package_lock import origins_in

BATCH = 250
"""Packages for each start of npm, so that progress shows and an interrupt loses little."""
MOST_FAILURES = 20
"""In a batch. More than that is a fault of the registry or of its settings."""
_REASONS = {
    "E404": "it is not in the registry",
    "ETARGET": "it is not in the registry",
    "ENOVERSIONS": "it is not in the registry",
    "E410": "it is not in the registry",
    "E401": "the registry wants other credentials for it",
    "E403": "the registry refuses it",
    "EINTEGRITY": "its checksum is not the lock file's",
}
_ORIGIN = re.compile(r"(git(\+\w+)?|https?|github|gitlab|bitbucket|file):")


@dataclass(frozen=True)
class Unpacked:
    """A package's folder in the cache."""

    folder: Path

    @cached_property
    def manifest(self) -> Manifest:
        return manifest_in(self.folder)

    @cached_property
    def programs(self) -> Mapping[str, str]:
        return programs_of(self.manifest, self.folder)

    @cached_property
    def facts(self) -> NpmPackage:
        return package_of(self.manifest, "", "")

    @cached_property
    def has_scripts(self) -> bool:
        compiled = (self.folder / "binding.gyp").exists() and self.manifest.get("gypfile") is not False
        return compiled or any(map(table(self.manifest, "scripts").get, ("preinstall", "install", "postinstall")))


class Store:
    def __init__(self, client: Client) -> None:
        self.client = client
        self._known: dict[NpmPackage, Unpacked | BuildError] = {}

    def get(self, package: NpmPackage) -> Unpacked:
        """Raises BuildError if it cannot be had."""
        if package not in self._known:
            self.fetch([package], lambda event: None)
        if isinstance(found := self._known[package], BuildError):
            raise found
        return found

    def described(self, package: NpmPackage) -> NpmPackage:
        """With what its own manifest says of its dependencies and platforms."""
        facts = self.get(package).facts
        return replace(package, ranges=facts.ranges, peers=facts.peers, spare=facts.spare, platforms=facts.platforms)

    def fetch(self, packages: Iterable[NpmPackage], notify: Callable[[Event], None]) -> dict[NpmPackage, BuildError]:
        """Gives those that cannot be had. Raises SetupError if the registry cannot be asked at all."""
        wanted = [package for package in dict.fromkeys(packages) if not package.link]
        if any(package not in self._known for package in wanted):
            with self.client.lock:
                lacking = [package for package in wanted if not self._look_up(package)]
                for start in range(0, len(lacking), BATCH):
                    notify(Working("Fetching npm packages", start, len(lacking)))
                    self._fetch_batch(lacking[start : start + BATCH])
        return {package: found for package in wanted if isinstance(found := self._known[package], BuildError)}

    def _folder(self, package: NpmPackage) -> Path:
        """Without a checksum, two registries may mean different things by one name."""
        proof = package.integrity or self._address(package) or self.client.registry(package.name)
        digest = hashlib.sha256(ascii((package.name, package.version, package.origin, proof)).encode()).hexdigest()
        return self.client.cache / "store" / digest[:32]

    def _address(self, package: NpmPackage) -> str | None:
        if package.origin and package.origin.startswith("file:"):
            return f"file:{os.path.normpath(self.client.settings / package.origin.removeprefix('file:'))}"
        return package.origin or package.resolved

    def _look_up(self, package: NpmPackage) -> bool:
        if package in self._known:
            return True
        from_registry = NAME.fullmatch(package.name) and VERSION.fullmatch(package.version)
        if not (_ORIGIN.match(package.origin) if package.origin else from_registry):
            self._known[package] = _cannot_fetch(package, "it is not from a registry, and its address is not known")
        elif (folder := self._folder(package)).is_dir():
            self._known[package] = Unpacked(folder)
        return package in self._known

    def _fetch_batch(self, packages: Sequence[NpmPackage]) -> None:
        """npm passes over an optional package that fails, so only such a one is asked for again, for its reason."""
        if len(packages) > 1:
            with suppress(BuildError):
                self._install(packages, optional=True)
        failures = 0
        for package in packages:
            try:
                if not self._look_up(package):
                    self._install([package], optional=False)
            except BuildError as error:
                code = next(iter(re.findall(r"\bcode (\w+)", error.output)), "")
                if (failures := failures + 1) > MOST_FAILURES:
                    raise SetupError(f"npm cannot fetch {package}, nor many others.", error.output) from None
                if code not in _REASONS and not package.origin:
                    raise SetupError(f"npm cannot fetch {package}.", error.output) from None
                reason = "npm cannot fetch it from its address" if package.origin else _REASONS[code]
                self._known[package] = _cannot_fetch(package, reason, error.output)

    def _install(self, packages: Sequence[NpmPackage], *, optional: bool) -> None:
        """Under an alias each, in a lock file that gives them no dependencies, so npm resolves nothing."""
        entries, specs = {}, {}
        for number, package in enumerate(packages):
            address = self._address(package)
            facts = {"resolved": address, "integrity": package.integrity, "optional": optional}
            specs[f"p{number}"] = address if package.origin else f"npm:{package}"
            entries[f"{MODULES}/p{number}"] = {"name": package.name, "version": package.version} | {
                key: value for key, value in facts.items() if value
            }
        manifest = {"optionalDependencies" if optional else "dependencies": specs}
        lock = {"lockfileVersion": 3, "packages": {"": manifest, **entries}}
        with self.client.project({"package.json": manifest, "package-lock.json": lock}) as folder:
            self.client.npm(folder, "ci", "--include=optional", "--no-bin-links")
            for path, package in zip(entries, packages, strict=True):
                if manifest_in(folder / path) and not (folder / path).is_symlink():
                    self._keep(package, Unpacked(folder / path))
                elif not optional:
                    raise BuildError("It is no package.")

    def _keep(self, package: NpmPackage, fresh: Unpacked) -> None:
        if package.origin and _is_unprepared(fresh) and not self._copy_installed(package, fresh.folder):
            reason = "its prepare script would have to run with your credentials"
            self._known[package] = _cannot_fetch(package, reason)
            return
        for target in fresh.programs.values():
            _make_runnable(fresh.folder / target)
        self._known[package] = Unpacked(publish(fresh.folder, self._folder(package)))

    def _copy_installed(self, package: NpmPackage, target: Path) -> bool:
        root = self.client.settings
        origins = origins_in(root)
        if path := next((path for path, origin in origins.items() if origin == package.origin), None):
            shutil.copytree(root / path, target, ignore=shutil.ignore_patterns(MODULES), dirs_exist_ok=True)
        return path is not None


def publish(draft: Path, entry: Path) -> Path:
    """Move a finished folder into the cache, unless another process was first."""
    entry.parent.mkdir(parents=True, exist_ok=True)
    try:
        draft.rename(entry)
    except OSError:
        if not entry.is_dir():
            raise
    return entry


def _cannot_fetch(package: NpmPackage, reason: str, output: str = "") -> BuildError:
    return BuildError(f"{package} cannot be fetched: {reason}", output)


def _is_unprepared(checkout: Unpacked) -> bool:
    """Whether it lacks the code that npm would have built from a git repository."""
    if not {"prepare", "prepack"} & table(checkout.manifest, "scripts").keys():
        return False
    entries = re.findall(r"'\./([^'*]+\.[cm]?js)'", repr(checkout.manifest.get("exports")))
    main = posixpath.normpath(str(next(iter(entries), None) or checkout.manifest.get("main") or "index.js"))
    return not any((checkout.folder / f"{main}{ending}").exists() for ending in ("", ".js"))


def _make_runnable(script: Path) -> None:
    """As npm does when it links a program."""
    if script.is_file() and not script.is_symlink():
        script.chmod(0o755)
        with script.open("rb") as file:
            first = file.readline(2048)
        if first.startswith(b"#!") and first.endswith(b"\r\n"):
            script.write_bytes(script.read_bytes().replace(b"\r\n", b"\n", 1))
