"""Commands that start with `uv run` or `poetry run` use another Python than the one on PATH."""

import subprocess
import sys

from uv import find_uv_bin

import whybreak
from tests.project import causes
from tests.python_index import environment, pins
from whybreak.system import SCRIPTS


def add_package(prefix, name):
    (packages,) = prefix.glob("lib/*/site-packages")
    (packages / f"{name}-1.0.dist-info").mkdir()
    (packages / f"{name}-1.0.dist-info/METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")


def test_uv_run_is_captured_with_the_projects_environment_whichever_is_active(project, tmp_path, monkeypatch):
    project.write("pyproject.toml", "[project]\nname = 'shop'\nversion = '1'\n")
    environment(project.path / ".venv")
    add_package(project.path / ".venv", "ours")
    monkeypatch.setenv("VIRTUAL_ENV", environment(tmp_path / "other")["VIRTUAL_ENV"])
    capsule = whybreak.capture([find_uv_bin(), "run", "--no-sync", "python", "-c", ""], echo=None)
    assert (list(capsule.python_packages), capsule.python_environment) == (["ours"], ".venv")


def test_poetry_run_is_captured_from_its_own_environment_and_tried_in_ours(warm_project, tmp_path, monkeypatch):
    environment(tmp_path / "tool")
    subprocess.run([find_uv_bin(), "pip", "install", "-q", "-p", tmp_path / "tool", "poetry"], check=True)
    poetry = tmp_path / "tool" / SCRIPTS / "poetry"
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        monkeypatch.delenv(name, raising=False)
    for name in ("CACHE", "CONFIG"):
        monkeypatch.setenv(f"POETRY_{name}_DIR", str(tmp_path / "poetry"))
    monkeypatch.setenv("VIRTUALENV_NO_SEED", "1")
    warm_project.write("pyproject.toml", "[tool.poetry]\npackage-mode = false\n")
    subprocess.run([poetry, "env", "use", "-q", sys.executable], check=True)
    add_package(*(tmp_path / "poetry/virtualenvs").glob("*/"), "theirs")
    command = [poetry, "run", "python", "-c", "import six; assert six.__version__ == '1.15.0'"]
    assert "theirs" in whybreak.capture(command, echo=None).python_packages
    sides = pins(warm_project, "six==1.15.0", "six==1.16.0")
    assert causes(warm_project.bisect(*sides, "--verify", "1", "--no-narrow", "--no-hints", "--", *command)) == [
        ["six"]
    ]


def test_a_clone_that_is_not_set_up_does_not_offer_the_packages_of_a_shared_python(project, tmp_path, monkeypatch):
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        monkeypatch.delenv(name, raising=False)
    for folder, package in (("reporter", "needed"), ("shared", "unrelated")):
        monkeypatch.setenv("PATH", environment(tmp_path / folder)["PATH"])
        add_package(tmp_path / folder, package)
    whybreak.capture([tmp_path / "reporter" / SCRIPTS / "python", "-c", "1/0"], "bad.json", echo=None)
    diff = whybreak.diff(bad="bad.json")
    assert not [change for change in diff.changes if change.kind == "pypi"]
    assert "has none installed" in {entry.name: entry.reason for entry in diff.not_varied}["Python packages"]
