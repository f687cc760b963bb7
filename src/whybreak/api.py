"""The Python interface. The command line is a thin layer over it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Unpack

from whybreak.engine.request import Request, Session
from whybreak.engine.setups import Sources
from whybreak.engine.usage import words_of
from whybreak.errors import InputError
from whybreak.model.events import Event
from whybreak.model.options import Keywords, Options, StrPath
from whybreak.model.report import Diff, Report
from whybreak.runners.call import Check


def bisect(
    good: Sources = None,
    bad: Sources = None,
    command: str | Sequence[StrPath] | Check | None = None,
    *,
    observer: Callable[[Event], None] | None = None,
    confirm: Callable[[Sequence[str]], bool] | None = None,
    stdin: int | None = None,
    **options: Unpack[Keywords],
) -> Report:
    """Find the differences between two setups that make a command fail.

    Args:
        good, bad: A path, `REV:path`, capsule or mapping of variables, or lists of them that pair up in
            order. This machine stands for a side that is left out.
        command: Arguments, a string with shell-style quoting (no shell runs), or a callable that takes a
            trial's `Environment`.
        observer: Is told of progress, possibly from other threads.
        confirm: Is shown the remote services that trials will be given, and says whether to go on.
        stdin: A file descriptor whose content every run gets as its input.
        options: Those of the command line, with `_` for `-`, and `hints=False` for `--no-hints`.

    Raises:
        InputError: For wrong usage or unreadable input. Nothing ran.
        Interrupted: On Ctrl-C. Its `report` holds the suspects so far.
    """
    if not isinstance(stdin, int | None):
        raise InputError("stdin takes a file descriptor, as in file.fileno().")
    argv = command if command is None or callable(command) else words_of(command)
    return Session(Request(good, bad, argv, options_of(options), observer, confirm, stdin)).bisect()


def diff(good: Sources = None, bad: Sources = None, **options: Unpack[Keywords]) -> Diff:
    """List the differences between two setups, without running anything."""
    return Session(Request(good, bad, None, options_of(options))).diff()


def options_of(keywords: Keywords) -> Options:
    """A lone string for a list of them is one entry, not a list of letters."""
    lists = {n: [value] for n in ("only", "ignore", "docker_run_args") if isinstance(value := keywords.get(n), str)}
    env = keywords.get("env", {})
    if not (isinstance(env, Mapping) and all(isinstance(word, str) for item in env.items() for word in item)):
        raise InputError("env takes a mapping, and a name or value in it that is no string cannot be set.")
    if name := next((n for n in ("contains", "matches") if not isinstance(keywords.get(n), str | None)), None):
        raise InputError(f"{name} is no string.")
    return Options(**{**keywords, **lists})  # type: ignore[arg-type]
