"""Run one process here to its end, and leave none of its descendants."""

import os
import re
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from whybreak import system
from whybreak.errors import ResetError, SetupError
from whybreak.runners.runner import Watch

GRACE = 0.5
"""Seconds between asking processes to end and ending them."""


def run_process(
    argv: Sequence[str],
    environment: Mapping[str, str],
    folder: Path,
    watch: Watch,
    stdin: Callable[[IO[bytes]], None] | None = None,
    pass_fds: Sequence[int] = (),
    executable: str | None = None,
) -> int | None:
    """Its exit status, or None if the watch stopped it."""
    family = system.Family()
    try:
        with family.tagging():
            process = subprocess.Popen(
                argv,
                executable=executable,
                env={**environment, **family.marker},
                cwd=folder,
                stdin=subprocess.PIPE if stdin else subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,
                pass_fds=pass_fds,
            )
    except (OSError, ValueError) as error:
        raise cannot_start(argv[0], getattr(error, "strerror", None) or str(error), executable) from None
    family.led_by(process.pid)
    watch.start()

    def read(output: IO[bytes]) -> None:
        with output:
            while chunk := os.read(output.fileno(), 1 << 18):
                watch.feed(chunk)

    def write(feed: Callable[[IO[bytes]], None], pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:
            feed(pipe)

    reader, waiter = in_thread(read, process.stdout), in_thread(process.wait)
    if stdin:
        in_thread(write, stdin, process.stdin)
    try:
        while waiter.is_alive() and not watch.must_stop:
            waiter.join(0.02)
        status = process.returncode
        watch.stop()
    finally:
        _end(family)
        process.kill()
        waiter.join()
        reader.join(GRACE * 10)
    return None if status is None else system.shell_status(status)


def cannot_start(program: str, reason: str, found_at: str | None = None) -> SetupError:
    if found_at and reason.startswith("No such file"):
        with suppress(OSError), open(found_at, "rb") as script:
            if (line := script.readline(300)).startswith(b"#!"):
                reason = f"its interpreter {line[2:].rstrip(bytes([10])).decode(errors='replace')!r} does not exist"
    return SetupError(why_unstarted(program, reason))


def why_unstarted(program: str, reason: str) -> str:
    """With advice, if the first word would have suited a shell, or is a script that nothing will look for."""
    advice = ""
    if reason.startswith("No such file") and not os.path.exists(program) and re.search(r"\s|^\w+=", program):
        advice = " No shell runs the command: give its words apart, or use -- sh -c '…'."
    elif reason.startswith("No such file") and not os.path.dirname(program) and os.path.isfile(program):
        advice = f" It is not on PATH: write ./{program}."
    elif reason.startswith(("Permission denied", "Exec format")) and os.path.isfile(program):
        advice = " Make it executable with a #! line, or put its interpreter before it."
    return f"Cannot start {program}: {reason}.{advice}"


def in_thread(target: Callable[..., object], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=target, args=arguments, daemon=True)
    thread.start()
    return thread


def _end(family: system.Family) -> None:
    start = time.monotonic()
    alive = family.send(force=False)
    while alive:
        time.sleep(0.002)
        waited = time.monotonic() - start
        alive = family.send(force=True) if waited > GRACE else bool(family.living())
        if alive and waited > 30:
            raise ResetError(f"Processes of a trial will not end: {family.living()}. End them, and search again.")
