"""Run a command as the user would, while keeping its output."""

import os
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from whybreak import system
from whybreak.errors import InputError
from whybreak.runners.process import why_unstarted
from whybreak.trial.output import Output

GRACE = 1.0
LINGER = 0.25
"""Seconds of silence after the command's end, before a pipe that a daemon holds open is given up."""


@dataclass(frozen=True)
class Ran:
    status: int | None
    """None if it was stopped, by the timeout or by Ctrl-C."""
    seconds: float
    output: str


def run_as_usual(
    command: Sequence[str],
    folder: Path,
    environment: Mapping[str, str],
    echo: tuple[int, int] | None,
    timeout: float | None,
) -> Ran:
    """It keeps our input and our terminal. Its output and errors are copied to the two descriptors in `echo`."""
    # Through one pipe the two streams keep their order, as they do in trials.
    apart = echo is not None and not os.path.sameopenfile(*echo)
    try:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE if apart else subprocess.STDOUT,
        )
    except (OSError, ValueError) as error:
        raise InputError(why_unstarted(command[0], getattr(error, "strerror", None) or str(error))) from None
    began, output, lock = time.monotonic(), Output(), threading.Lock()

    def copy(pipe: IO[bytes], descriptor: int | None) -> None:
        with pipe:
            while chunk := os.read(pipe.fileno(), 2**16):
                with lock:
                    output.feed(chunk)
                    with suppress(OSError):  # our reader has left, which must not change the run
                        while descriptor is not None and chunk:
                            chunk = chunk[os.write(descriptor, chunk) :]

    pipes = zip((process.stdout, process.stderr), echo or (None, None), strict=True)
    copiers = [threading.Thread(target=copy, args=pair, daemon=True) for pair in pipes if pair[0]]
    for copier in copiers:
        copier.start()
    try:
        status = system.shell_status(process.wait(timeout))
    except (subprocess.TimeoutExpired, KeyboardInterrupt):
        status = None
    seconds = time.monotonic() - began
    if status is None:
        _end(process)
    for copier in copiers:
        for _ in range(2):  # a slow reader of ours may hold back what the pipe still has
            with lock:
                pass
            copier.join(LINGER)
    with lock:
        return Ran(status, seconds, output.text())


def _end(process: "subprocess.Popen[bytes]") -> None:
    """Ctrl-C has reached the command too, and it may need a moment to tidy up."""
    import psutil

    with suppress(psutil.Error):
        family = [leader := psutil.Process(process.pid), *leader.children(recursive=True)]
        for ask in (psutil.Process.terminate, psutil.Process.kill):
            for member in psutil.wait_procs(family, GRACE)[1]:
                with suppress(psutil.Error):
                    ask(member)
    process.wait()
