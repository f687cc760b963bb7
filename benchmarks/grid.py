"""Blind search, with real processes: n variables differ, and k of them, placed at random, fail together.

whybreak runs with --no-hints. Runs are counted from outside. A peer's search runs are the distinct mixes that it
tried, so its baselines and repeats are free. The bound is log2 C(n, k). Each cell is the mean of 8 placements.
"""

import json
from math import comb, log2
from random import Random
from statistics import geometric_mean, mean

from benchmarks import peers, plot
from benchmarks.measure import WHYBREAK, WORK, execute, folder, table

SIZES = (10, 46, 200, 1000)
MEMBERS = (1, 2, 3, 5)
SEEDS = range(8)
TOOLS = ("whybreak", "EnvBisect", "EnvCause", "picire")


def problem(path, size, members, seed):
    """Write the two setups. Give the cause, and a command that fails when all of it is present."""
    names = [f"V{index:05}" for index in range(size)]
    for side in ("good", "bad"):
        (path / f"{side}.env").write_text("".join(f"{name}={side}\n" for name in names))
    cause = sorted(Random(f"{size}/{members}/{seed}").sample(names, members))
    return cause, ["/bin/sh", "-c", f'test "{"".join(f"${name}" for name in cause)}" != {"bad" * members}']


def ours(path, cause, command, *options):
    """Search runs, all runs and seconds."""
    setups = ["--good", "good.env", "--bad", "bad.env"]
    done = peers.counted([WHYBREAK, "bisect", *setups, "--json", "--no-hints", "--no-cache", *options], command, path)
    report = json.loads(done.output)
    assert [change["name"] for change in report["causes"][0]["changes"]] == cause
    assert done.runs <= report["runs"]["total"] <= done.runs + 8 * bool(options)  # a run may be stopped as it starts
    return report["runs"]["search"], done.runs, done.seconds


def picire(path, cause):
    """It reduces the bad file by lines."""
    test = path / "interesting"
    checks = " && ".join(f'grep -q {name} "$1"' for name in cause)
    test.write_text(f'#!/bin/sh\ncksum <"$1" >>{path}/picire.log\n{checks}\n')
    test.chmod(0o755)
    execute([peers.program("picire"), "-q", "-i", "bad.env", "--test", test, "-o", "reduced"], path).check_returncode()
    return len(set((path / "picire.log").read_text().splitlines())) - 1


def cell(size, members):
    """Mean search runs of each tool, then all runs of the first three, at their default settings."""
    rows = []
    for seed in SEEDS:
        with folder() as path:
            cause, command = problem(path, size, members, seed)
            search, total, _ = ours(path, cause, command)
            once = () if size == 46 else ("--repeats", "1")
            bisect = peers.envbisect("good.env", "bad.env", command, *once, cwd=path)
            reduce = peers.envcause("good.env", "bad.env", command, cwd=path)
            rows.append((search, bisect.search, reduce.search, picire(path, cause), total, bisect.runs, reduce.runs))
    return [float(mean(column)) for column in zip(*rows, strict=True)]


def run():
    cells = {(size, members): cell(size, members) for size in SIZES for members in MEMBERS}
    bounds = {key: log2(comb(*key)) for key in cells}
    table(
        ["Differences / members", "Bound", *TOOLS],
        ([f"{n} / {k}", bounds[n, k], *row[:4]] for (n, k), row in cells.items()),
    )
    usual = [row for (size, _), row in cells.items() if size == 46]
    table(
        ["Geometric mean", "Ratio"],
        [
            ["Our search runs over the bound", geometric_mean(row[0] / bounds[key] for key, row in cells.items())],
            *(
                [f"{TOOLS[i]}'s search runs over ours", geometric_mean(row[i] / row[0] for row in cells.values())]
                for i in (1, 2, 3)
            ),
            *(
                [f"All of {TOOLS[i]}'s runs over ours, 46 differences", geometric_mean(r[4 + i] / r[4] for r in usual)]
                for i in (1, 2)
            ),
        ],
    )
    panels = {
        f"{k} member{'s' * (k > 1)}": {
            **{tool: [cells[n, k][i] for n in SIZES] for i, tool in enumerate(TOOLS)},
            "bound": [bounds[n, k] for n in SIZES],
        }
        for k in MEMBERS
    }
    (WORK / "runs.svg").write_text(plot.svg(SIZES, panels))
    print("The plot is .bench/runs.svg.")
