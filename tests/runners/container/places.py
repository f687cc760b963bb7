"""Single runs in a real container, and what the tests of Docker and Kubernetes share."""

import json
import os
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass

import pytest

from whybreak.folders import scratch_folder
from whybreak.model.options import Options
from whybreak.model.plan import Plan
from whybreak.runners import open_runner
from whybreak.runners.runner import Ended, Job, Venue, Watch

APP = "localhost/app:1"
"""Has /app/serve.sh, which fails if /app/settings.json says `broken`; IN_IMAGE=yes; and a user that is not root."""


def need(service):
    if not os.environ.get(f"WHYBREAK_TEST_{service.upper()}"):
        pytest.skip(f"needs the {service} of .ci/services")


@dataclass
class Result:
    ended: Ended
    output: bytes

    @property
    def text(self):
        return self.output.decode()


@contextmanager
def running(project, *, trusted=True, folder=".", **options):
    """Gives a function that makes one run."""
    with scratch_folder() as scratch:
        venue = Venue(project.path, project.path, folder, scratch, Options(**options), trusted, lambda event: None)
        with open_runner(venue) as runner:

            def run(command, *, seconds=120, stdin=None, collect=(), **plan):
                chunks = []
                argv = ["sh", "-c", command] if isinstance(command, str) else command
                job = Job(argv, Plan(**plan), stdin and (lambda pipe: pipe.write(stdin)), collect)
                return Result(runner.run(job, Watch(chunks.append, lambda: seconds)), b"".join(chunks))

            run.runner = runner
            yield run


def eventually(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.2)
    return found


def wrap(program, folder, monkeypatch, *arguments):
    """Put a wrapper in front of a client. Gives the file in which it keeps each call's arguments and variables."""
    real = subprocess.check_output(["sh", "-c", f"command -v {program}"], text=True).strip()
    folder.mkdir()
    log = folder / "calls"
    (folder / program).write_text(
        f'#!/bin/sh\n{{ echo "$@"; export -p; }} >>{log}\nexec {real} {" ".join(arguments)} "$@"\n'
    )
    (folder / program).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    return log


class Namespace:
    """A namespace of one test's own, seen with all rights."""

    def __init__(self, name):
        self.name, self._environment = name, dict(os.environ)

    def kubectl(self, *arguments, input=None):
        argv = ["kubectl", f"--namespace={self.name}", *arguments]
        return subprocess.check_output(argv, input=input, text=True, env=self._environment)

    def items(self, kinds):
        return json.loads(self.kubectl("get", kinds, "--output=json"))["items"]

    def start_pod(self, image="localhost/busybox:1", name="web"):
        self.kubectl("run", name, f"--image={image}", "--restart=Never", "--", "sleep", "9999")
        self.kubectl("wait", "--for=condition=Ready", "--timeout=120s", f"pod/{name}")
        return name

    def busy_pod(self):
        """The name of a pod in which `sleep 777` runs, once there is one."""

        def find():
            for pod in self.items("pods"):
                argv = ["kubectl", f"--namespace={self.name}", "exec", name := pod["metadata"]["name"], "--", "ps"]
                if b"sleep 777" in subprocess.run(argv, capture_output=True, env=self._environment, check=False).stdout:
                    return name
            return None

        return eventually(find)


def pasted(report):
    """The output of a report's line to reproduce the failure, which must fail."""
    line = report["causes"][0]["reproduce"]
    done = subprocess.run(["bash", "-c", line], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode, line
    return done.stdout + done.stderr
