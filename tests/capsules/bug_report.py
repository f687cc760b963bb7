"""A reporter with a home and a clone of their own, and a maintainer with another."""

import json
import os
import shutil

import pytest

from tests.project import Project

needs_sandbox = pytest.mark.skipif(not shutil.which("bwrap"), reason="bubblewrap is not installed")
CHECK = ["sh", "check.sh"]


class BugReport:
    def __init__(self, maintainer, script, files=()):
        self.maintainer = maintainer
        for name, content in {"check.sh": script, **dict(files)}.items():
            maintainer.write(name, content)
        self.commit = maintainer.commit()
        self.folder = maintainer.path.parent
        self.home = self.folder / "home" / "rosalind"
        self.reporter = Project(self.home / "code")
        self.reporter.git("clone", "-q", str(maintainer.path), ".")

    def capture(self, name, *options, command=CHECK, env=(), cwd="."):
        """The path of a capsule that the reporter made."""
        path = self.folder / f"{name}.json"
        own = {"HOME": str(self.home), "USER": "rosalind", "LOGNAME": "rosalind", **dict(env)}
        self.captured = self.reporter.run("capture", "-o", path, *options, "--", *command, env=own, cwd=cwd)
        assert path.exists(), self.captured.stderr
        return path


def read(path):
    return json.loads(path.read_bytes())


def rewrite(path, change):
    capsule = read(path)
    change(capsule)
    path.write_text(json.dumps(capsule))
    return path


def reasons(report):
    return {entry["name"]: entry["reason"] for entry in report["not_varied"]}


def path_without(program, folder):
    """A PATH that has all of the system's programs but one."""
    folder.mkdir()
    for name in set(os.listdir("/usr/bin")) - {program}:
        (folder / name).symlink_to(f"/usr/bin/{name}")
    return str(folder)
