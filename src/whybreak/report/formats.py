"""Render a finished report for someone who did not start its search."""

import os
from collections.abc import Callable

from click import unstyle

from whybreak.errors import InputError
from whybreak.model.report import Report
from whybreak.report import html, markdown, outline, terminal
from whybreak.report.saved import read_report


def _terminal(report: Report) -> str:
    rows = [
        (label, " ".join(part if isinstance(part, str) else part.text for part in cell))
        for label, cell in outline.circumstances(report)
    ]
    return terminal.render(report, rows)


_RENDERERS: dict[str, Callable[[Report], str]] = {
    "terminal": _terminal,
    "markdown": markdown.render,
    "html": html.render,
}


def explain(report: Report | str | os.PathLike[str], format: str = "terminal", *, color: bool = False) -> str:
    """A report, or the file that holds one, as `terminal`, `markdown` or `html` text. Nothing runs.

    Args:
        color: Whether `terminal` text gets ANSI colours.

    Raises:
        InputError: If the format is not known, or the file is no sound report.
    """
    if format not in _RENDERERS:
        raise InputError(f"The format {format!r} is not known. Choose from {', '.join(_RENDERERS)}.")
    text = _RENDERERS[format](report if isinstance(report, Report) else read_report(report))
    return f"{text if color else unstyle(text)}\n"
