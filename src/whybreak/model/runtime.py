"""Python and Node themselves."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from whybreak.model.setup import Part


@dataclass(frozen=True)
class Runtimes(Part):
    kind: ClassVar[str] = "runtime"
    versions: Mapping[str, str]
    """By `python` and `node`, or the name of a tool that we only list. Unchecked text: a number or an alias."""
    file: str | None = None
    """The kind of version file that it comes from, such as `.nvmrc`."""
