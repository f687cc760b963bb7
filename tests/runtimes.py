"""A user whose version managers hold only what a test puts there."""

import platform
import sys
from pathlib import Path

from whybreak.builders.runtime import interpreter
from whybreak.model.plan import Plan, Runtime
from whybreak.runners.host import Host

OWN_PYTHON = platform.python_version()
OTHER_PYTHON = "3.12.0" if sys.version_info[:2] != (3, 12) else "3.13.0"
MD4 = ["node", "-e", "require('crypto').createHash('md4')"]
"""Fails from Node 17 on."""
MANAGERS = ("PYENV_ROOT", "UV_PYTHON_INSTALL_DIR", "ASDF_DATA_DIR", "MISE_DATA_DIR", "NVM_DIR", "FNM_DIR")


def without_managers(monkeypatch, folder):
    for variable in MANAGERS:
        monkeypatch.setenv(variable, str(folder / variable))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}", prepend=":")


def obtain(name, version, site=None, notify=lambda event: None):
    return interpreter(name, Plan(needs=(Runtime(name, version),)), site or Host(), notify)


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)


def sides(project, good, bad, name=".nvmrc"):
    project.write(f"good{name}", f"{good}\n")
    project.write(name, f"{bad}\n")
    return ["--good", f"good{name}", "--bad", name]
