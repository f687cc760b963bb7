"""npm packages."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from whybreak.model.setup import Part


@dataclass(frozen=True)
class NpmPackage:
    name: str
    """In the registry. It differs from the folder's name for an alias."""
    version: str
    link: str | None = None
    """For a workspace, the folder that it links to, relative to the root."""


@dataclass(frozen=True)
class NpmPackages(Part):
    """Exactly the packages of one project."""

    kind: ClassVar[str] = "npm"
    root: str
    """The folder of its `package.json`, as a POSIX path within the project."""
    packages: Mapping[str, NpmPackage]
    """By path below the root, as in `node_modules/a/node_modules/b`."""
