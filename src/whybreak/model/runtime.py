"""Python and Node themselves."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from whybreak.model.setup import Part


@dataclass(frozen=True)
class Runtimes(Part):
    kind: ClassVar[str] = "runtime"
    versions: Mapping[str, str]
    """By `python` and `node`."""
