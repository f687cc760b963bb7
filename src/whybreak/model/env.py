"""What the form of an environment dump says beside its values."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from whybreak.model.setup import Unknown, Variables


@dataclass(frozen=True)
class Omission:
    """The names that a form of dump does not list even when they are set."""

    pattern: str
    reason: str


@dataclass(frozen=True)
class Dump(Variables):
    """`values` are in the order of the dump."""

    by_lines: bool = False
    """Whether only a line end parts its variables, so that one of them may really be a line of the one before."""
    omits: Omission | None = None
    steps: Mapping[str, Mapping[str, str | Unknown | None]] = field(default_factory=dict)
    """For each step of a CI job, by its script, where its variables differ from the dump's. None is unset."""
    failed_step: str | None = None
    dotenv_path: Path | None = None
    """Where it lies, if it is a dotenv file."""
