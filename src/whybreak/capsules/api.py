"""The Python interface to capsules. Each function imports its own machinery, so that the others start quickly."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

if TYPE_CHECKING:
    from whybreak.capsules.replaying import Replayer
    from whybreak.model.capsule import Capsule
    from whybreak.model.events import Event
    from whybreak.model.options import Keywords, StrPath
    from whybreak.model.replay import Replay


def capture(
    command: str | Sequence[StrPath],
    output: StrPath | None = None,
    *,
    include_env: str | Sequence[str] = (),
    salt: str | None = None,
    cwd: StrPath | None = None,
    timeout: float | None = None,
    echo: tuple[int, int] | None = (1, 2),
) -> Capsule:
    """Run a command as usual, and record its setup and outcome in a form that is fit to post in public.

    Args:
        command: Arguments, or a string with shell-style quoting (no shell runs).
        output: Where to write the capsule.
        include_env: Globs for the variables whose values to record, beside the harmless ones.
        salt: Record every other value as a hash that is keyed by this.
        timeout: Seconds after which the command is stopped, and recorded as hanging.
        echo: The file descriptors that the command's output and errors are copied to.

    Raises:
        InputError: For wrong usage, or a command that cannot start.
    """
    from whybreak.capsules import capturing
    from whybreak.engine.usage import words_of, working_folder
    from whybreak.model.options import Options

    globs = [include_env] if isinstance(include_env, str) else include_env
    path = None if output is None else Path(output)
    return capturing.capture(words_of(command), path, working_folder(Options(cwd=cwd)), globs, salt, timeout, echo)


def inspect(capsule: StrPath) -> Capsule:
    """Read a capsule from a file or an https:// URL, and check every field. Nothing runs.

    Raises:
        InputError: If it cannot be had, is damaged, or comes from a newer whybreak.
    """
    from whybreak.folders import project_root
    from whybreak.sources.capsule.decoding import capsule_in
    from whybreak.sources.document import locate

    return capsule_in(locate(os.fspath(capsule), project_root(Path.cwd())))


def replay(
    capsule: StrPath,
    command: str | Sequence[StrPath] | None = None,
    *,
    patch: StrPath | None = None,
    observer: Callable[[Event], None] | None = None,
    **options: Unpack[Keywords],
) -> Replay:
    """Rebuild a capsule's setup in a sandbox, at its commit, and see whether its failure shows there.

    Args:
        command: In place of the capsule's own.
        patch: A fix, to be tried once the failure has been reproduced.
        options: As for `bisect`. `verify` is the number of runs, 3 by default.

    Raises:
        InputError: For wrong usage, an unreadable capsule or patch, or want of a sandbox. Nothing ran.
    """
    return _replayer(capsule, command, patch, observer, options).replay()


def shell(
    capsule: StrPath,
    *,
    patch: StrPath | None = None,
    observer: Callable[[Event], None] | None = None,
    **options: Unpack[Keywords],
) -> int:
    """Open a shell in a capsule's rebuilt setup, on this process's input and output, and give its exit status."""
    return _replayer(capsule, None, patch, observer, options).shell()


def _replayer(
    capsule: StrPath,
    command: str | Sequence[StrPath] | None,
    patch: StrPath | None,
    observer: Callable[[Event], None] | None,
    options: Keywords,
) -> Replayer:
    from whybreak.api import options_of
    from whybreak.capsules.replaying import Replayer
    from whybreak.engine.request import Request
    from whybreak.engine.usage import words_of

    request = Request(None, capsule, words_of(command) if command else None, options_of(options), observer)
    return Replayer(request, os.fspath(capsule), None if patch is None else Path(patch))
