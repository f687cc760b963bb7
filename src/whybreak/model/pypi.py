"""Python packages."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import ClassVar

from whybreak.model.plan import Need
from whybreak.model.setup import Part


@dataclass(frozen=True)
class PythonPackage:
    version: str
    """Empty if only its URL or its folder is known."""
    url: str | None = None
    """Where it comes from, if not from a registry: a git, archive or folder URL, as pip takes it."""
    local: str | None = None
    """Its folder, as a POSIX path within the project, if it is the project's own code."""
    index: str | None = field(default=None, compare=False)
    """The registry that a lock file names for it, if that is not PyPI."""
    hashes: tuple[str, ...] = field(default=(), compare=False)
    """Of the files that a lock file allows, as `sha256:…`."""
    record: str | None = field(default=None, compare=False)
    """Its `.dist-info` or `.egg-info`, if it was found installed on this machine."""


@dataclass(frozen=True)
class PythonPackages(Part):
    """Exactly the packages of one environment."""

    kind: ClassVar[str] = "pypi"
    packages: Mapping[str, PythonPackage]
    """By normalised name."""
    environment: str | None = None
    """Its virtual environment, as a POSIX path within the project, if it lies there."""


@dataclass(frozen=True)
class Pin:
    """One package, wherever its marker holds. A name may have a pin for each Python or platform."""

    name: str
    package: PythonPackage
    marker: str = ""
    """`extra` in it stands for an extra or a dependency group of the project."""
    extras: tuple[str, ...] = ()
    """The package's own extras that are asked for."""


@dataclass(frozen=True)
class Registries:
    """Where packages are looked for. The URLs may hold credentials."""

    index: str | None = None
    """In place of PyPI."""
    extra_indexes: tuple[str, ...] = ()
    find_links: tuple[str, ...] = ()
    trusted_hosts: tuple[str, ...] = ()
    no_index: bool = False


@dataclass(frozen=True)
class PythonRequirements(Part):
    """What a lock file, a requirements file or `pyproject.toml` asks for, on any Python."""

    kind: ClassVar[str] = "pypi"
    pins: tuple[Pin, ...] = ()
    loose: tuple[str, ...] = ()
    """Requirements that leave the version open."""
    constraints: tuple[str, ...] = ()
    complete: bool = True
    """Whether the format promises that the pins' own dependencies are pinned too."""
    extras: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The project's extras and groups, each with the names that it asks for."""
    registries: Registries = Registries()
    until: datetime | None = None
    """Versions that are left open are the newest of this moment, or else of now."""
    folder: Path | None = None
    """Where its file lies in the working tree."""


@dataclass(frozen=True)
class PythonEnvironment(Need):
    """A virtual environment that holds these packages and no others."""

    builder: ClassVar[str] = "pypi"
    pins: tuple[Pin, ...]
    extras: tuple[str, ...]
    """Those of the project that count, for the markers."""
    registries: Registries
    """Those that the sources name, beside the user's configuration."""
    project: Path = field(repr=False)
    source: Path = field(repr=False)
    """The project's files as trials see them. Where these two lie makes no difference to a trial."""
    folder: str
    """The working folder, as a POSIX path within the project."""
    program: str | None
    """The command's first word."""
    trusted: bool
    """If not, nothing that the command names may run outside the site."""
    replaces: tuple[str, ...] = ()
    """Virtual environments within the project that trials see this one in place of."""
