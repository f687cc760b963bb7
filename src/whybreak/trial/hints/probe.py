"""Watch a baseline run: which variables Python and Node read, and which modules they load.

Each runtime is made to load a small script of ours at its start, which appends lines to a log in the run's
temporary folder. It needs no root and no compiler, and any fault in it is silent.
"""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from whybreak.model.plan import TEMPORARY
from whybreak.runners.runner import Job

SCRIPTS = Path(__file__).parent / "scripts"
LOG = f"{TEMPORARY}/.whybreak-probe"


@dataclass
class Probed:
    readers: dict[str, set[str]] = field(default_factory=dict)
    """For each variable that was read, the places in the code that read it."""
    files: set[str] = field(default_factory=set)
    """Of the modules that were loaded."""
    runtimes: set[str] = field(default_factory=set)
    in_bulk: set[str] = field(default_factory=set)
    """The runtimes that copied the whole environment, after which reads cannot be seen."""


def observing(job: Job, inherited: Mapping[str, str]) -> Job:
    def current(name: str) -> str | None:
        return job.plan.variables.get(name, inherited.get(name))

    python, node = current("PYTHONPATH"), current("NODE_OPTIONS")
    variables = {
        "WHYBREAK_PROBE": LOG,
        "PYTHONPATH": str(SCRIPTS) + ("" if python is None else os.pathsep + python),
        "NODE_OPTIONS": f'--require "{(SCRIPTS / "probe.cjs").as_posix()}"' + ("" if node is None else f" {node}"),
    }
    return replace(job, plan=job.plan.adding(variables=variables), collect=[*job.collect, LOG])


def read_log(log: bytes) -> Probed:
    probed = Probed()
    kinds = {"file": probed.files, "runtime": probed.runtimes, "bulk": probed.in_bulk}
    for line in log.decode("utf-8", "surrogateescape").splitlines():
        kind, _, name = line.partition(" ")
        if kind == "env":
            name, _, place = name.partition("=")
            probed.readers.setdefault(name, set()).add(place)
        kinds.get(kind, set()).add(name)
    return probed
