"""whybreak's own time and memory, beside EnvCause where it can do the same job. Times are medians.

Time for each trial is the time from one verification run's end to the next, less the time of the bare
command. Memory is the peak of the largest process.
"""

import os
import subprocess
import sys
import time
from functools import partial

import whybreak as api
from benchmarks import peers
from benchmarks.grid import ours, problem
from benchmarks.measure import WHYBREAK, execute, folder, seconds, table, whybreak

SETUPS = ["--good", "good.env", "--bad", "bad.env"]
_PEAK = (
    "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], stdout=s.DEVNULL, check=True);"
    "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
)


def megabytes(argv, cwd):
    return int(execute([sys.executable, "-S", "-c", _PEAK, *argv], cwd).stdout) / 1024


def each_run(path, command, way, more):
    """Milliseconds for one more run."""

    def search(verify):
        options = [f"--verify={verify}", "--no-cache", "--no-hints", *(["--in-place"] * (way == "in-place"))]
        environment = os.environ | ({} if way == "in-place" else {"WHYBREAK_WORKSPACE": way})
        ends = []
        with subprocess.Popen(
            [WHYBREAK, "bisect", *SETUPS, *options, "--progress", "--", *command],
            cwd=path,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        ) as process:
            ends += (time.perf_counter() for line in process.stderr if b"verification" in line)
        return (ends[-1] - ends[0]) / (len(ends) - 1)

    bare = seconds(partial(execute, command, path), 50)
    return 1000 * (search(more) - bare)


def trials():
    with folder() as path:
        _, command = problem(path, 46, 1, 0)
        for way in ("in-place", "overlay", "copy"):
            yield f"Each trial, empty project, {way}", f"{each_run(path, command, way, 60):.1f} ms", ""
        for index in range(30_000):
            file = path / f"pkg{index // 1000}/mod{index // 20}/file{index}.py"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text("pass\n" * 200)
        writing = [*command[:2], f"echo >new; echo >>pkg0/mod0/file0.py; {command[2]}"]
        for way in ("overlay", "copy"):
            yield f"Each trial, 30,000 files, {way}", f"{each_run(path, writing, way, 4):.0f} ms", ""
        took = seconds(lambda: whybreak("bisect", *SETUPS, "--", *writing, cwd=path), 1)
        yield "A whole search, 30,000 files, default settings", f"{took:.1f} s", ""


def searches():
    reduce = [peers.program("envcause"), *SETUPS, "--"]
    for size in (46, 10_000):
        with folder() as path:
            _, command = problem(path, size, 2, 0)
            argvs = [WHYBREAK, "bisect", *SETUPS, "--no-hints", "--no-cache", "--", *command], [*reduce, *command]
            runs = whybreak("bisect", *argvs[0][2:], cwd=path)["runs"]["total"]
            cells = [f"{seconds(partial(execute, a, path), 3):.2f} s, {megabytes(a, path):.0f} MB" for a in argvs]
            yield f"{size:,} differences, 2 members, an instant command ({runs} runs)", *cells
            search = partial(
                api.bisect, path / "good.env", path / "bad.env", command, cwd=path, hints=False, cache=False
            )
            yield "The same through `whybreak.bisect`", f"{seconds(search, 3):.2f} s", ""


def parallel():
    times = []
    for seed in range(5):
        with folder() as path:
            cause, command = problem(path, 46, 2, seed)
            command[2] = f"sleep 1; {command[2]}"
            theirs = peers.envcause("good.env", "bad.env", command, "--parallel", "8", cwd=path).seconds
            times.append((ours(path, cause, command)[2], ours(path, cause, command, "--parallel=8")[2], theirs))
    alone, side_by_side, theirs = (sum(column) / len(times) for column in zip(*times, strict=True))
    yield "46 differences, 2 members, a 1 s command (mean of 5)", f"{alone:.1f} s", ""
    yield "The same with `--parallel 8`", f"{side_by_side:.1f} s", f"{theirs:.1f} s"


def rows():
    starts = ([WHYBREAK, "--version"], [peers.program("envcause"), "--help"])
    yield (
        "Start-up (`--version`; EnvCause's `--help`)",
        *(f"{seconds(partial(execute, a), 21) * 1e3:.0f} ms" for a in starts),
    )
    yield from trials()
    yield from searches()
    yield from parallel()
    with folder() as path:
        problem(path, 1, 1, 0)
        flood = 'yes "a line of output" | head -c 1000000000; echo "it is $V00000"'
        argv = [WHYBREAK, "bisect", *SETUPS, "--verify=1", "--contains=it is bad", "--", "sh", "-c", flood]
        yield "1 GB of output in each run, with `--contains`", f"{megabytes(argv, path):.0f} MB", ""


def run():
    table(["Measure", "whybreak", "EnvCause"], rows())
