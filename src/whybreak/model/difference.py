"""One thing that differs between two setups."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from whybreak.model.report import Change


@dataclass(frozen=True)
class Difference:
    """The search sees only its position, its weight and what it requires."""

    key: str
    """Unique among all differences, and the same from one search to the next: `kind:name`, with a path if need be."""
    change: Change
    """How it is reported."""
    requires: tuple[str, ...] = ()
    """Keys of the differences that must be applied along with it.

    Differences that require each other move as one, and the first of them in the factor's list is named.
    """
    required_by: tuple[str, ...] = ()
    """Keys of other factors' differences that cannot be applied without it."""
    terms: tuple[str, ...] = ()
    """Further words by which output or source may point to it, such as a package's import names."""
    users: tuple[str, ...] = ()
    """For a package, the names and import names of those that depend on it. They need not differ themselves."""
    prior: float = 1.0
    """How much likelier than the usual difference it is to matter, before any run."""
    payload: object = field(default=None, compare=False)
    """The factor's own data."""


@dataclass(frozen=True)
class Pieces:
    """The independent pieces of a difference: entries of a path, flags, items, hunks."""

    labels: Sequence[str]
    apply: Callable[[Sequence[int]], Difference]
    """The difference with only these pieces changed."""


@dataclass(frozen=True)
class Releases:
    """The releases that lead from a difference's good version to its bad one."""

    versions: Sequence[str]
    """Starts with the good version and ends with the bad one, so a downgrade runs backwards."""
    apply: Callable[[str], Difference]
    """The difference with this version in place of the bad one."""
    pin: Callable[[str], str]
    """The line that holds it at a version."""
    held: Callable[[Difference], Difference | None] = lambda difference: None
    """Another difference, made to stay as bad has it, where an earlier release would leave it behind."""
