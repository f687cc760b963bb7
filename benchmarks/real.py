"""Real failures, rebuilt from public bug reports. The hints' weights were set without the held-out ones.

whybreak runs each case once with hints and once with --no-hints, and with --no-narrow --verify 1, which save only runs
that come after the search. Every start of the command is counted from outside, and must add up to the runs that it
reports. A peer's search runs are the distinct mixes that it tried, less the two baselines, so its repeats are free.
"Mixes" counts whybreak in that same way, which adds the mixes that only its verification tries. A search of no runs
counts as one in a mean.

The peers read only dotenv files, so they are given the differences that `whybreak diff` lists, in its order:
- Where only variables differ, they get those variables with their real values, and run the real command in a fresh
  copy of the project. A run fails if it exits non-zero with the case's `failure` text in its output.
- Otherwise each difference becomes one variable, `good` or `bad`, and the command is an oracle that fails when all
  members of a labelled cause are `bad`. This favours them: none of their mixes is broken or cannot be installed.
Where a case has two independent causes, whybreak must find both, and a peer only one. ✗ marks a wrong answer, or none:
there EnvBisect finds one cause, cannot verify it, and gives up.
"""

import json
import os
import shlex
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from statistics import geometric_mean
from typing import NamedTuple

from benchmarks import peers
from benchmarks.case import SETS, is_cause, is_member, select
from benchmarks.measure import WHYBREAK, table, whybreak

TOOLS = ("whybreak", "--no-hints", "EnvBisect", "EnvCause")
# Packages are linked, not copied, since no case writes to them.
_FRESH_RUN = """
failure=$1; shift; project=$PWD; copy=$(mktemp -d); trap 'rm -rf "$copy"' EXIT
tar c --exclude=./node_modules . | tar x -C "$copy"; cd "$copy"; ln -s "$project/node_modules" .
output=$("$@" 2>&1) && exit 0
case $output in *"$failure"*) exit 1;; esac
"""


class Result(NamedTuple):
    search: int
    right: bool
    mixes: int = 0

    def __str__(self):
        return f"{self.search}{'' if self.right else ' ✗'}"


def ours(case, project, variables, *options):
    bisect = [WHYBREAK, "bisect", *case.args, "--json", "--no-cache", "--no-narrow", "--verify", "1", *options]
    done = peers.counted(bisect, case.command, project, env=variables)
    report = json.loads(done.output)
    assert done.runs == report["runs"]["total"], (case.name, done.runs, report["runs"])
    right = report["status"] == "found" and case.is_answer([cause["changes"] for cause in report["causes"]])
    mixes = {str(trial["applied"]) for trial in report["trials"] if trial["purpose"] != "baseline"}
    mixes -= {str(trial["applied"]) for trial in report["trials"] if trial["purpose"] == "baseline"}
    return Result(report["runs"]["search"], right, len(mixes))


def changes_of(case, project, variables):
    pairs = zip(case.args[1::4], case.args[3::4], strict=True)
    return [change for pair in pairs for change in whybreak("diff", *pair, cwd=project, env=variables)["changes"]]


def as_variables(case, changes, project, variables):
    """The peers' two setups, their variables to start from, and their command. Paths stay those of this machine."""
    good, bad = (dict(line.split("=", 1) for line in (project / f).read_text().splitlines()) for f in case.args[1::2])
    names = [change["name"] for change in changes]
    names += [name for name, value in good.items() if bad.get(name) == value and not value.startswith("/")]
    sides = [{name: side[name] for name in names if name in side} for side in (good, bad)]
    base = {"LANG": "C.UTF-8", **variables}  # in the C locale, a peer's own Python would set LC_CTYPE for every run
    return sides, base, ["/bin/sh", "-c", _FRESH_RUN, "fresh", case.failure, *case.command]


def as_oracle(case, by_name, variables):
    causes = [[n for n, change in by_name.items() if any(is_member(change, m) for m in cause)] for cause in case.causes]
    assert [len(names) for names in causes] == [len(cause) for cause in case.causes], case.name
    tests = (f'test "{"".join(f"${name}" for name in names)}" != {"bad" * len(names)}' for names in causes)
    sides = [dict.fromkeys(by_name, side) for side in ("good", "bad")]
    return sides, variables, ["/bin/sh", "-c", " && ".join(tests)]


def theirs(case, changes, project, variables):
    if all(change["kind"] == "env" for change in changes):
        by_name = {change["name"]: change for change in changes}
        sides, base, command = as_variables(case, changes, project, variables)
    else:
        by_name = {f"D{index:04}": change for index, change in enumerate(changes)}
        sides, base, command = as_oracle(case, by_name, variables)
    files = [project.with_name(f"peers-{side}.env") for side in ("good", "bad")]
    for file, side in zip(files, sides, strict=True):
        quoted = {name: json.dumps(value) if "'" in value else shlex.quote(value) for name, value in side.items()}
        file.write_text("".join(f"{name}={value}\n" for name, value in quoted.items()))

    def result(done, names):
        return Result(done.search, any(is_cause([by_name[n] for n in names if n in by_name], c) for c in case.causes))

    bisect = peers.envbisect(*files, command, "--repeats", "1", "--quiet", cwd=project, env=base)
    reduce = peers.envcause(*files, command, cwd=project, env=base)
    return result(bisect, bisect.output.split()), result(reduce, reduce.output.replace(":", " ").split())


def measure(case):
    """The number of differences, and each tool's result."""
    with case.project() as (project, variables):
        changes = changes_of(case, project, variables)
        hinted, blind = (ours(case, project, variables, *options) for options in ((), ("--no-hints",)))
        return len(changes), (hinted, blind, *theirs(case, changes, project, variables))


def summary(name, results):
    means = [geometric_mean(max(result.search, 1) for result in column) for column in zip(*results, strict=True)]
    mixes = geometric_mean(max(hinted.mixes, 1) for hinted, *_ in results)
    right = " / ".join(str(sum(result.right for result in column)) for column in zip(*results, strict=True))
    return [name, len(results), right, *means, min(means[2:]) / means[0], mixes, min(means[2:]) / mixes]


def run(wanted=()):
    cases, measured = select(wanted), {}
    peers.program("envbisect")

    def rows(pool):
        for case, future in [(case, pool.submit(measure, case)) for case in cases]:
            if error := future.exception():
                traceback.print_exception(error)
                continue
            differences, results = future.result()
            measured[case] = results
            yield [case.set, case.name, differences, *map(str, results), results[0].mixes]

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        table(["Set", "Case", "Differences", *TOOLS, "Mixes"], rows(pool))
    groups = {name: [results for case, results in measured.items() if case.set == name] for name in SETS}
    table(
        ["Geometric mean", "Cases", "Right", *TOOLS, "Better peer over ours", "Mixes", "Better peer over mixes"],
        (summary(name, results) for name, results in (groups | {"all": [*measured.values()]}).items() if results),
    )
    right = {case for case, (hinted, blind, *_) in measured.items() if hinted.right and blind.right}
    if wrong := [case.name for case in cases if case not in right]:
        sys.exit(f"whybreak's answer is wrong or missing for: {', '.join(wrong)}.")


if __name__ == "__main__":
    run(sys.argv[1:])
