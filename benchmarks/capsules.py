"""From two capsules to a verified cause in a fresh clone, and what `capture` adds to a run.

"Own time" is the wall time of `whybreak bisect` less the command's runs. Packages are cached, outcomes are not.
"""

import json
import os
import shutil
import statistics
import sys
import time

from benchmarks.case import CASES
from benchmarks.measure import WHYBREAK, WORK, execute, folder, seconds, table, whybreak

SIDES = ("good", "bad")
TOOLS = ["jest@29", "eslint@8", "webpack@5", "mocha@10"]
"""With these, installed as of two dates, a small project has over 500 packages, and many of them differ."""
DATES = {"good": "2024-01-01", "bad": "2024-07-01"}


def run():
    table(
        ["Failure", "Packages", "Varied", "Runs", "Cause", "Wall (s)", "Own time (s)", "Target (s)"],
        [
            [*bisected("time zone", time_zone_capsules, "tz-previous-day"), 5],
            [*bisected("nested npm copy", nested_copy_capsules, "is-promise-nested-exports"), 15],
        ],
    )
    table(
        ["Installed", "Command (s)", "Under capture (s)", "Added (s)", "Target (s)"],
        (overhead(count, fill) for fill in (with_npm_packages, with_python_packages) for count in (1000, 10_000)),
    )


def must(*argv, cwd):
    done = execute(argv, cwd)
    assert not done.returncode, done.stderr


def commit(project):
    (project / ".gitignore").write_text("node_modules\npackage-lock.json\n.venv\n")
    must("git", "init", cwd=project)
    must("git", "add", ".", cwd=project)
    must("git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "commit", "-m", "Start", cwd=project)


def time_zone_capsules(project, case):
    must("npm", "ci", cwd=project)
    for side, zone in zip(SIDES, ("UTC", "America/Los_Angeles"), strict=True):
        capture = [WHYBREAK, "capture", "-o", f"../{side}.json", "--", "node", "--test", "due.test.js"]
        execute(capture, project, env={**os.environ, "TZ": zone})


def nested_copy_capsules(project, case):
    for side, source in zip(SIDES, ("good", "project"), strict=True):
        for name in ("package.json", "package-lock.json"):
            shutil.copy(case / source / name, project)
        shutil.rmtree(project / "node_modules", ignore_errors=True)
        must("npm", "install", "--ignore-scripts", "--no-audit", f"--before={DATES[side]}", *TOOLS, cwd=project)
        must("git", "checkout", "package.json", cwd=project)
        execute([WHYBREAK, "capture", "-o", f"../{side}.json", "--", "node", "steps.js"], project)


def bisected(title, make_capsules, name):
    home, case = WORK / "capsules" / name, CASES / "tuning" / name
    if not (home / "clone").exists():
        shutil.rmtree(home, ignore_errors=True)
        commit(shutil.copytree(case / "project", home / "project"))
        make_capsules(home / "project", case)
        must("git", "clone", "project", "clone", cwd=home)
    times = []
    for _ in range(4):  # the first warms the cache
        start = time.perf_counter()
        report = whybreak("bisect", "../bad.json", "--good", "../good.json", "--no-cache", cwd=home / "clone")
        wall = time.perf_counter() - start
        assert report["status"] == "found", report["message"]
        times.append((wall, wall - sum(trial["seconds"] for trial in report["trials"])))
    found = ", ".join(c.get("path") or c["name"] for cause in report["causes"] for c in cause["changes"])
    packages = len(json.loads((home / "bad.json").read_bytes())["npm_packages"]["packages"])
    medians = map(statistics.median, zip(*times[1:], strict=True))
    return title, packages, len(report["varied"]), report["runs"]["total"], found, *medians


def with_npm_packages(project, count):
    (project / "package.json").write_text("{}")
    for number in range(count):
        place = project / "node_modules" / (f"p{number}" if number % 5 != 4 else f"p{number - 1}/node_modules/p0")
        place.mkdir(parents=True)
        manifest = {"name": place.name, "version": "1.0.0", "description": "words " * 200, "dependencies": {"p0": "1"}}
        (place / "package.json").write_text(json.dumps(manifest))
    return "npm", ["node", "-e", ""]


def with_python_packages(project, count):
    must(sys.executable, "-m", "venv", "--without-pip", ".venv", cwd=project)
    (packages,) = project.glob(".venv/lib/*/site-packages")
    for number in range(count):
        (record := packages / f"p{number}-1.0.dist-info").mkdir()
        (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: p{number}\nVersion: 1.0\n\n{'words ' * 2000}")
    return "Python", [".venv/bin/python", "-c", ""]


def overhead(count, fill):
    with folder() as project:
        kind, command = fill(project, count)
        commit(project)
        bare = seconds(lambda: must(*command, cwd=project))
        captured = seconds(lambda: must(WHYBREAK, "capture", "--", *command, cwd=project))
        capsule = json.loads((project / "capsule.json").read_bytes())
        assert len(capsule.get("python_packages") or capsule["npm_packages"]["packages"]) == count
    return f"{count:,} {kind} packages", bare, captured, captured - bare, 1 if count == 1000 else "none"
