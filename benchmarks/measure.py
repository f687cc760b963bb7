"""What all topics share: a place to work, a clock, and tables."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

WORK = Path(__file__).resolve().parent.parent / ".bench"
"""Kept between runs: the peers, and a warm cache."""
WHYBREAK = str(Path(sys.executable).with_name("whybreak"))
os.environ["UV_PYTHON_DOWNLOADS"] = "never"
os.environ["WHYBREAK_CACHE"] = str(WORK / "cache")


@contextmanager
def folder():
    """An empty project, outside any git repository."""
    with tempfile.TemporaryDirectory(prefix="bench-") as name:
        yield Path(name).resolve()


def execute(argv, cwd=None, **how):
    return subprocess.run(
        list(map(str, argv)), cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False, **how
    )


def whybreak(command, *arguments, cwd=None, **how):
    """A command's JSON result."""
    done = execute([WHYBREAK, command, "--json", *arguments], cwd, **how)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


def seconds(action, times=5):
    """The median wall time of a function."""

    def once():
        start = time.perf_counter()
        action()
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(times))


def table(heads, rows):
    def cell(value):
        return (f"{value:.3g}" if value < 100 else f"{value:,.0f}") if isinstance(value, float) else str(value)

    print("| " + " | ".join(heads) + " |\n|" + "---|" * len(heads))
    for row in rows:
        print("| " + " | ".join(map(cell, row)) + " |", flush=True)
    print()
