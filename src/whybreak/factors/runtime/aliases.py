"""Turn the names that version managers give to releases into numbers."""

import re
from datetime import date

from whybreak.builders.runtime import managers
from whybreak.builders.runtime.versions import Version

NEWEST = frozenset({"latest", "node", "stable", "current"})
"""These can be told only from the list of releases."""
_CODENAMES = "argon boron carbon dubnium erbium fermium gallium hydrogen iron jod krypton lithium".split()
_LTS = {codename: 4 + 2 * index for index, codename in enumerate(_CODENAMES)}
_LTS_ALIAS = re.compile(r"lts(?:/\*|/latest|-latest|/-(?P<back>[0-9]))?|(?:lts[/-])?(?P<codename>[a-z]+)")
_SERIES = re.compile(r"(?:latest:|prefix:|=+)?v?(?P<numbers>.+?)(?:\.[x*]|-dev)*")


def number_of(name: str, text: str, today: date | None = None) -> Version | None:
    """The release or series that a version file's word stands for. The word itself never becomes a path."""
    word = ((name == "node" and _nvm_alias(text)) or text).lower()
    if (series := _SERIES.fullmatch(word)) and (version := Version.parse(series["numbers"])):
        return version
    if name == "node" and (major := _lts_major(word, today or date.today())):
        return Version((major,))
    return Version.parse(found.version) if (found := managers.called(name, text)) else None


def _lts_major(word: str, today: date) -> int | None:
    """A line gets long-term support in the late October of its year: even ones up to 26, and each from 27 on."""
    if not (found := _LTS_ALIAS.fullmatch(word)):
        return None
    if found["codename"]:
        return _LTS.get(found["codename"])
    year = today.year - (today.month <= 10)
    lines = [*_LTS.values(), *range(27, year - 1999)][: year - 2014]
    return lines[-1 - int(found["back"] or 0)]


def _nvm_alias(text: str) -> str | None:
    """What the user's nvm makes of a name, such as `default`."""
    folder = managers.manager_folder("NVM_DIR", ".nvm") / "alias"
    files = (file for file in folder.rglob("*") if file.is_file() and file.relative_to(folder).as_posix() == text)
    return next((file.read_text("utf-8", "replace").strip() for file in files), None)
