"""What Yarn and pnpm lock: which release meets which request, but not the folders that they go in."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from whybreak.model.npm import NpmNeed, NpmPackage
from whybreak.model.setup import Part

Manager = Literal["yarn", "berry", "pnpm"]
"""`yarn` is version 1, and `berry` any later one."""


@dataclass(frozen=True)
class Edge:
    slot: str
    """What the lock file answers: for Yarn a name and range, whoever asks; for pnpm, one package's dependency."""
    target: str
    wanted: str | None = None
    """The range, if the lock file has it."""
    section: str = "dependencies"


@dataclass(frozen=True)
class Node:
    package: NpmPackage
    edges: Mapping[str, Edge]
    """By the name that it is asked for by."""
    keys: tuple[str, ...] = ()
    """What the lock file lists it under."""
    entry: Mapping[str, Any] = field(default_factory=dict)
    """As the lock file has it."""


@dataclass(frozen=True)
class Graph(Part):
    kind: ClassVar[str] = "npm"
    root: str
    manager: Manager
    nodes: Mapping[str, Node]
    """A release has the same id on both sides."""
    own: Mapping[str, Mapping[str, Edge]]
    """What each of the project's folders asks for. The root is the empty path."""
    manifests: Mapping[str, Mapping[str, Any]]
    """Their `package.json` files."""
    lock: Mapping[str, Any]
    """The whole lock file."""
    files: Mapping[str, bytes] = field(default_factory=dict)
    """Settings and patches that belong to this side, by path from the root."""

    @property
    def dialect(self) -> tuple[str, object]:
        """Entries can be mixed only within one."""
        return self.manager, self.lock.get("lockfileVersion")


@dataclass(frozen=True)
class NeedsInstall(NpmNeed):
    """Whatever the project's own package manager makes of a lock file that we wrote."""

    manager: Manager
    usual: str
    """The major version of the manager that goes with the lock file, unless the project names a release."""
    files: Mapping[str, bytes]
    """The lock file, manifests and settings, by path from the root."""
    exact: bool
    """Whether the lock file answers every request."""
    optional: tuple[str, ...]
    """The names of the packages that an install goes on without."""

    @property
    def grafted(self) -> list[str]:
        return super().grafted + [".yarn/cache", ".yarn/unplugged"] * (self.manager == "berry")
