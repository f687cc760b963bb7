"""Reports as JSON: write them, and read them back."""

import json
import os
import re
from typing import IO

import msgspec

from whybreak.errors import InputError
from whybreak.model.report import VERSION, Report

FIXED_KEYS = ("version", "status", "command", "differences", "causes", "not_varied", "other_failures", "runs")
"""Every report has these. Any other may be missing, and keys that we do not know are passed over."""
MOST_BYTES = 256 * 2**20


def to_json(result: msgspec.Struct) -> bytes:
    """Indented, with every character that a terminal would act on escaped."""
    text = msgspec.json.format(msgspec.json.encode(result), indent=2).decode()
    text = re.sub(r"\[\n +(\d+),\n +(\d+)\n +\]", r"[\1, \2]", text) if '"applied"' in text else text
    return re.sub("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]", lambda m: f"\\u{ord(m[0]):04x}", text).encode() + b"\n"


def read_report(path: str | os.PathLike[str]) -> Report:
    """Load what `--report-json` or `--json` wrote.

    Raises:
        InputError: If the file cannot be read, is damaged, or comes from a newer whybreak.
    """
    try:
        with open(path, "rb") as file:
            return read_stream(file, os.fspath(path))
    except OSError as error:
        raise InputError(f"{os.fspath(path)} cannot be read: {error.strerror}.") from None


def read_stream(stream: IO[bytes], label: str) -> Report:
    fields = _parse(stream.read(MOST_BYTES + 1), label)
    if not isinstance(fields, dict) or not {"causes", "runs"} & fields.keys():
        raise InputError(
            f"{label} is no whybreak report. `whybreak bisect --report-json FILE` writes one; "
            "for a capsule, use `whybreak inspect`."
        )
    version = fields.get("version")
    if isinstance(version, int) and version > VERSION:
        raise InputError(f"{label} is a version {version} report, and this whybreak reads {VERSION}. Upgrade it.")
    if missing := [key for key in FIXED_KEYS if key not in fields]:
        raise _damaged(label, f"it lacks {', '.join(missing)}")
    try:
        # Encoding again refuses what only Python's parser lets through: NaN, and half a surrogate pair.
        report = msgspec.json.decode(msgspec.json.encode(fields), type=Report)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise _damaged(label, str(error)) from None
    if contradiction := _contradiction(report):
        raise _damaged(label, contradiction)
    return report


def _parse(data: bytes, label: str) -> object:
    if len(data) > MOST_BYTES:
        raise InputError(f"{label} is over {MOST_BYTES >> 20} MB, too large for a report.")
    if not data.strip():
        raise InputError(f"{label} is empty. `whybreak bisect --report-json FILE` writes a report.")
    try:
        return json.loads(data)
    except json.JSONDecodeError as error:
        cut_short = error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated")
        problem = "it ends too early" if cut_short else f"it is not valid JSON ({error.msg})"
        raise _damaged(f"{label}, line {error.lineno},", problem) from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise _damaged(f"{label}, line {line},", f"it is not {error.encoding.upper()} text") from None
    except (ValueError, RecursionError):
        raise _damaged(label, "it is nested too deeply, or holds an endless number") from None


def _contradiction(report: Report) -> str | None:
    """What types cannot rule out, and a renderer would pass on as fact."""
    size = len(report.varied)
    if report.version != VERSION:
        return f"there is no version {report.version}"
    if (report.status == "found" and not report.causes) or not all(cause.changes for cause in report.causes):
        return "it claims a cause, but names none"
    if not all(0 <= position < size for cause in report.causes for position in cause.positions):
        return "a cause's positions lie outside `varied`"
    for number, trial in enumerate(report.trials, 1):
        if not all(0 <= start <= end <= size for start, end in trial.applied):
            return f"trial {number} applies differences that `varied` does not have"
    return None


def _damaged(place: str, problem: str) -> InputError:
    return InputError(f"{place} is damaged: {problem}. Get a fresh copy, or run the search again.")
