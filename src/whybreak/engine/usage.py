"""Refuse options that cannot work, before anything runs."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from whybreak.errors import InputError
from whybreak.folders import can_be_written, holds_something_else
from whybreak.model.options import Options, StrPath
from whybreak.trial.judge import pattern_of

MOST_WORKERS = 256
_EXCLUSIVE = (("contains", "matches", "junit", "any_failure"), ("docker_image", "kube_image", "kube_pod", "in_place"))
_OPERATORS = ("&&", "||", "|", ";", "<", ">", ">>", "2>&1")
_NEEDS = {
    "docker_run_args": ("docker_image",),
    "kube_namespace": ("kube_image", "kube_pod"),
    "kube_container": ("kube_image", "kube_pod"),
    "kube_context": ("kube_image", "kube_pod"),
}


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-").replace("args", "arg")


def check_options(options: Options) -> None:
    for group in _EXCLUSIVE:
        if len(given := [_flag(name) for name in group if getattr(options, name)]) > 1:
            raise InputError(f"{given[0]} and {given[1]} cannot be used together.")
    for name, others in _NEEDS.items():
        if getattr(options, name) and not any(getattr(options, other) for other in others):
            raise InputError(f"{_flag(name)} needs {' or '.join(map(_flag, others))}.")
    for name in ("repeat", "verify", "max_runs", "max_time", "timeout", "parallel"):
        if (value := getattr(options, name)) is None:
            continue
        if not isinstance(value, int | float):
            raise InputError(f"{name}={value!r} is no number. Times are in seconds.")
        if not value > 0:
            raise InputError(f"{_flag(name)} must be more than 0.")
    if options.parallel > MOST_WORKERS:
        raise InputError(f"--parallel is limited to {MOST_WORKERS}.")
    if (pattern := pattern_of(options)) and pattern.search("") and pattern.search("x"):
        raise InputError("The matcher matches any output at all, so every run would show the bug.")
    for name, value in options.env.items():
        if not name or "=" in name or "\0" in name + value:
            raise InputError(f"--env {name!r} is no variable name.")


def check_outputs(options: Options, inputs: Sequence[Path]) -> None:
    """Each output can be written, and is neither an input nor another output."""
    taken = {path.resolve(): "one of the inputs" for path in inputs}
    for name, given in options.outputs.items():
        if given is None:
            continue
        path = Path(given).resolve()
        same = (
            what
            for other, what in taken.items()
            if other == path or (other.exists() and path.exists() and path.samefile(other))
        )
        if what := next(same, None):
            raise InputError(f"{_flag(name)} {given} is {what}, and would be overwritten. Choose another path.")
        if not can_be_written(path):
            raise InputError(f"{_flag(name)} {given} cannot be written as a file.")
        if name == "report_json" and holds_something_else(path, b'"status"'):
            raise InputError(f"{_flag(name)} {given} exists and is no report. Remove it, or choose another path.")
        taken[path] = f"also {_flag(name)}"


def words_of(command: str | Sequence[StrPath]) -> list[str]:
    if not isinstance(command, str):
        return [os.fspath(word) for word in command]
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise InputError(f"The command cannot be split into words: {error}.") from None
    if operator := next((word for word in words if word in _OPERATORS and word in command.split()), None):
        raise InputError(f'The command has {operator}, but no shell runs it. Give ["sh", "-c", command].')
    return words


def working_folder(options: Options) -> Path:
    try:
        folder = Path(options.cwd or ".").resolve()
    except FileNotFoundError:
        raise InputError("The current folder no longer exists.") from None
    if not folder.is_dir():
        raise InputError(f"--cwd {options.cwd} is no folder.")
    return folder
