"""What tells one failure from another."""

from msgspec import Struct


class FailedTest(Struct, frozen=True, omit_defaults=True):
    name: str
    error: str = ""
    line: int = 0
    """Where in the test's own file it failed, if that is shown."""


class Signature(Struct, frozen=True, omit_defaults=True):
    """How a run ended, and what it said, with paths, times, addresses and ids normalised.

    The four lists are ever weaker evidence. Two runs are compared on the first that both have.
    """

    status: int | None = None
    """None if it is not known, or the run hung."""
    hung: bool = False
    tests: tuple[FailedTest, ...] = ()
    raised: tuple[str, ...] = ()
    """Exceptions that ended a program."""
    errors: tuple[str, ...] = ()
    """Lines that read like errors."""
    lines: tuple[str, ...] = ()
    """The last lines of output."""
