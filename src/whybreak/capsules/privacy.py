"""Make text fit to post in public: no secret, no user name, no home folder."""

import getpass
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from whybreak.capsules.spelling import spell
from whybreak.model.capsule import USER
from whybreak.model.plan import HOME, PROJECT
from whybreak.report.redact import Redactor

_NOBODY_IN_PARTICULAR = frozenset(
    """
    admin administrator app build builder ci circleci codespace core debian dev developer docker ec2-user git guest
    home jenkins jovyan nobody node postgres python root runner runneradmin test tester tmp travis ubuntu user vagrant
    vscode www-data
    """.split()
)


class Private(Exception):
    """Text that replay needs exactly cannot be made public. The message says what it holds."""


class Privacy:
    def __init__(self, project: Path, redactor: Redactor) -> None:
        self.redactor = redactor
        home = Path.home()
        self._folders = {
            spelling: placeholder
            for folder, placeholder in ((project, PROJECT), (home, HOME))
            for spelling in _spellings(folder)
        }
        folders = _any_of(self._folders)
        self._folder = re.compile(rf"(?:(?<![\w.@~}})*-])|(?<=-[A-Z])){folders}(?![\w@+-]|\.\w)")
        names = {home.name, *(os.environ.get(name, "") for name in ("USER", "LOGNAME", "USERNAME", "SUDO_USER"))}
        with suppress(OSError, KeyError):
            names.add(getpass.getuser())
        personal = [name for name in names if len(name) > 1 and name.lower() not in _NOBODY_IN_PARTICULAR]
        # A short name counts only as a word, since it is part of many others. `max(xs)` and `pytest.mark` are code.
        word = rf"(?:(?<![^\W\d_])|(?<=%2F)|(?<=\\[nt]))(?<!pytest\.){_any_of(personal)}s?(?![^\W\d_]|\()"
        self._user = re.compile(f"{_any_of(name for name in personal if len(name) > 6)}|{word}", re.IGNORECASE)

    def portable(self, text: str) -> str:
        """With a plan's placeholders for the project and the home folder."""
        return self._folder.sub(lambda found: self._folders[found[0]], text.replace("\0", "\ufffd"))

    def blurred(self, text: str) -> str:
        """Portable, and without what is private."""
        return self._user.sub(USER, self.redactor.text(self.portable(text)))

    def shown(self, text: str) -> str:
        """For a field that is only read by people."""
        return spell(self.blurred(text))

    def exact(self, text: str, name: str = "") -> str:
        """For a field that replay uses, so that nothing in it can be blurred. `name` is that of its variable."""
        if "\0" in text:
            raise Private("it holds binary data")
        text = self.portable(text)
        if self.redactor.value(name, text) != text:
            raise Private("it holds a secret")
        self.check_name(text)
        return spell(text)

    def check_name(self, text: str) -> None:
        """For the name of a package or a variable, which may look random without being a secret."""
        if self._user.search(text):
            raise Private("it holds the user's name")


def _spellings(folder: Path) -> set[str]:
    """As programs print a folder: through links or not, in a URL, or in a string literal on Windows."""
    paths = {folder, folder.resolve()} if folder.parent != folder else set()
    forms = ((str(p), p.as_posix(), str(p).replace("\\", "\\\\"), quote(os.fsencode(p.as_posix()))) for p in paths)
    return {form for some in forms for form in some}


def _any_of(words: Iterable[str]) -> str:
    """A pattern for the longest of some words. With none, it matches nothing."""
    return f"(?:{'|'.join(map(re.escape, sorted(words, key=len, reverse=True))) or '(?!)'})"
