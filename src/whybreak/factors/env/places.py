"""Which values of a snapshot belong to the machine that it was taken on."""

import os
import re
import tempfile
from collections.abc import Collection, Mapping
from pathlib import Path

from whybreak.model.plan import PROJECT, TEMPORARY, Plan

SHELL_STATE = frozenset({"PWD", "OLDPWD", "SHLVL", "_"})
"""Set anew by every shell, and never varied."""
OWN_FOLDERS = frozenset({"HOME", "TMPDIR", "TEMP", "TMP", "USERPROFILE"})
MACHINE_NAMES = OWN_FOLDERS | {"PATH"}
_CHECKOUTS = ("GITHUB_WORKSPACE", "CI_PROJECT_DIR")
_PROMISED = {
    "GITHUB_ACTIONS": {
        "GITHUB_WORKSPACE": PROJECT,
        "RUNNER_TEMP": TEMPORARY,
        **{f"GITHUB_{name}": os.devnull for name in ("ENV", "OUTPUT", "PATH", "STATE", "STEP_SUMMARY")},
    },
    "GITLAB_CI": {"CI_PROJECT_DIR": PROJECT},
}

_ROOTS = frozenset(
    """
    __w Applications Library System Users Volumes app bin builds etc github home lib media mnt nix opt private root
    run snap srv tmp usr var workspace workspaces
    """.split()
)
_PLACE_NAME = re.compile(r"(PATH|DIRS?|HOME|ROOT|FILE|FOLDER|SOCK|SOCKET|CONFIG|WORKSPACE)$", re.IGNORECASE)
_WEB_NAME = re.compile(r"URL|URI|ROUTE|ENDPOINT|(?:^|_)(?:API|BASE|CONTEXT|COOKIE|PUBLIC|HEALTH\w*)_?(?:PATH|ROOT)$")
_DRIVE = re.compile(r"[A-Za-z]:[\\/]|\\\\\w")


def is_missing_place(name: str, value: str) -> bool:
    """Whether a value is a path, or a list of paths, of which any does not exist here. `/api/v2` is no path."""
    if _DRIVE.match(value):
        return not all(os.path.exists(entry) for entry in value.split(";") if entry)
    if "/" not in value or "://" in value or "\n" in value or _WEB_NAME.search(name):
        return False
    named = bool(_PLACE_NAME.search(name))
    return (named or value.startswith("/")) and any(
        entry.startswith("/")
        and "\0" not in entry
        and (named or (top := entry.split("/")[1]) in _ROOTS or (top and os.path.isdir(f"/{top}")))
        and not os.path.exists(entry)
        for entry in value.split(":")
    )


def is_to_be_created(value: str, project: Path) -> bool:
    """Whether a missing path lies where a command may well make it."""
    roots = (str(project), "/tmp", tempfile.gettempdir())
    return ":" not in value and any(Path(value).is_relative_to(root) for root in roots)


def with_stand_ins(plan: Plan, inherited: Mapping[str, str], held: Collection[str]) -> Plan:
    """A script that sees GITHUB_ACTIONS counts on the runner's places. These replace those that are held back."""

    def is_set(name: str) -> bool:
        return bool(plan.variables.get(name, inherited.get(name)))

    promised = (item for sign, places in _PROMISED.items() if is_set(sign) for item in places.items())
    stand_ins = {name: place for name, place in promised if name in held and not is_set(name)}
    return plan.adding(variables=stand_ins) if stand_ins else plan


class Relocation:
    """Where a snapshot's own folders go in a trial, if this machine lacks them.

    A CI job's checkout becomes the project, and a running machine's temporary folder the trial's. A home goes
    below the trial's temporary folder, where it is as absent as before, but where creating it does no harm.
    """

    def __init__(self, snapshot: Mapping[str, str], *, complete: bool) -> None:
        def missing(name: str) -> str:
            folder = snapshot.get(name, "").rstrip("/")
            return folder if folder.startswith("/") and not os.path.exists(folder) else ""

        self._moves = [(folder, PROJECT) for folder in map(missing, _CHECKOUTS) if folder]
        self._moves += [
            (folder, TEMPORARY) for folder in map(missing, ("TMPDIR", "TEMP", "TMP")) if folder and complete
        ]
        self._moves += [
            (folder, f"{TEMPORARY}/absent{folder}") for folder in map(missing, sorted(OWN_FOLDERS)) if folder
        ]

    def of(self, value: str) -> str:
        return ":".join(map(self._of_entry, value.split(":"))) if self._moves and "/" in value else value

    def _of_entry(self, entry: str) -> str:
        moved = (new + entry[len(old) :] for old, new in self._moves if f"{entry}/".startswith(f"{old}/"))
        return next(moved, entry)
