"""The real peers from PyPI, and a way to count any tool's runs from outside."""

import sys
import tempfile
import time
from functools import cache
from pathlib import Path
from typing import NamedTuple

from benchmarks.measure import WORK, execute

VERSIONS = {"envbisect": "0.1.0", "envcause": "0.4.1", "picire": "21.8"}
_TALLY = 'log=$1; shift; export -p | cksum >>"$log"; exec "$@"'


@cache
def program(name):
    """A peer's command. They are installed on first use."""
    home = WORK / "peers"
    if not (home / "bin" / name).exists():
        execute([sys.executable, "-m", "venv", home]).check_returncode()
        execute([home / "bin/pip", "install", *(f"{n}=={v}" for n, v in VERSIONS.items())]).check_returncode()
    return str(home / "bin" / name)


class Counted(NamedTuple):
    runs: int
    """Every start of the command."""
    search: int
    """The distinct environments that it was started in, less the two baselines. A peer's repeats are free."""
    seconds: float
    status: int
    output: str


def counted(tool, command, cwd=None, **how):
    """Run `tool -- command`, with a shell in front of the command that notes each start."""
    with tempfile.TemporaryDirectory() as name:
        log = Path(name, "runs")
        log.touch()
        start = time.perf_counter()
        done = execute([*tool, "--", "/bin/sh", "-c", _TALLY, "tally", log, *command], cwd, **how)
        seconds, lines = time.perf_counter() - start, log.read_text().splitlines()
    return Counted(len(lines), max(len(set(lines)) - 2, 0), seconds, done.returncode, done.stdout)


def envbisect(good, bad, command, *options, cwd=None, **how):
    return counted([program("envbisect"), "diagnose", "--pass", good, "--fail", bad, *options], command, cwd, **how)


def envcause(good, bad, command, *options, cwd=None, **how):
    return counted([program("envcause"), "--good", good, "--bad", bad, *options], command, cwd, **how)
