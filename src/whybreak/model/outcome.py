"""What a run tells the search."""

from enum import StrEnum


class Outcome(StrEnum):
    """How one run of one trial was judged."""

    PASS = "pass"
    BUG = "bug"
    OTHER = "other"
    """It failed, but not as the bad setup does."""
    UNJUDGED = "unjudged"
    """It exited 125, timed out, or could not be built."""


class Purpose(StrEnum):
    """Why a trial is run. Baselines and verification never reuse a run made for another purpose."""

    BASELINE = "baseline"
    SEARCH = "search"
    VERIFICATION = "verification"
    NARROWING = "narrowing"
