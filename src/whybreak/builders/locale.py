"""Build locales that are not installed, since they would silently act as C."""

import os
import platform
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

_SOURCES = Path("/usr/share/i18n")
_NAME = re.compile(r"(?P<language>[A-Za-z]{1,3}(?:_[A-Za-z]{2})?)(?:\.(?P<codeset>\w[\w-]*))?(?P<variant>@\w+)?")

_failed: set[str] = set()
is_installed = cache(system.has_locale)


@contextmanager
def provide(needs: Sequence[Locale], plan: Plan, site: Site, notify: Callable[[Event], None]) -> Iterator[Provision]:
    """The plan's own LOCPATH names the folder."""
    built = [build(need.name) for need in needs]
    yield Provision(folders=(folder(),) if any(built) else ())


def folder() -> Path:
    """Compiled locales suit only the C library that compiled them."""
    return cache_folder() / "locales" / "-".join(platform.libc_ver())


def build(name: str) -> bool:
    """Whether the locale is in `folder()`, now or from before. `localedef` needs no root to write there."""
    recipe = _recipe(name)
    if recipe is None or name in _failed:
        return False
    target = folder() / name
    if not target.exists():
        with suppress(OSError):  # a folder that cannot be written, or another process that was quicker
            target.parent.mkdir(parents=True, exist_ok=True)
            draft = Path(tempfile.mkdtemp(dir=target.parent))
            try:
                subprocess.run([*recipe, draft], stdin=subprocess.DEVNULL, capture_output=True, check=False)
                if (draft / "LC_CTYPE").exists():
                    draft.chmod(0o755)
                    draft.rename(target)
            finally:
                remove(draft)
        if not target.exists():
            _failed.add(name)
    return target.exists()


@cache
def _recipe(name: str) -> list[str] | None:
    match, localedef = _NAME.fullmatch(name), system.LINUX and shutil.which("localedef")
    if match is None or not localedef:
        return None
    source = _SOURCES / "locales" / (match["language"] + (match["variant"] or ""))
    wanted = _bare(match["codeset"] or _default_codeset(name))
    charmaps = (path.name.removesuffix(".gz") for path in (_SOURCES / "charmaps").glob("*"))
    charmap = next((found for found in charmaps if _bare(found) == wanted), None)
    return [localedef, "-i", os.fspath(source), "-f", charmap] if charmap and source.exists() else None


def _bare(codeset: str) -> str:
    """As glibc compares them: `UTF-8` is `utf8`."""
    return re.sub(r"[\W_]", "", codeset).lower()


def _default_codeset(name: str) -> str:
    with suppress(OSError):
        if listed := re.search(rf"^{re.escape(name)} (\S+)", (_SOURCES / "SUPPORTED").read_text(), re.MULTILINE):
            return listed[1]
    return "ISO-8859-1"
