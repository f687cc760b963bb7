"""What the search is asked to prove, and what it has concluded so far."""

from dataclasses import dataclass, field
from enum import Enum, auto


@dataclass(frozen=True)
class Rigour:
    """How much evidence is wanted."""

    repeat: int = 1
    """The least number of runs of each search trial."""
    baseline: int = 1
    confirm: int = 3
    """Fresh runs of good + cause, and of bad − causes."""
    leave_out: int = 2
    """Fresh runs of the cause less each member."""
    good_tries: int = 3
    bad_tries: int = 7
    """Passes before the bad setup is believed to pass. A bug that fires half the time gets by 0.8% of the time."""
    every_cause: bool = True
    """Whether to run bad − causes, and look for further causes in it."""
    confidence: float = 0.997


class Ending(Enum):
    FOUND = auto()
    GOOD_FAILS = auto()
    NOT_REPRODUCED = auto()
    UNJUDGED = auto()
    """The trials that would settle it cannot be judged."""
    RANDOM = auto()
    """The bug shows as often whatever the setup."""
    TOO_FLAKY = auto()


@dataclass
class Finding:
    """A cause, and the sets whose runs bear it out."""

    members: list[int]
    mask: int
    """The members with all that they require."""
    leave_outs: dict[int, int]
    """For each member, the set that was tried without it."""
    verified: bool = False
    confidence: float | None = None


@dataclass
class Answer:
    """The search's state. It is final once `ending` is set."""

    suspects: int
    findings: list[Finding] = field(default_factory=list)
    rest: int | None = None
    """Bad − causes."""
    acquitted: list[Finding] = field(default_factory=list)
    """Sets that fail as the bug does, but only in mixes: bad − causes holds them, and passes."""
    ending: Ending | None = None
    runs_left: float = 0.0
    doubted: bool = False
    """Whether any run has disagreed with its label or with another run."""
    rates: tuple[float, float] | None = None
    """Of a flaky command: how often the bug showed with a cause, and without any."""
