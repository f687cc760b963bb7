"""Which values of a snapshot belong to the machine that it was taken on."""

import os
import re
from collections.abc import Mapping

from whybreak.model.plan import TEMPORARY

SHELL_STATE = frozenset({"PWD", "OLDPWD", "SHLVL", "_"})
"""Set anew by every shell, and never varied."""
OWN_FOLDERS = frozenset({"HOME", "TMPDIR", "TEMP", "TMP", "USERPROFILE"})
MACHINE_NAMES = OWN_FOLDERS | {"PATH"}

_ROOTS = frozenset(
    """
    __w Applications Library System Users Volumes app bin builds etc github home lib media mnt nix opt private root
    run snap srv tmp usr var workspace workspaces
    """.split()
)
_PLACE_NAME = re.compile(r"(PATH|DIRS?|HOME|ROOT|FILE|FOLDER|SOCK|SOCKET|CONFIG)$", re.IGNORECASE)
_DRIVE = re.compile(r"[A-Za-z]:[\\/]|\\\\\w")


def is_missing_place(name: str, value: str) -> bool:
    """Whether a value is a path, or a list of paths, of which any does not exist here. `/api/v2` is no path."""
    if _DRIVE.match(value):
        return not all(os.path.exists(entry) for entry in value.split(";") if entry)
    if "/" not in value or "://" in value or not (value.startswith("/") or _PLACE_NAME.search(name)):
        return False
    return any(
        entry.startswith("/")
        and (entry.split("/")[1] in _ROOTS or _PLACE_NAME.search(name) or os.path.isdir("/" + entry.split("/")[1]))
        and not os.path.exists(entry)
        for entry in value.split(":")
    )


def harmless_form(name: str, value: str, snapshot: Mapping[str, str]) -> str:
    """A value as a trial gets it. A home or temporary folder that is missing here must not be created here."""
    for folder in (snapshot.get(own, "") for own in ("HOME", "TMPDIR")):
        absent = folder.startswith("/") and not os.path.exists(folder)
        if absent and name != "PATH" and (value + "/").startswith(folder.rstrip("/") + "/"):
            return f"{TEMPORARY}/absent{value}"
    return value
