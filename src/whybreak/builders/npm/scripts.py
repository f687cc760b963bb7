"""Run install scripts where the trials run, with no credentials, and keep what they build."""

import hashlib
import json
import os
import posixpath
import shutil
import stat
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from whybreak.builders.npm.client import QUIET, Client
from whybreak.builders.npm.modules import Modules, program_links
from whybreak.builders.npm.store import Unpacked, publish
from whybreak.builders.runtime import Interpreter, interpreter
from whybreak.errors import BuildError, SetupError
from whybreak.folders import remove
from whybreak.model.events import Event, Working
from whybreak.model.npm import MODULES, find, is_nested, own_folder, split_path
from whybreak.model.plan import Plan
from whybreak.runners.runner import Site
from whybreak.sources.npm.manifest import manifest_in, relative
from whybreak.trial.workspace import tree

_NETWORK = ("NODE_EXTRA_CA_CERTS", "HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "NO_PROXY", "no_proxy")


@dataclass(frozen=True)
class Bench:
    """Where to build, and for which Node."""

    client: Client
    site: Site
    node: Interpreter
    notify: Callable[[Event], None]

    @property
    def allowed(self) -> bool:
        return not self.client.config.get("ignore-scripts")

    def rebuild(self, home: Path, holder: Path, package: Path) -> None:
        """Run one package's scripts with `npm rebuild`, which brings node-gyp. `holder` has its `node_modules`."""
        name = manifest_in(package).get("name")
        self.notify(Working(f"Running the install scripts of {name}"))
        npm, readable = self._npm()
        argv = [*npm, "rebuild", "--no-bin-links", "--no-workspaces", f"./{relative(package, holder)}"]
        self.execute(argv, home, holder, f"The install scripts of {name}", readable)

    def execute(
        self,
        argv: Sequence[str],
        home: Path,
        folder: Path,
        step: str,
        readable: Sequence[Path] = (),
        variables: Mapping[str, str] | None = None,
    ) -> None:
        """`home` is all that it may write, and stands for the user's, where npm's credentials are."""
        given = {**QUIET, **(variables or {}), "PATH": str(self.node.bin), "HOME": str(home), "USERPROFILE": str(home)}
        given["npm_config_globalconfig"] = str(home / "no-npmrc")
        if ((prefix := self.node.program.parent.parent) / "include/node/node.h").exists():
            given["npm_config_nodedir"] = str(prefix)  # spares node-gyp a download
        if self.site.trusted and self.site.is_host:
            given |= {name: value for name in _NETWORK if "@" not in (value := os.environ.get(name, "@"))}
        done = self.site.execute(
            argv, variables=given, folder=folder, writable=[home], readable=[*self.node.folders, *readable]
        )
        if done.returncode:
            output = (done.stdout + done.stderr).decode(errors="replace")
            raise BuildError(f"{step} failed with Node {self.node.version}.", output.replace(str(folder), "."))

    def _npm(self) -> tuple[list[str], list[Path]]:
        """npm itself runs on its usual Node, since the trial's may be too old for it. Scripts get the trial's."""
        script = Path(shutil.which("npm") or "npm").resolve()
        if self.site.is_host and script.suffix == ".js":
            with suppress(SetupError):
                usual = interpreter("node", Plan(), self.site, self.notify)
                return [str(usual.program), str(script)], [*usual.folders, script.parent.parent]
        return ["npm" if not self.site.is_host else shutil.which("npm") or "npm"], []


class Scripts:
    """What a package builds is kept by platform, trust, Node and the versions of its direct dependencies."""

    def __init__(self, source: Path) -> None:
        self._policy = {key: value for key, value in manifest_in(source).items() if key == "allowScripts"}
        self._known: dict[tuple[Unpacked, ...], Unpacked | BuildError] = {}

    def built(
        self, bench: Bench, path: str, fetched: Mapping[str, Unpacked], waiting: frozenset[str] = frozenset()
    ) -> Unpacked:
        """The package at a path, after its scripts. `waiting` are those whose own scripts are to follow."""
        if not fetched[path].has_scripts or path in waiting or not bench.allowed:
            return fetched[path]
        inputs = tuple(fetched[other] for other in (path, *_dependencies(path, fetched)))
        if inputs not in self._known:
            facts = ascii(([one.folder.name for one in inputs], self._policy)).encode()
            shelf = bench.client.cache / "built" / bench.site.key / bench.node.key
            entry = shelf / hashlib.sha256(facts).hexdigest()[:32]
            with bench.client.lock:
                try:
                    if inputs not in self._known and not entry.is_dir():
                        self._build(bench, path, fetched, waiting | {path}, entry)
                    self._known.setdefault(inputs, Unpacked(entry))
                except BuildError as error:
                    self._known[inputs] = error
        if isinstance(found := self._known[inputs], BuildError):
            raise found
        return found

    def _build(
        self, bench: Bench, path: str, fetched: Mapping[str, Unpacked], waiting: frozenset[str], entry: Path
    ) -> None:
        """In real copies of all that it depends on, so that no script can reach the cache through a hard link."""
        needed = [path]
        for one in needed:
            holder = split_path(one)[0]
            needed += {*_dependencies(one, fetched), *([holder] if is_nested(holder) else [])}.difference(needed)
        folders = {one: fetched[one].folder for one in needed}
        for one in needed:
            with suppress(BuildError):  # it may be optional; if not, the trial fails on its account
                folders[one] = self.built(bench, one, fetched, waiting).folder
        links = program_links({one: fetched[one].programs for one in needed})
        home, draft = bench.client.new_folder(), bench.client.new_folder()
        try:
            modules = Modules(home, shutil.copy2)
            modules.switch({**folders, **links})
            holder_folder, package = modules.root / own_folder(path), modules.root / path
            (holder_folder / "package.json").write_text(json.dumps(self._policy))
            bench.rebuild(home, holder_folder, package)
            if package.resolve() != package or not package.is_dir():
                raise BuildError(f"The install scripts of {path} moved their own folder.")
            placed = {posixpath.relpath(other, path) for other in (*folders, *links) if other.startswith(f"{path}/")}
            plain = ~(stat.S_ISUID | stat.S_ISGID)
            listing = {name: e._replace(mode=e.mode & plain) for name, e in tree.scan(package, placed).items()}
            tree.copy(package, draft / MODULES, listing)
            publish(draft / MODULES, entry)
        finally:
            remove(home)
            remove(draft)


def _dependencies(path: str, fetched: Mapping[str, Unpacked]) -> list[str]:
    return [found for name in fetched[path].facts.ranges or () if (found := find(fetched, path, name))]
