"""Installs by Yarn or pnpm, each in a project of our own that has the user's settings and our lock file."""

import json
import os
import re
import shutil
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import yaml

from whybreak.builders.npm import managers
from whybreak.builders.npm.scripts import Bench
from whybreak.builders.npm.store import Store, Unpacked
from whybreak.errors import BuildError
from whybreak.folders import remove
from whybreak.model.events import Event, Working
from whybreak.model.npm import MODULES, split_path
from whybreak.model.npm_graph import NeedsInstall
from whybreak.sources.npm.installed import names_in
from whybreak.sources.npm.manifest import asked_for, manifest_in, relative, table, words

MOST_KEPT = 8
"""Installs that no trial is using. Each may be hundreds of megabytes."""
CREDENTIALS = (".npmrc", ".yarnrc")
SETTINGS = (*CREDENTIALS, ".yarnrc.yml", ".yarn/plugins", ".yarn/patches")
_UNSTAGED = ("scripts", "engines", "devEngines", "packageManager")
_BERRY_FILES = ("yarn.lock", ".yarn/install-state.gz", ".pnp.cjs", ".pnp.loader.mjs", ".pnp.data.json")


class Installs:
    def __init__(self, store: Store) -> None:
        self._store, self._client = store, store.client
        self._homes: dict[object, Path] = {}
        self._users: Counter[Path] = Counter()
        self._program: Path | None = None

    def files_of(self, need: NeedsInstall, notify: Callable[[Event], None]) -> dict[str, bytes]:
        """The files outside its folders of packages that an install by a later Yarn consists of."""
        with self._client.lock:
            root = self._fetched(need, notify) / need.root
            return {
                **need.files,
                **{name: (root / name).read_bytes() for name in _BERRY_FILES if (root / name).exists()},
            }

    @contextmanager
    def tree(self, need: NeedsInstall, bench: Bench) -> Iterator[Path]:
        """A folder that stands for the root."""
        with self._client.lock:
            home = self._fetched(need, bench.notify)
            if bench.allowed and (scripted := list(_scripted(home / need.root, need))):
                fetched = home
                home = self._kept((fetched, bench.node), lambda copy: self._build(need, bench, fetched, copy, scripted))
            for folder in need.grafted:
                (home / need.root / folder).mkdir(parents=True, exist_ok=True)
            self._users[home] += 1
        try:
            yield home / need.root
        finally:
            with self._client.lock:
                self._users[home] -= 1

    def _kept(self, key: object, make: Callable[[Path], None]) -> Path:
        home = self._homes.pop(key, None)
        if home is None:
            for old in [old for old, folder in self._homes.items() if not self._users[folder]][:-MOST_KEPT]:
                remove(self._homes.pop(old))
            make(home := self._client.new_folder())
        return self._homes.setdefault(key, home)

    def _fetched(self, need: NeedsInstall, notify: Callable[[Event], None]) -> Path:
        def install(home: Path) -> None:
            command = "pnpm" if need.manager == "pnpm" else "yarn"
            notify(Working(f"Installing with {command}"))
            self._program = self._program or managers.program_of(need, self._store)
            _stage(need, root := home / need.root, home)
            arguments, variables = managers.install_command(need, self._client.cache / "yarn-mutex")
            try:
                self._client.run([*managers.launch(self._program), *arguments], root, f"{command} install", variables)
            finally:
                _drop_credentials(root)

        return self._kept(tuple(need.files.items()), install)

    def _build(self, need: NeedsInstall, bench: Bench, fetched: Path, home: Path, scripted: list[str]) -> None:
        """In a copy, since pnpm's files are hard links into the user's store."""
        shutil.copytree(fetched, home, symlinks=True, dirs_exist_ok=True)
        root = home / need.root
        if need.manager == "berry":
            assert self._program
            argv = [*managers.launch(self._program, str(bench.node.program)), "rebuild"]
            bench.execute(argv, home, root, "yarn rebuild", [self._program.parent], managers.BERRY)
            return
        for path in scripted:
            holder = root / split_path(path)[0]
            if not (holder / "package.json").exists():
                (holder / "package.json").write_text("{}")
            try:
                bench.rebuild(home, holder, root / path)
            except BuildError:
                if split_path(path)[1] not in need.optional:
                    raise
                remove(root / path)


def _stage(need: NeedsInstall, root: Path, home: Path) -> None:
    local = []
    for name, data in need.files.items():
        if name.endswith("package.json"):
            manifest = {key: value for key, value in json.loads(data).items() if key not in _UNSTAGED}
            specs = (re.fullmatch(r"(?:file|portal):(.+)", wanted) for wanted in asked_for(manifest).values())
            local += [os.path.join(os.path.dirname(name), spec[1]) for spec in specs if spec]
            data = json.dumps(manifest).encode()
        if not (target := Path(os.path.normpath(root / name))).is_relative_to(home):
            raise BuildError(f"{name} lies outside the project.")
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(data)
    for origin, name in (*((need.settings, name) for name in SETTINGS), *((need.source, name) for name in local)):
        source, target = origin / name, Path(os.path.normpath(root / name))
        if source.exists() and target.is_relative_to(home) and not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            if source.is_dir():
                shutil.copytree(source, target, ignore=shutil.ignore_patterns(MODULES, ".git"))
            else:
                shutil.copyfile(source, target)


def _drop_credentials(root: Path) -> None:
    for name in CREDENTIALS:
        remove(root / name)
    if (file := root / ".yarnrc.yml").exists():
        settings = yaml.safe_load(file.read_bytes()) or {}
        file.write_text(yaml.safe_dump({k: v for k, v in settings.items() if not re.match(r"npm|https?Proxy", k)}))


def _scripted(root: Path, need: NeedsInstall) -> Iterator[str]:
    """The packages whose install scripts the package manager would run, each after those nested in it."""
    inside = [*root.glob(f"{MODULES}/.pnpm/*"), *root.glob(".yarn/unplugged/*")]
    holders = [*(root / folder for folder in need.own), *inside]
    found = []
    for holder in holders:
        for folder in (holder / MODULES / name for name in names_in(holder / MODULES)):
            if not folder.is_symlink():
                holders.append(folder)
                found += [relative(folder, root)] * Unpacked(folder).has_scripts
    allowed = _allowed_by_pnpm(root) if need.manager == "pnpm" else None
    return (path for path in reversed(found) if allowed is None or split_path(path)[1] in allowed)


def _allowed_by_pnpm(root: Path) -> set[str] | None:
    """From version 10, only the packages that the project lists may run scripts. None stands for all."""
    settings = table(manifest_in(root), "pnpm")
    state = (root / MODULES / ".modules.yaml").read_text() if (root / MODULES / ".modules.yaml").exists() else ""
    unlisted = re.search(r"pnpm@[89]\.", state) and "onlyBuiltDependencies" not in settings
    if unlisted or settings.get("dangerouslyAllowAllBuilds"):
        return None
    listed = [
        *words(settings.get("onlyBuiltDependencies")),
        *(n for n, may in table(settings, "allowBuilds").items() if may is True),
    ]
    return {re.sub(r"(?<=.)@.*", "", name) for name in listed}
