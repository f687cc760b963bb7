"""It works here and fails there: find the few differences that matter."""

import importlib

TYPE_CHECKING = False  # importing `typing` for it would slow every start
if TYPE_CHECKING:
    from whybreak.api import bisect, diff
    from whybreak.capsules.api import capture, inspect, replay, shell
    from whybreak.errors import InputError, Interrupted
    from whybreak.model.capsule import Capsule
    from whybreak.model.replay import Replay
    from whybreak.model.report import Cause, Change, Diff, Report
    from whybreak.report.formats import explain
    from whybreak.report.saved import read_report
    from whybreak.runners.call import Environment

__version__ = "0.1.0"
__all__ = [
    "Capsule",
    "Cause",
    "Change",
    "Diff",
    "Environment",
    "InputError",
    "Interrupted",
    "Replay",
    "Report",
    "bisect",
    "capture",
    "diff",
    "explain",
    "inspect",
    "read_report",
    "replay",
    "shell",
]
_HOMES = (  # the quickest to import come first
    "errors",
    "capsules.api",
    "model.report",
    "runners.call",
    "api",
    "report.saved",
    "report.formats",
    "model.capsule",
    "model.replay",
)


def __getattr__(name: str) -> object:
    if name in __all__:
        for module in _HOMES:
            if name in (names := vars(importlib.import_module(f"{__name__}.{module}"))):
                return names[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
