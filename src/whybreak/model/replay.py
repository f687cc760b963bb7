"""The result of a replay, as `--json` prints it."""

from typing import Literal

from msgspec import Struct

from whybreak.model.report import Check, Excerpt, NotVaried

Verdict = Literal[
    "reproduced", "different_failure", "not_reproduced", "flaky", "inconclusive", "setup_failed", "reset_failed"
]
PatchVerdict = Literal["cured", "not_cured", "different_failure", "flaky", "inconclusive"]
EXIT_CODES = {
    "reproduced": 0,
    "cured": 0,
    "different_failure": 2,
    "not_reproduced": 2,
    "not_cured": 2,
    "flaky": 4,
    "inconclusive": 4,
    "setup_failed": 5,
    "reset_failed": 5,
}


class Replay(Struct, frozen=True, kw_only=True):
    version: int = 1
    status: Verdict
    """Of the capsule's own setup."""
    patch: PatchVerdict | None = None
    """Given only where a patch was tried, which takes a failure that reproduces."""
    message: str
    command: tuple[str, ...] = ()
    failure: tuple[str, ...] = ()
    """The captured run's failing tests or error lines."""
    checks: tuple[Check, ...] = ()
    excerpts: tuple[Excerpt, ...] = ()
    not_varied: tuple[NotVaried, ...] = ()
    """What could not be rebuilt."""
    notes: tuple[str, ...] = ()
    where: str = ""
    runs: int = 0
    seconds: float = 0.0

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.patch or self.status]
