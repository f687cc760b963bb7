"""Another setup's PATH, mended so that it can differ in any way but by hiding the command."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from whybreak.factors.factor import Context

MOST_WORDS = 50


class SearchPath:
    def __init__(self, good: str | None, bad: str | None, context: Context) -> None:
        self._good, self._bad, self._context = good, bad, context

    @cached_property
    def own(self) -> str:
        """This machine's. If that does not find the command, the good side's goes in front of it."""
        here = self._context.inherited.get("PATH", os.defpath)
        program = self._context.command[0] if self._context.command else "."
        lost = program != "." and not os.path.dirname(program) and not shutil.which(program, path=here)
        return os.pathsep.join([self._good, here]) if lost and self._good else here

    def mended(self, path: str | None) -> str:
        """With the folders that it must not lose, each in front of those that it precedes here."""
        own = self.own.split(os.pathsep)
        entries = path.split(os.pathsep) if path else []
        for at, entry in enumerate(own):
            if entry in self._kept and entry not in entries:
                later = set(own[at + 1 :])
                entries.insert(next((i for i, e in enumerate(entries) if e in later), len(entries)), entry)
        return os.pathsep.join(entries)

    @cached_property
    def _kept(self) -> set[str]:
        """Where a side's programs lay in folders that this machine lacks, all of ours stand in for them."""
        own = self.own.split(os.pathsep)
        theirs = {entry for path in (self._good, self._bad) if path for entry in path.split(os.pathsep)} - {*own}
        if self._bad == "" or any(not os.path.isdir(self._context.folder / self._plain(entry)) for entry in theirs):
            return set(own)
        found = (shutil.which(program, path=self.own) for program in self._programs(self._context.command))
        folders = {os.path.dirname(program) for program in found if program}
        return {entry for entry in own if entry.rstrip(os.sep) in folders}

    @staticmethod
    def _plain(entry: str) -> str:
        return "" if "\0" in entry else entry

    def _programs(self, command: Sequence[str]) -> Iterator[str]:
        """Each word that may name one, as in `sh -c 'python app.py'`, and those of a script's `#!` line."""
        for word in re.findall(r"[^\s;&|()'\"\0]+", " ".join(command))[:MOST_WORDS]:
            yield word
            script = shutil.which(self._context.folder / word if os.path.dirname(word) else word, path=self.own)
            with suppress(OSError), open(script or os.devnull, "rb") as file:
                if (line := file.readline(200)).startswith(b"#!"):
                    yield from os.fsdecode(line).replace("\0", "").split()[1:]
