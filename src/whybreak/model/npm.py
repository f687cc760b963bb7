"""npm packages, and how Node finds one from another."""

import posixpath
import re
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from whybreak.model.plan import Need
from whybreak.model.setup import Part

MODULES = "node_modules"
_WORD = r"[A-Za-z0-9~_][\w.~!*'()-]*"
NAME = re.compile(rf"(?:@{_WORD}/[\w~-][\w.~!*'()-]*|{_WORD})", re.ASCII)
VERSION = re.compile(r"\d+\.\d+\.\d+(?:-[0-9A-Za-z.-]+)?(?:\+[0-9A-Za-z.-]+)?", re.ASCII)
"""A name and a version that match these in full can only mean a release in a registry."""
UNKNOWN_ORIGIN = "unknown"
"""Of a package that is from no registry, where the source does not say from where."""


@dataclass(frozen=True)
class NpmPackage:
    """Two are equal if they are the same code. The fields that are not compared only help to fetch and mix it."""

    name: str
    """In the registry. It differs from the folder's name for an alias."""
    version: str
    link: str | None = None
    """For a workspace, the folder that it links to, relative to the root."""
    origin: str | None = field(default=None, repr=False)
    """The git URL, archive URL or `file:` archive, if it is not from a registry."""
    resolved: str | None = field(default=None, compare=False, repr=False)
    """Its archive in a registry."""
    integrity: str | None = field(default=None, compare=False)
    ranges: Mapping[str, str] | None = field(default=None, compare=False, repr=False)
    """What it asks of its dependencies and peers, by folder name. None if the source does not say."""
    peers: frozenset[str] = field(default=frozenset(), compare=False, repr=False)
    spare: frozenset[str] = field(default=frozenset(), compare=False, repr=False)
    """Those of `ranges` that it can do without."""
    optional: bool = field(default=False, compare=False, repr=False)
    """Whether an install goes on without it."""
    platforms: Mapping[str, tuple[str, ...]] = field(default_factory=dict, compare=False, repr=False)
    """Its `os`, `cpu` and `libc`, where it names any."""

    def __str__(self) -> str:
        return f"{self.name}@{self.version}"

    def runs_on(self, platform: Mapping[str, str]) -> bool:
        """`platform` has Node's words for as many of `os`, `cpu` and `libc` as are known."""
        return all(
            f"!{ours}" not in listed and ({ours, "any"} & {*listed} or all(word[:1] == "!" for word in listed))
            for aspect, listed in self.platforms.items()
            if (ours := platform.get(aspect))
        )


Tree = Mapping[str, NpmPackage]
"""By path below the root, as in `node_modules/a/node_modules/b`."""


@dataclass(frozen=True)
class NpmPackages(Part):
    """Exactly the packages of one project."""

    kind: ClassVar[str] = "npm"
    root: str
    """The folder of its `package.json`, as a POSIX path from the project. The project itself is `.`."""
    packages: Tree
    direct: frozenset[str] | None = None
    """The paths of the packages that the project's own `package.json` files ask for, if the source says."""


@dataclass(frozen=True)
class NpmNeed(Need):
    """The `node_modules` folders of one project."""

    builder: ClassVar[str] = "npm"
    root: str
    source: Path = field(repr=False)
    """The root's files, as trials see them."""
    settings: Path = field(repr=False)
    """The user's own copy of the root, whose `.npmrc` may name registries."""
    own: tuple[str, ...]
    """The project's folders that have a `node_modules` on either side. The root is the empty path."""

    @property
    def grafted(self) -> list[str]:
        """The folders that are replaced, from the root."""
        return [posixpath.join(folder, MODULES) for folder in self.own]


@dataclass(frozen=True)
class NeedsTree(NpmNeed):
    packages: Tree


def split_path(path: str) -> tuple[str, str]:
    """The folder that holds a package's `node_modules` (empty for the root), and the package's name in it."""
    holder, _, name = f"/{path}".rpartition(f"/{MODULES}/")
    return holder[1:], name


def is_nested(path: str) -> bool:
    """Whether a path lies in a `node_modules`, rather than among the project's own folders."""
    return f"/{MODULES}/" in f"/{path}"


def own_folder(path: str) -> str:
    """The project's folder whose `node_modules` a package lies in, however deep."""
    return f"/{path}".partition(f"/{MODULES}/")[0][1:]


def places(folder: str, name: str) -> Iterator[str]:
    """Where code in a folder looks for a package, nearest first."""
    while folder:
        yield f"{folder}/{MODULES}/{name}"
        folder = split_path(folder)[0] if is_nested(folder) else posixpath.dirname(folder)
    yield f"{MODULES}/{name}"


def find(tree: Container[str], folder: str, name: str) -> str | None:
    """The path of the copy that code in a folder gets."""
    return next((path for path in places(folder, name) if path in tree), None)


def is_package_path(path: str) -> bool:
    """Whether a path stays below the root, and is a package's folder in a `node_modules`."""
    while is_nested(path):
        holder, name = split_path(path)
        if not NAME.fullmatch(name) or name == MODULES or path.startswith("/"):
            return False
        if not is_nested(holder):
            return not holder or is_plain_path(holder)
        path = holder
    return False


def is_plain_path(path: str) -> bool:
    """Whether a relative path only goes down, on every platform."""
    steps = path.split("/")
    return path.isprintable() and not {*path} & {*"\\:"} and not {*steps} & {"", ".", "..", ".git", MODULES}
