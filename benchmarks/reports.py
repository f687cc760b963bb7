"""Start-up, `explain` on reports of growing size, and what the GitHub Action adds to a search.

Times are medians of whole processes. The large reports are generated, with trials whose differences are scattered.
"""

import json
import os
import random
import shlex
import shutil
import sys
from pathlib import Path

from benchmarks import peers
from benchmarks.measure import WHYBREAK, execute, folder, seconds, table

ROOT = Path(__file__).resolve().parent.parent
FORMATS = ("terminal", "markdown", "html")
SEARCH = ["--good", "good.env", "--bad", "bad.env", "--no-cache"]
COMMAND = [sys.executable, "app.py"]


def milliseconds(argv, cwd=None, times=9, **how):
    def action():
        done = execute(argv, cwd, **how)
        assert done.returncode == 0, done.stdout + done.stderr

    return 1000 * seconds(action, times)


def enlarged(report, differences, trials):
    chance = random.Random(0)

    def trial():
        edges = sorted(chance.sample(range(differences), 200))
        applied = list(zip(edges[::2], edges[1::2], strict=True))
        return {"purpose": "search", "applied": applied, "outcome": chance.choice(["pass", "bug"])}

    varied = [f"SETTING_{number}" for number in range(differences)]
    return report | {"differences": differences, "varied": varied, "trials": [trial() for _ in range(trials)]}


def start_up():
    commands = {
        "`whybreak --version`": [WHYBREAK, "--version"],
        "`whybreak --help`": [WHYBREAK, "--help"],
        "`envcause --help`": [peers.program("envcause"), "--help"],
    }
    tab = os.environ | {"_WHYBREAK_COMPLETE": "bash_complete", "COMP_WORDS": "whybreak bisect --", "COMP_CWORD": "2"}
    rows = [(name, milliseconds(argv, times=21)) for name, argv in commands.items()]
    table(["Command", "ms"], [*rows, ("Tab after `whybreak bisect --`", milliseconds([WHYBREAK], env=tab))])


def explain(project):
    envcause = peers.program("envcause")
    execute([envcause, *SEARCH, "--report-json", "peer.json", "--", *COMMAND], project)
    execute([WHYBREAK, *SEARCH, "--report-json", "report.json", "--", *COMMAND], project)
    path = project / "report.json"
    demo = json.loads(path.read_bytes())

    def row(report):
        path.write_text(json.dumps(report))
        times = [milliseconds([WHYBREAK, "explain", path, "--format", f, "-o", f], project, 5) for f in FORMATS]
        label = f"{report['differences']:,} differences, {len(report['trials']):,} trials"
        return label, path.stat().st_size / 1000, *times, (project / "html").stat().st_size / 1000

    peer = [milliseconds([envcause, "explain", "peer.json", "--format", f], project) for f in FORMATS[:2]]
    table(
        ["Report", "JSON, kB", *(f"{format}, ms" for format in FORMATS), "Page, kB"],
        [
            ("EnvCause, on the demo", (project / "peer.json").stat().st_size / 1000, *peer, "", ""),
            row(demo),
            *(row(enlarged(demo, size, size // 10)) for size in (1000, 10_000, 100_000)),
        ],
    )


def action(project, temporary):
    outputs = temporary / "outputs"
    job = os.environ | {"RUNNER_TEMP": temporary, "GITHUB_OUTPUT": outputs, "GITHUB_STEP_SUMMARY": os.devnull}
    install = [sys.executable, "-I", ROOT / "src/whybreak/action/install.py"]
    first, later = milliseconds(install, times=1, env=job), milliseconds(install, env=job)
    python = outputs.read_text().splitlines()[0].removeprefix("python=")
    inputs = {"good": "good.env", "bad": "bad.env", "command": shlex.join(COMMAND), "args": "--no-cache"}
    job |= {"WHYBREAK_PYTHON": python, "WHYBREAK_INPUTS": json.dumps(inputs)}
    table(
        ["Action", "ms"],
        [
            ("Install, first use in a job", first),
            ("Install, later uses", later),
            ("The demo's search as a step", milliseconds([python, "-I", "-m", "whybreak.action"], project, env=job)),
            ("The same on the command line", milliseconds([WHYBREAK, *SEARCH, "--", *COMMAND], project)),
        ],
    )


def run():
    start_up()
    with folder() as root, folder() as temporary:
        project = shutil.copytree(ROOT / "src/whybreak/demo", root / "demo")
        explain(project)
        action(project, temporary)
