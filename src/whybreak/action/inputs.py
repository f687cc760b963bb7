"""Turn the action's inputs into a command line. They come as JSON in a variable, and never meet a shell."""

import re
import shlex
from collections.abc import Mapping
from itertools import zip_longest
from pathlib import Path

from whybreak.errors import InputError

_PASSED_ON = ("contains", "matches", "junit", "config-output", "write-repro", "timeout", "parallel")
_CONTINUATION = re.compile(r"""('[^']*'|"(?:\\.|[^"\\])*"|\\.)|\\\n""")
_OPERATORS = ("&&", "||", "|", ">", ">>", "<", "2>&1")


def arguments_of(inputs: Mapping[str, str], folder: Path, report: Path) -> list[str]:
    """`args` comes last, so that it overrides the defaults. `folder` lasts as long as the job."""
    given = {name: value for name, value in inputs.items() if value.strip()}
    further, command = _words(given, "args"), _words(given, "command")
    if "--" in further:
        raise InputError("The input `args` holds --. Put the command in `command`.")
    if "capture" in given:
        if misplaced := [name for name in ("good", "bad", "format", *_PASSED_ON) if name in given]:
            raise InputError(f"The input `{misplaced[0]}` is for a search, and cannot be used with `capture`.")
        return ["capture", f"--output={given['capture'].strip()}", *further, "--", *command]

    formats = [f"--format={name}" for name in _lines(given, "format")]
    goods, bads = ([f"--{side}={setup}" for setup in _lines(given, side)] for side in ("good", "bad"))
    if len(formats) == 1:
        setups = [*formats, *goods, *bads]
    else:
        setups = [word for pair in zip_longest(goods, bads, formats) for word in pair if word]
    # A YAML block ends with a line end that nobody means.
    options = [f"--{name}=" + given[name].removesuffix("\n") for name in _PASSED_ON if name in given]
    defaults = ["--progress", f"--report-json={report}", f"--cache-file={folder / 'outcomes.jsonl'}"]
    return ["bisect", *setups, *options, *defaults, *further, "--", *command]


def shell_syntax(inputs: Mapping[str, str]) -> str | None:
    """A warning, if `command` seems to count on a shell."""
    if operator := next((word for word in _words(inputs, "command") if word in _OPERATORS), None):
        return f"No shell runs `command`, so {operator} is an ordinary argument. For a shell, write: bash -c '...'"
    return None


def _lines(inputs: Mapping[str, str], name: str) -> list[str]:
    return [line.strip() for line in inputs.get(name, "").splitlines() if line.strip()]


def _words(inputs: Mapping[str, str], name: str) -> list[str]:
    try:
        return shlex.split(_CONTINUATION.sub(r"\1", inputs.get(name, "")))
    except ValueError as error:
        raise InputError(f"The input `{name}` cannot be split into words: {error}.") from None
