"""Give every run the same standard input: none, or what was piped to us."""

import hashlib
import os
import stat
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

from whybreak.errors import SetupError

PATIENCE = 3.0
"""Seconds of silence after which a pipe that stays open is taken to have said all."""
MOST_BYTES = 2**30


class SharedInput:
    """Spools our input in the background, so that only a run that reads it ever waits for it."""

    def __init__(self, descriptor: int, spool: Path) -> None:
        self._spool = spool
        self._size = 0
        self._heard = time.monotonic()
        self._sealed = False
        self._problem: str | None = None
        self._changed = threading.Condition()
        self._hash = hashlib.sha256()
        threading.Thread(target=self._read, args=(descriptor, spool.open("wb")), daemon=True).start()

    @classmethod
    def of(cls, descriptor: int | None, scratch: Path) -> "SharedInput | None":
        """None for a terminal, /dev/null or a closed descriptor."""
        with suppress(OSError):
            if descriptor is not None and not stat.S_ISCHR(os.fstat(descriptor).st_mode):
                return cls(descriptor, scratch / "stdin")
        return None

    def _read(self, descriptor: int, spool: IO[bytes]) -> None:
        with suppress(OSError), spool:
            while chunk := os.read(descriptor, 2**16):
                with self._changed:
                    if self._sealed or not self._keep(chunk, spool):
                        break
                    self._hash.update(chunk)
                    self._size, self._heard = self._size + len(chunk), time.monotonic()
                    self._changed.notify_all()
        with self._changed:
            self._sealed = True
            self._changed.notify_all()

    def _keep(self, chunk: bytes, spool: IO[bytes]) -> bool:
        try:
            spool.write(chunk)
            spool.flush()
        except OSError as error:
            self._problem = f"What was piped in cannot be kept in the temporary folder: {error.strerror}."
        if self._size + len(chunk) > MOST_BYTES:
            self._problem = "More than 1 GB was piped in."
        return not self._problem

    def check(self) -> None:
        """A run that got only a part of the input says nothing."""
        if self._problem:
            raise SetupError(f"{self._problem} Have the command read it from a file.")

    def digest(self) -> str:
        """Of what has come so far."""
        with self._changed:
            return self._hash.hexdigest()

    def write_to(self, pipe: IO[bytes]) -> None:
        with self._spool.open("rb", buffering=0) as spool:
            while True:
                with self._changed:
                    while spool.tell() >= self._size and not self._sealed:
                        self._changed.wait(self._heard + PATIENCE - time.monotonic())
                        self._sealed |= time.monotonic() >= self._heard + PATIENCE
                    chunk = spool.read(2**16)
                if not chunk:
                    return
                pipe.write(chunk)
                pipe.flush()
