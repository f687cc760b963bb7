"""Build locales that are not installed, since they would silently act as C."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from whybreak import system
from whybreak.builders import Provision
from whybreak.folders import cache_folder, remove
from whybreak.model.events import Event
from whybreak.model.plan import Locale, Plan
from whybreak.runners.runner import Site

_NAME = re.compile(r"(?P<language>[A-Za-z]{1,3}(?:_[A-Za-z]{2})?)(?:\.(?P<codeset>\w[\w-]*))?(?P<variant>@\w+)?")


def can_provide(name: str) -> bool:
    return name in ("C", "POSIX") or _installed(name) or _built(name)


@contextmanager
def provide(needs: Sequence[Locale], plan: Plan, site: Site, notify: Callable[[Event], None]) -> Iterator[Provision]:
    names = [need.name for need in needs if need.name not in ("C", "POSIX")]
    if site.is_host and any(not _installed(name) and _built(name) for name in names):
        # With LOCPATH set, glibc no longer reads its own archive, so the installed ones are built too.
        for name in names:
            _built(name)
        yield Provision(variables={"LOCPATH": str(_folder())}, folders=(_folder(),))
    else:
        yield Provision()


_installed = cache(system.has_locale)


def _folder() -> Path:
    return cache_folder() / "locales" / os.confstr("CS_GNU_LIBC_VERSION").replace(" ", "-")  # type: ignore[union-attr]


@cache
def _built(name: str) -> bool:
    match = _NAME.fullmatch(name)
    if match is None or not system.LINUX or not shutil.which("localedef"):
        return False
    with suppress(OSError, ValueError):
        folder = _folder()
        if not (folder / name).exists():
            folder.mkdir(parents=True, exist_ok=True)
            draft = tempfile.mkdtemp(dir=folder)
            codeset = re.sub(r"^(UTF|ISO)-?", r"\1-", (match["codeset"] or "ISO-8859-1").upper())
            source = match["language"] + (match["variant"] or "")
            subprocess.run(["localedef", "-i", source, "-f", codeset, draft], capture_output=True, check=False)
            if Path(draft, "LC_CTYPE").exists():
                with suppress(OSError):  # another process was quicker
                    os.chmod(draft, 0o755)
                    os.rename(draft, folder / name)
            remove(draft)
        return (folder / name).exists()
    return False
