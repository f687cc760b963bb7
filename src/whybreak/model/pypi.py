"""Python packages."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from whybreak.model.setup import Part


@dataclass(frozen=True)
class PythonPackage:
    version: str
    url: str | None = None
    """Where it comes from, if not from a registry: a git or archive URL, as pip takes it."""
    local: str | None = None
    """Its folder, as a POSIX path within the project, if it is the project's own code."""


@dataclass(frozen=True)
class PythonPackages(Part):
    """Exactly the packages of one environment."""

    kind: ClassVar[str] = "pypi"
    packages: Mapping[str, PythonPackage]
    """By normalised name."""
