"""The result of a search, as `--json` prints it."""

from typing import Literal

from msgspec import Struct, field

from whybreak.model.outcome import Outcome, Purpose

VERSION = 1

Status = Literal[
    "found",
    "good_fails",
    "not_reproduced",
    "no_differences",
    "no_candidates",
    "inconclusive",
    "setup_failed",
    "reset_failed",
    "error",
]
EXIT_CODES: dict[Status, int] = {
    "found": 0,
    "good_fails": 2,
    "not_reproduced": 2,
    "no_differences": 3,
    "no_candidates": 3,
    "inconclusive": 4,
    "setup_failed": 5,
    "reset_failed": 5,
    "error": 5,
}


class Change(Struct, frozen=True, omit_defaults=True):
    """A difference. `good` or `bad` is None where that side lacks it."""

    kind: str
    name: str
    good: str | None
    bad: str | None
    file: str | None = None
    path: str | None = None
    narrowed: tuple[str, ...] | None = None
    first_bad: str | None = None
    last_good: str | None = None
    pin: str | None = None
    moved_with: tuple[str, ...] | None = None
    note: str | None = None


class NotVaried(Struct, frozen=True):
    name: str
    reason: str


class Check(Struct, frozen=True):
    """One row of the verification: fresh runs of one trial, counted by outcome."""

    label: str
    bug: int = 0
    passed: int = 0
    other: int = 0
    unjudged: int = 0


class Cause(Struct, frozen=True):
    verified: bool
    changes: tuple[Change, ...]
    failures: tuple[str, ...] = ()
    """The failing tests or error lines that it explains."""
    checks: tuple[Check, ...] = ()
    confidence: float | None = None
    """Given only for a flaky command."""
    reproduce: str | None = None
    """A shell line, where variables are all that it takes."""
    positions: tuple[int, ...] = ()
    """Where its changes stand in `Report.varied`, whose names need not be unique."""


class OtherFailure(Struct, frozen=True):
    """The smallest set found that fails, but not as the bad setup does."""

    changes: tuple[Change, ...]
    failures: tuple[str, ...] = ()


class Excerpt(Struct, frozen=True):
    """The end of a run's output, or of a failed step's."""

    label: str
    status: int | None
    output: str


class Runs(Struct, frozen=True):
    """Every start of the user's command."""

    baseline: int = 0
    search: int = 0
    verification: int = 0
    narrowing: int = 0
    total: int = 0


class TrialRecord(Struct, frozen=True):
    purpose: Purpose
    applied: tuple[tuple[int, int], ...]
    """Half-open ranges of positions in `Report.varied`."""
    outcome: Outcome
    seconds: float = 0.0
    cached: bool = False


class Flakiness(Struct, frozen=True):
    """The share of runs that showed the bug."""

    with_cause: float
    without_cause: float


class Report(Struct, frozen=True, kw_only=True):
    version: int = VERSION
    status: Status
    message: str = ""
    """Why there is no cause, and what to do next."""
    command: tuple[str, ...] = ()
    differences: int = 0
    causes: tuple[Cause, ...] = ()
    rest: Check | None = None
    """The verification of bad − causes."""
    suspects: tuple[Change, ...] = ()
    """What an unfinished search had not ruled out."""
    not_varied: tuple[NotVaried, ...] = ()
    other_failures: tuple[OtherFailure, ...] = ()
    matcher: str = "signature"
    failure: tuple[str, ...] = ()
    """The bad setup's failing tests or error lines."""
    flakiness: Flakiness | None = None
    excerpts: tuple[Excerpt, ...] = ()
    notes: tuple[str, ...] = ()
    where: str = ""
    runs: Runs = field(default_factory=Runs)
    cache_hits: int = 0
    seconds: float = 0.0
    repro_path: str | None = None
    interrupted_by: int | None = None
    """The number of the signal that ended the search."""
    varied: tuple[str, ...] = ()
    """The names of the differences that were searched."""
    trials: tuple[TrialRecord, ...] = ()

    @property
    def exit_code(self) -> int:
        return 128 + self.interrupted_by if self.interrupted_by else EXIT_CODES[self.status]


class Diff(Struct, frozen=True, kw_only=True):
    """What `whybreak diff` prints."""

    version: int = VERSION
    changes: tuple[Change, ...] = ()
    not_varied: tuple[NotVaried, ...] = ()
    notes: tuple[str, ...] = ()
