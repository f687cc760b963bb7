"""A user's project, and the real command line run in it."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
import time

import pytest

WHYBREAK = [sys.executable, "-m", "whybreak"]


def needs(*programs):
    """A mark that skips a test where one of these programs is missing."""
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {' and '.join(missing)}")


class Project:
    def __init__(self, path):
        self.path = path
        path.mkdir(parents=True, exist_ok=True)

    def write(self, name, content):
        """Text is dedented; bytes are written as they are."""
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n").encode())
        return path

    def script(self, source, name="app.py"):
        """The command that runs some Python. It has `os`, `sys`, `time` and `env` (os.environ.get) to hand."""
        self.write(name, "import os, sys, time\nenv = os.environ.get\n" + textwrap.dedent(source))
        return [sys.executable, "-S", name]

    def setups(self, good=(), bad=(), noise=12):
        """Write two dotenv files that also differ in harmless ways, and give the options that name them."""
        for side, values in (("good", good), ("bad", bad)):
            every = {**{f"{chr(65 + i * 7 % 26)}_NOISE_{i}": f"{side}{i}" for i in range(noise)}, **dict(values)}
            self.write(f"{side}.env", "".join(f"{name}='{value}'\n" for name, value in every.items()))
        return ["--good", "good.env", "--bad", "bad.env"]

    def git(self, *arguments):
        if not shutil.which("git"):
            pytest.skip("needs git")
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
        return subprocess.check_output(["git", *identity, *arguments], cwd=self.path, text=True).strip()

    def commit(self):
        if not (self.path / ".git").exists():
            self.git("init", "-q", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "A commit")
        return self.git("rev-parse", "HEAD")

    def start(self, *arguments, env=(), stdin=subprocess.DEVNULL, cwd="."):
        return subprocess.Popen(
            [*WHYBREAK, *map(str, arguments)],
            cwd=self.path / cwd,
            env={**os.environ, **dict(env)},
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    def run(self, *arguments, input=None, **how):
        """Run whybreak to its end. It must never show a traceback of its own."""
        process = self.start(*arguments, **({"stdin": subprocess.PIPE} if input is not None else {}), **how)
        try:
            out, err = process.communicate(input, timeout=600)
        finally:
            process.kill()
        assert "whybreak/cli/" not in err and "whybreak: This is a bug" not in err, err
        return subprocess.CompletedProcess(arguments, process.returncode, out, err)

    def json(self, command, *arguments, **how):
        """A command's JSON result, with its `exit` and `stderr` added."""
        done = self.run(command, "--json", *arguments, **how)
        assert done.stdout, done.stderr
        return {**json.loads(done.stdout), "exit": done.returncode, "stderr": done.stderr}

    def bisect(self, *arguments, **how):
        return self.json("bisect", *arguments, **how)

    def contents(self):
        """Every file but git's own, to check that none has changed."""
        files = (path for path in self.path.rglob("*") if path.is_file() and ".git" not in path.parts)
        return {path.relative_to(self.path).as_posix(): path.read_bytes() for path in files}


def causes(report):
    """The names in each cause of a report that found some, sorted."""
    assert (report["status"], report["exit"]) == ("found", 0), report
    assert all(cause["verified"] for cause in report["causes"])
    return sorted(sorted(change["name"] for change in cause["changes"]) for cause in report["causes"])


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
