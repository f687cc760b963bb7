"""What is known of a setup, but cannot be rebuilt."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from whybreak.model.report import NotVaried
from whybreak.model.setup import Part


@dataclass(frozen=True)
class Facts(Part):
    kind: ClassVar[str] = "fact"
    values: Mapping[tuple[str, str], str]
    """By name, and by the reason why it is not varied."""
    gaps: tuple[NotVaried, ...] = ()
    """What the source lacks, so that nobody knows whether it differs."""
