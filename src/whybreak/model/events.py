"""What a search tells its observer while it runs. All text is already redacted."""

from msgspec import Struct

from whybreak.model.outcome import Outcome, Purpose
from whybreak.model.report import Change


class Notice(Struct, frozen=True):
    """Something that the user should see at once."""

    text: str
    detail: bool = False
    """Whether it is only for `--verbose`."""
    urgent: bool = False
    """Whether even `--quiet` shows it."""


class Working(Struct, frozen=True):
    """A slow step of preparation."""

    text: str
    done: int = 0
    total: int | None = None


class Ran(Struct, frozen=True):
    """A trial has its outcome."""

    purpose: Purpose
    outcome: Outcome
    label: str
    seconds: float
    cached: bool
    output: str
    """The last lines, given only with `verbose`."""
    runs: int
    suspects: int
    seconds_left: float | None


class Provisional(Struct, frozen=True):
    """A cause that is about to be verified."""

    changes: tuple[Change, ...]


Event = Notice | Working | Ran | Provisional
