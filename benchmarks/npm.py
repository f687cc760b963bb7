"""The switch between two trials of a project with 500 npm packages, against `npm install --no-save` of that change.

whybreak's time is all that a trial takes beside its command: the swap, the workspace, and starting `true`.
"""

import json
import os
import shutil
import time
from itertools import cycle

from benchmarks.measure import execute, folder, seconds, table
from whybreak.builders.npm import registry
from whybreak.builders.npm.client import Client
from whybreak.folders import scratch_folder
from whybreak.model.npm import NeedsTree, split_path
from whybreak.model.options import Options
from whybreak.model.plan import Plan
from whybreak.runners.local import LocalRunner
from whybreak.runners.runner import Job, Venue, Watch
from whybreak.sources.npm.installed import npm_packages

MANIFEST = {
    "dependencies": {
        "jest": "^29",
        "eslint": "^8",
        "express": "^4",
        "webpack": "^5",
        "axios": "^1",
        "mocha": "^10",
        "nodemon": "^2",
    }
}
DAYS = ("2023-06-01", "2024-06-01")


def switch_seconds(project, trees, way):
    """The first switch, which links its folders from the cache, and the usual one."""
    os.environ["WHYBREAK_WORKSPACE"] = way
    with scratch_folder() as scratch:
        runner = LocalRunner(Venue(project, project, ".", scratch, Options(), True, lambda event: None))
        plans = cycle(Plan(needs=(NeedsTree(".", project, project, ("",), tree),)) for tree in trees)

        def trial():
            assert runner.run(Job(["true"], next(plans)), Watch(lambda chunk: None, lambda: 60)).status == 0

        trial()
        return seconds(trial, 1), seconds(trial, 9)


def npm_seconds(project, trees, paths):
    """npm can only be told of top-level copies, so its change is a little smaller than ours."""
    sides = cycle(reversed(trees))

    def install():
        tree = next(sides)
        wanted = [str(tree[path]) for path in paths if not split_path(path)[0]]
        options = ["--no-save", "--prefer-offline", "--ignore-scripts", "--no-audit", "--force"]
        done = execute(["npm", "install", *options, *wanted], project)
        assert not done.returncode, done.stderr

    install()
    install()
    return seconds(install, 4)


def run():
    with folder() as project, folder() as other:
        (other / "package.json").write_text(json.dumps(MANIFEST))
        done = execute(["npm", "install", "--ignore-scripts", f"--before={DAYS[0]}"], other)
        assert not done.returncode, done.stderr
        start = time.perf_counter()
        count = len(npm_packages(other, other).packages)
        print(f"Reading {count} installed packages takes {time.perf_counter() - start:.3f} s.\n")
        shutil.copy(other / "package.json", project)
        good, bad = (registry.resolved(Client(project), {"package.json": MANIFEST}, day).packages for day in DAYS)
        changed = [path for path in good if path in bad and good[path] != bad[path]]
        changes = {"one package": ["node_modules/axios"], f"half of {len(changed)} updates": changed[::2]}
        before, rows = os.environ.get("WHYBREAK_WORKSPACE", ""), []
        for name, paths in changes.items():
            trees = [good, {**good, **{path: bad[path] for path in paths}}]
            switch_seconds(project, trees, "overlay")  # warms the cache
            (first, usual), (_, copy) = (switch_seconds(project, trees, way) for way in ("overlay", "copy"))
            theirs = npm_seconds(other, trees, paths)
            rows.append((name, usual, first, copy, theirs, f"{theirs / usual:.0f}x"))
        os.environ["WHYBREAK_WORKSPACE"] = before
        table(["Change", "Switch (s)", "Its first time (s)", "With no overlay (s)", "npm (s)", "npm / switch"], rows)
