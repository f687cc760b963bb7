"""All that is kept for one project's packages while a search lasts."""

import json
import os
import posixpath
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from weakref import WeakKeyDictionary

from whybreak.builders.npm.client import Client
from whybreak.builders.npm.installs import Installs
from whybreak.builders.npm.modules import Modules, program_links
from whybreak.builders.npm.scripts import Bench, Scripts
from whybreak.builders.npm.store import Store, Unpacked
from whybreak.builders.runtime import Interpreter
from whybreak.errors import BuildError, SetupError
from whybreak.model.npm import NeedsTree, is_nested, split_path
from whybreak.runners.runner import Site
from whybreak.sources.npm.manifest import manifest_in, programs_of

_PLATFORM = """
let libc;
if (process.platform === "linux" && process.report) {
  process.report.excludeNetwork = true;
  libc = process.report.getReport().header.glibcVersionRuntime ? "glibc" : "musl";
}
JSON.stringify({ os: process.platform, cpu: process.arch, libc })
"""
_depots: WeakKeyDictionary[Site, dict[Path, "Depot"]] = WeakKeyDictionary()
_lock = threading.Lock()


def depot(settings: Path, site: Site) -> "Depot":
    with _lock:
        depots = _depots.setdefault(site, {})
        return depots.get(settings) or depots.setdefault(settings, Depot(Client(settings)))


class Depot:
    def __init__(self, client: Client) -> None:
        self.client, self.store = client, Store(client)
        self.installs = Installs(self.store)
        self._platform: dict[str, str] | None = None
        self._scripts: dict[Interpreter, Scripts] = {}
        self._idle: list[Modules] = []

    def platform(self, site: Site, node: Interpreter) -> Mapping[str, str]:
        """In the words of a manifest's `os`, `cpu` and `libc`."""
        if self._platform is None:
            argv = [str(node.program), "-p", _PLATFORM]
            folder = self.client.new_folder()
            done = site.execute(argv, variables={}, folder=folder, writable=[folder], readable=node.folders)
            if done.returncode:
                raise SetupError(f"Node {node.version} does not start.", done.stderr.decode(errors="replace"))
            self._platform = json.loads(done.stdout)
        return self._platform

    @contextmanager
    def tree(self, need: NeedsTree, bench: Bench) -> Iterator[Path]:
        """A folder that stands for the root, and has exactly the need's packages until the block ends."""
        wanted = self._contents(need, bench)
        try:
            modules = self._idle.pop()
        except IndexError:
            modules = Modules(self.client.new_folder())
        try:
            modules.switch(wanted)
            for folder in need.grafted:
                (modules.root / folder).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise SetupError(f"Cannot lay out node_modules in the cache: {str(error)[:300]}.") from None
        try:
            yield modules.root
        finally:
            self._idle.append(modules)

    def _contents(self, need: NeedsTree, bench: Bench) -> dict[str, Path | str]:
        """As in npm, a package for another platform is left out, and so is an optional one that fails."""
        platform = self.platform(bench.site, bench.node)
        packages = {path: package for path, package in need.packages.items() if package.runs_on(platform)}
        gone = self.store.fetch(packages.values(), bench.notify)
        fetched: dict[str, Unpacked] = {}
        for path, package in sorted(packages.items()):
            holder = split_path(path)[0]
            if package.link or (package.optional and package in gone) or (is_nested(holder) and holder not in fetched):
                continue
            if (unpacked := self.store.get(package)).facts.runs_on(platform):
                fetched[path] = unpacked
        scripts = self._scripts.get(bench.node) or self._scripts.setdefault(bench.node, Scripts(need.source))
        contents: dict[str, Path | str] = {}
        programs = {}
        for path in fetched:
            try:
                if not is_nested(holder := split_path(path)[0]) or holder in contents:
                    contents[path], programs[path] = scripts.built(bench, path, fetched).folder, fetched[path].programs
            except BuildError:
                if not packages[path].optional:
                    raise
        for path, link in ((path, package.link) for path, package in packages.items() if package.link):
            leaves = posixpath.normpath(f"{need.root}/{link}").split("/")[0] == ".."
            target = os.path.normpath(need.settings / link)
            contents[path] = target if leaves else posixpath.relpath(target, f"{need.settings}/{path}/..")
            programs[path] = programs_of(manifest_in(need.source / link), need.source / link)
        return {**contents, **program_links(programs)}
