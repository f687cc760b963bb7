"""One real failure from `cases/`, set up as its user had it."""

import hashlib
import json
import os
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

import filelock
from uv import find_uv_bin

from benchmarks.measure import WORK, execute, folder

CASES = Path(__file__).with_name("cases")
SETS = ("tuning", "held-out")


class Case:
    def __init__(self, path):
        self.path, self.name, self.set = path, path.name, path.parent.name
        facts = json.loads((path / "case.json").read_text())
        self.args, self.command, self.failure = facts["args"], facts["command"], facts["failure"]
        self.causes = facts["causes"]
        self._answers = [facts[key] for key in ("causes", "also_right") if key in facts]

    def is_answer(self, causes):
        """Whether these causes, each a list of changes, are the labelled ones."""
        return any(
            len(causes) == len(answer) and all(any(is_cause(found, cause) for found in causes) for cause in answer)
            for answer in self._answers
        )

    @contextmanager
    def project(self):
        """A copy of the project, and the variables that find the packages that the case does not vary."""
        with folder() as scratch:
            project = Path(shutil.copytree(self.path, scratch / self.name), "project")
            variables = dict(os.environ)
            pins, lock = project / "requirements.txt", project / "package-lock.json"
            if pins.exists() and pins.name not in self.args:
                variables["PATH"] = f"{_installed(pins, _with_uv) / 'bin'}{os.pathsep}{variables['PATH']}"
            if lock.exists() and lock.name not in self.args:
                modules = _installed(lock, _with_npm) / "node_modules"
                if modules.exists():
                    shutil.copytree(modules, project / "node_modules", symlinks=True)
            yield project, variables


def select(wanted):
    """The cases with these names, or in these sets. With none, all."""
    cases = [Case(path.parent) for name in SETS for path in sorted((CASES / name).glob("*/case.json"))]
    if unknown := set(wanted) - {*SETS, *(case.name for case in cases)}:
        sys.exit(f"No such case or set: {', '.join(sorted(unknown))}.")
    return [case for case in cases if not wanted or {case.name, case.set} & set(wanted)]


def is_member(change, member):
    """A labelled npm package with no path is the top-level copy."""
    place = f"node_modules/{member['name']}"
    return all(change.get(key, place) == member.get(key, place) for key in ("kind", "name", "path"))


def is_cause(changes, members):
    return len(changes) == len(members) and all(any(is_member(c, member) for c in changes) for member in members)


def _installed(pins, commands):
    """The folder in which a lock file's packages have been installed, once."""
    home = WORK / "cases" / hashlib.sha256(pins.read_bytes()).hexdigest()[:16]
    with filelock.FileLock(f"{home}.lock"):
        if not (home / "ready").exists():
            shutil.rmtree(home, ignore_errors=True)
            home.mkdir()
            for command in commands(pins, home):
                done = execute(command, home)
                assert not done.returncode, done.stderr
            (home / "ready").touch()
    return home


def _with_uv(pins, home):
    install = [find_uv_bin(), "pip", "install", "--compile-bytecode", "--link-mode=copy", "--python", home, "-r", pins]
    return [sys.executable, "-m", "venv", "--without-pip", home], install


def _with_npm(lock, home):
    return ["cp", lock, lock.with_name("package.json"), home], ["npm", "ci", "--no-audit"]
