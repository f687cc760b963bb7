"""Fetch runtimes into our cache. A release's folder appears in one step, so it is whole or absent."""

import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from whybreak.builders.runtime.fetch.conda import CONDA_FORGE
from whybreak.builders.runtime.fetch.npm import NPM
from whybreak.builders.runtime.fetch.supplier import Machine, Supplier
from whybreak.builders.runtime.fetch.uv import UV
from whybreak.builders.runtime.managers import program_in
from whybreak.builders.runtime.probe import Installation, execute_on, probe_on
from whybreak.builders.runtime.versions import TITLES, Version, releases_in
from whybreak.errors import BuildError
from whybreak.folders import cache_folder, remove
from whybreak.model.events import Event, Working
from whybreak.runners.runner import Site

SUPPLIERS = {"python": (CONDA_FORGE, UV), "node": (NPM,)}
_COMPILE = "import argparse, decimal, json, logging, pdb, platform, tempfile, unittest, zipfile, asyncio, pathlib"
"""Compiles the usual part of the standard library. Trials cannot keep bytecode, so each would do it anew."""


class Store:
    """The fetched releases of one runtime, for one site."""

    def __init__(self, name: str, site: Site) -> None:
        self._name, self._site = name, site
        self._downloads = cache_folder() / "runtimes" / "downloads"
        self._folder = cache_folder() / "runtimes" / site.key / name
        self._machine = cache(lambda: Machine.of(site))
        self._listing = cache(self._list)

    def releases(self) -> set[Version]:
        """All that can be had. Raises BuildError if no supplier answers."""
        listings = [self._listing(supplier) for supplier in SUPPLIERS[self._name]]
        if isinstance(listings[0], BuildError) and all(isinstance(listing, BuildError) for listing in listings):
            raise listings[0]
        return self._kept().union(*(listing for listing in listings if isinstance(listing, set)))

    def obtain(self, wanted: Version, notify: Callable[[Event], None]) -> Installation:
        """A series means its newest release whatever the cache holds, unless nothing can be fetched."""
        if wanted.exact and wanted in self._kept():
            return self._open(wanted)
        errors: list[BuildError] = []
        for supplier in SUPPLIERS[self._name]:
            if isinstance(listing := self._listing(supplier), BuildError):
                errors.append(listing)
            elif release := wanted.newest(listing):
                try:
                    self._fetch(release, supplier, notify)
                    return self._open(release)
                except BuildError as error:
                    errors.append(BuildError(f"{supplier.title}: {error}", error.output))
        if release := wanted.newest(self._kept()):
            return self._open(release)
        if errors:
            raise BuildError("; ".join(map(str, errors)), "\n".join(error.output for error in errors))
        raise BuildError(f"no such release on {' or '.join(supplier.title for supplier in SUPPLIERS[self._name])}")

    def _list(self, supplier: Supplier) -> set[Version] | BuildError:
        try:
            return supplier.releases(self._machine(), self._downloads)
        except BuildError as error:
            return BuildError(f"{supplier.title}: {error}", error.output)

    def _kept(self) -> set[Version]:
        return releases_in(path.name for path in self._folder.glob("*") if program_in(self._name, path))

    def _open(self, release: Version) -> Installation:
        return self._check(release, self._folder / str(release))

    def _check(self, release: Version, folder: Path) -> Installation:
        if (program := program_in(self._name, folder)) is None:
            raise BuildError(f"its package has no {self._name} program")
        found = probe_on(self._site, self._name, program, folder)
        if found.version != str(release):
            raise BuildError(f"its package holds {found.version} instead")
        return found

    def _fetch(self, release: Version, supplier: Supplier, notify: Callable[[Event], None]) -> None:
        import filelock

        final = self._folder / str(release)
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with filelock.FileLock(self._folder / f"{release}.lock"):
                if program_in(self._name, final):
                    return
                notify(Working(f"Fetching {TITLES[self._name]} {release}"))
                for left in (final, *self._folder.glob(f"{release}.draft-*")):  # by a process that was killed
                    with suppress(OSError):  # its downloader may still be writing
                        remove(left)
                draft = Path(tempfile.mkdtemp(dir=self._folder, prefix=f"{release}.draft-"))
                try:
                    fetched = supplier.fetch(release, self._machine(), self._downloads, draft, final)
                    program = self._check(release, fetched).program
                    if self._name == "python":
                        execute_on(self._site, [str(program), "-c", _COMPILE], writable=[fetched])
                    fetched.rename(final)
                finally:
                    remove(draft)
        except OSError as error:
            raise BuildError(f"cannot write to the cache ({error.strerror})") from None
