"""The ways in which whybreak itself can fail. Each message says what happened, where, and what to do."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from whybreak.model.report import Report


class WhybreakError(Exception):
    """The base of our errors."""


class InputError(WhybreakError):
    """Wrong usage or unreadable input. Nothing ran."""


class SetupError(WhybreakError):
    """The command cannot start, or no trial can be built. The search ends."""

    def __init__(self, message: str, output: str = "") -> None:
        super().__init__(message)
        self.output = output


class BuildError(SetupError):
    """This one trial cannot be built. The search goes round it, unless it is a baseline."""


class ResetError(WhybreakError):
    """What a trial did cannot be undone."""


class Interrupted(KeyboardInterrupt):
    """A signal ended the work. After a search, `report` holds the suspects so far."""

    def __init__(self, signal: int, report: "Report | None" = None) -> None:
        super().__init__()
        self.signal, self.report = signal, report
