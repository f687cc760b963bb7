"""Our time for each trial in a container, against the bare client, and the speed-up of Jobs side by side.

Needs the services of `.ci/services`. The command does next to nothing, so all of the time is overhead. "Each trial"
is the time from one run's end to the next one's within a whole search, so it holds all that whybreak does for a run.
"""

import os
import secrets
import statistics
import time
from contextlib import contextmanager
from itertools import pairwise

import whybreak
from benchmarks.measure import execute, folder, seconds, table
from whybreak.model.events import Ran

IMAGE = "localhost/app:1"
GOOD, BAD = ({f"NAME_{number}": side for number in range(46)} for side in ("good", "bad"))
CHECK = '[ "$NAME_31" = good ]'
SLOW = 5
"""Seconds that the command waits, where Jobs run side by side."""


def call(*argv):
    done = execute(argv)
    assert done.returncode == 0, done.stderr


def search(command=CHECK, **options):
    """The report, and the median time between the ends of runs."""
    ends = []
    with folder() as project:
        report = whybreak.bisect(
            GOOD,
            BAD,
            ["sh", "-c", command],
            cwd=project,
            cache=False,
            hints=False,
            observer=lambda event: isinstance(event, Ran) and ends.append(time.perf_counter()),
            **options,
        )
    assert report.status == "found", report.message
    return report, statistics.median(after - before for before, after in pairwise(ends))


def compared(name, bare, rounds=3, **options):
    """In turns, so that a change in the machine's load falls on both."""
    pairs = [(seconds(bare, 9), search(**options)[1]) for _ in range(rounds)]
    theirs, ours = map(statistics.median, zip(*pairs, strict=True))
    return name, theirs, ours, ours / theirs


@contextmanager
def namespace():
    name = f"bench-{secrets.token_hex(4)}"
    call("kubectl", "create", "namespace", name)
    try:
        call("kubectl", f"--namespace={name}", "wait", "--for=create", "serviceaccount/default")
        yield name
    finally:
        call("kubectl", "delete", "namespace", name, "--wait=false")


def kubernetes(name):
    def kubectl(*arguments):
        call("kubectl", f"--namespace={name}", *arguments)

    def bare_job():
        job = f"bare-{secrets.token_hex(4)}"
        kubectl("create", "job", job, f"--image={IMAGE}", "--", "true")
        kubectl("wait", "--for=condition=Complete", "--timeout=120s", f"job/{job}")
        kubectl("logs", f"job/{job}")
        kubectl("delete", "--wait=false", f"job/{job}")

    kubectl("run", "web", f"--image={IMAGE}", "--", "sleep", "9999")
    kubectl("wait", "--for=condition=Ready", "--timeout=120s", "pod/web")
    yield compared("`kubectl exec`", lambda: kubectl("exec", "web", "--", "true"), kube_pod="web", kube_namespace=name)
    yield compared("Job (create, wait, logs, delete)", bare_job, 1, kube_image=IMAGE, kube_namespace=name)


def side_by_side(name):
    alone = None
    for workers in (1, 4, 8):
        report, _ = search(f"sleep {SLOW}; {CHECK}", kube_image=IMAGE, kube_namespace=name, parallel=workers)
        alone = alone or report.seconds
        yield workers, report.runs.total, report.seconds, alone / report.seconds


def run():
    heads = ["Against", "Bare (s)", "Each trial (s)", "Ratio"]
    if os.environ.get("WHYBREAK_TEST_DOCKER"):
        bare = ("docker", "run", "--rm", IMAGE, "true")
        table(heads, [compared("`docker run --rm`", lambda: call(*bare), 11, docker_image=IMAGE)])
    else:
        print("Docker was not measured: start it with .ci/services/docker.sh.\n")
    if os.environ.get("WHYBREAK_TEST_KUBERNETES"):
        with namespace() as name:
            table(heads, kubernetes(name))
            print(f"A search among {len(GOOD)} variables with `--kube-image`, for a command that waits {SLOW} s:\n")
            table(["`--parallel`", "Runs", "Seconds", "Speed-up"], side_by_side(name))
    else:
        print("Kubernetes was not measured: start it with .ci/services/k8s.sh.\n")
