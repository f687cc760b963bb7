"""Uncommitted edits."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from whybreak.model.capsule import Edit
from whybreak.model.setup import Part


@dataclass(frozen=True)
class Edits(Part):
    """How a working tree differs from its commit."""

    kind: ClassVar[str] = "file"
    files: Mapping[str, Edit]
    """By POSIX path within the project."""
