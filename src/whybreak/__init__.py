"""It works here and fails there: find the few differences that matter."""

import importlib

TYPE_CHECKING = False  # importing `typing` for it would slow every start
if TYPE_CHECKING:
    from whybreak.api import bisect, diff
    from whybreak.errors import InputError, Interrupted
    from whybreak.model.report import Cause, Change, Diff, Report
    from whybreak.runners.call import Environment

__version__ = "0.1.0"
__all__ = ["Cause", "Change", "Diff", "Environment", "InputError", "Interrupted", "Report", "bisect", "diff"]


def __getattr__(name: str) -> object:
    if name in __all__:
        for module in ("errors", "model.report", "runners.call", "api"):
            if name in (names := vars(importlib.import_module(f"{__name__}.{module}"))):
                return names[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
