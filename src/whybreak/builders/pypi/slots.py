"""Virtual environments that change their packages in milliseconds.

A slot is one environment, used by one run at a time, and a shelf of its own copies of the packages that it has held.
A run's packages are renamed in from the shelf, and back again afterwards. So they are real files at their usual
paths, and a run that writes to them has spoiled only this slot, which is then thrown away.
"""

import atexit
import os
import re
import shlex
import stat
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from whybreak import system
from whybreak.builders.pypi.entry import Entry
from whybreak.builders.pypi.target import output_of
from whybreak.builders.runtime import Interpreter
from whybreak.errors import BuildError, SetupError
from whybreak.folders import cache_folder, remove, scratch_folder
from whybreak.installed import folders_of
from whybreak.runners.runner import Site
from whybreak.trial.workspace import tree

_SHEBANG = re.compile(rb"\A#!(?:/bin/sh\n'''exec' .*\n' '''|\S*(?:python|pypy)[^\s/]*(?: .*)?)\n")
_LONGEST_SHEBANG = 125
_idle: dict[tuple[Path, str, str], list["Slot"]] = {}
_lock = threading.Lock()


@contextmanager
def lease(python: Interpreter, site: Site, entries: Sequence[Entry]) -> Iterator[Path]:
    """An environment with these packages. Of two that have one file, the earlier gives it."""
    with _lock:
        idle = _idle.setdefault((cache_folder(), site.key, python.key), [])
        slot = idle.pop() if idle else None
    try:
        slot = slot if slot and slot.environment.exists() else Slot(python, site)
        slot.fill(entries)
    except OSError as error:
        raise SetupError(f"Cannot make an environment in {cache_folder()}: {error}.") from None
    try:
        yield slot.environment
    finally:
        if slot.empty():
            idle.append(slot)
        else:
            slot.close()


class Slot:
    def __init__(self, python: Interpreter, site: Site) -> None:
        stack = ExitStack()
        self.close = atexit.register(stack.close)
        self._home = stack.enter_context(scratch_folder(cache_folder() / "pypi" / "work"))
        self.environment = self._home / "venv"
        self.environment.mkdir()
        argv = [str(python.program), "-I", "-m", "venv", "--without-pip", str(self.environment)]
        here = self.environment
        done = site.execute(argv, variables={}, folder=here, writable=[here], readable=python.folders)
        if done.returncode:
            raise BuildError(f"Python {python.version} cannot make a virtual environment.", output_of(done))
        self._site = folders_of(self.environment)[0].relative_to(self.environment).as_posix()
        self._bare = _stamps(self.environment)
        self._shelf: dict[Path, tuple[Path, dict[str, object]]] = {}
        self._moves: list[tuple[str, str]] = []
        self._expected: dict[str, object] = {}

    def fill(self, entries: Sequence[Entry]) -> None:
        copies = [self._shelf.get(entry.folder) or self._shelve(entry) for entry in entries]
        self._expected = {}
        for _, stamps in reversed(copies):
            self._expected |= stamps
        self._expected |= self._bare
        for folder, _ in copies:
            self._move_in(str(folder), str(self.environment))

    def empty(self) -> bool:
        """Put the packages back. False if the run has changed one. What it has added is deleted."""
        try:
            found = _stamps(self.environment)
            if any(found.get(name) != stamp for name, stamp in self._expected.items()):
                return False
            for name in found.keys() - self._expected.keys():
                remove(self.environment / name)
            while self._moves:
                os.rename(*self._moves.pop())
        except OSError:
            return False
        return True

    def _move_in(self, source: str, target: str) -> None:
        for name in os.listdir(source):
            old, new = f"{source}/{name}", f"{target}/{name}"
            if not os.path.lexists(new):
                os.rename(old, new)
                self._moves.append((new, old))
            elif os.path.isdir(old) and stat.S_ISDIR(os.lstat(new).st_mode):
                self._move_in(old, new)

    def _shelve(self, entry: Entry) -> tuple[Path, dict[str, object]]:
        folder = Path(tempfile.mkdtemp(dir=self._home))
        tree.copy(entry.prefix, folder, tree.scan(entry.prefix))
        tree.copy(entry.site, folder / self._site, tree.scan(entry.site))
        for script in filter(Path.is_file, (folder / "bin").glob("*")):
            self._aim(script)
        self._shelf[entry.folder] = folder, _stamps(folder)
        return self._shelf[entry.folder]

    def _aim(self, script: Path) -> None:
        """Make a script start this environment's Python."""
        with script.open("rb") as file:
            if not _SHEBANG.match(head := file.read(4096)):
                return
            text = head + file.read()
        python = str(self.environment / system.SCRIPTS / "python")
        plain = python == shlex.quote(python) and len(python) <= _LONGEST_SHEBANG
        line = f"#!{python}\n" if plain else f"#!/bin/sh\n'''exec' {shlex.quote(python)} \"$0\" \"$@\"\n' '''\n"
        script.write_bytes(_SHEBANG.sub(lambda _: os.fsencode(line), text))


def _stamps(folder: Path) -> dict[str, object]:
    """Enough to tell that a file was written to. Renaming it changes its ctime, so that is left out."""
    return {
        name: True if stat.S_ISDIR(entry.mode) else (entry.mode, entry.size, entry.modified, entry.inode)
        for name, entry in tree.scan(folder).items()
    }
