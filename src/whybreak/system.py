"""All that differs between Linux, macOS and Windows."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

WINDOWS = sys.platform == "win32"
LINUX = sys.platform == "linux"
TEMPORARY_NAMES = ("TEMP", "TMP") if WINDOWS else ("TMPDIR",)
SCRIPTS = "Scripts" if WINDOWS else "bin"
"""The folder of a virtual environment's programs."""
STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT") if hasattr(signal, name)]
MARKER = "WHYBREAK_TRIAL"
"""A variable that every process of a trial inherits."""
_RLIMIT_LOCKS = 10  # Linux has not enforced it since 2.4, so it can carry a tag.
_tagging = threading.Lock()


@contextmanager
def holding(lock: Path) -> Iterator[None]:
    """Hold a new lock file until the block, or this process, ends."""
    draft = lock if WINDOWS else lock.with_suffix(".new")
    with draft.open("w") as file:
        if sys.platform != "win32":
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX)
            draft.rename(lock)
        yield


def is_abandoned(lock: Path) -> bool:
    """Whether a lock file is ours and nobody holds it. May raise OSError instead of saying no."""
    if sys.platform == "win32":
        lock.unlink()  # fails while it is open
        return True
    import fcntl

    if lock.parent.is_symlink() or lock.parent.stat().st_uid != os.getuid():
        return False
    with lock.open() as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    return True


def environment() -> dict[str, str]:
    """The variables that we were given. Started in the C locale, Python adds an LC_CTYPE of its own (PEP 538)."""
    values = dict(os.environ)
    if LINUX and sys.flags.utf8_mode and values.get("LC_CTYPE") in ("C.UTF-8", "C.utf8", "UTF-8"):
        with suppress(OSError):
            given = os.fsdecode(Path("/proc/self/environ").read_bytes()).split("\0")
            del values["LC_CTYPE"]
            values |= dict(entry.split("=", 1) for entry in given if entry.startswith("LC_CTYPE="))
    return values


def process_ids() -> set[int]:
    if LINUX:
        return {int(name) for name in os.listdir("/proc") if name.isdigit()}
    import psutil

    return set(psutil.pids())


def open_in_our_pipeline() -> set[int]:
    """The inodes that our output may end up in: directly, or through a program such as `tee`."""
    import psutil

    inodes = set()
    for descriptor in (1, 2):
        with suppress(OSError):
            inodes.add(os.fstat(descriptor).st_ino)
    for pid in process_ids():
        with suppress(OSError, psutil.Error):
            if sys.platform != "win32" and os.getpgid(pid) == os.getpgrp():
                inodes |= {os.stat(file.path).st_ino for file in psutil.Process(pid).open_files()}
    return inodes


class Family:
    """The processes that one command starts, also those that detach or clear their environment.

    One belongs if it is new, and has the leader's session, our marker variable or our resource-limit tag.
    """

    def __init__(self) -> None:
        self._tag = int.from_bytes(os.urandom(7)) | 1 << 56
        self.marker = {MARKER: f"{self._tag:x}"}
        self._before = process_ids()
        self._leader: int | None = None  # not 0, which is the id of a session that was begun outside a container

    def led_by(self, pid: int) -> None:
        self._leader = pid

    @contextmanager
    def tagging(self) -> Iterator[None]:
        """Start the leader within this, and it inherits the tag. Tagged any later, it may already have children.

        Tagging it between fork and exec would rule out vfork, which saves 5 ms a run.
        """
        with _tagging, ExitStack() as stack:
            if sys.platform == "linux":
                import resource

                if (usual := resource.getrlimit(_RLIMIT_LOCKS))[1] == resource.RLIM_INFINITY:
                    stack.callback(resource.setrlimit, _RLIMIT_LOCKS, usual)
                    resource.setrlimit(_RLIMIT_LOCKS, (self._tag, resource.RLIM_INFINITY))
            yield

    def living(self) -> list[int]:
        return [pid for pid in process_ids() - self._before if self._belongs(pid)]

    def send(self, *, force: bool) -> bool:
        """Ask every member to end, or end it. Say whether there were any."""
        members = self.living()
        for pid in members:
            with suppress(OSError):
                os.kill(pid, getattr(signal, "SIGKILL", signal.SIGTERM) if force else signal.SIGTERM)
        return bool(members)

    def _belongs(self, pid: int) -> bool:
        import psutil

        with suppress(OSError, psutil.Error):
            process = psutil.Process(pid)
            if process.status() == psutil.STATUS_ZOMBIE:
                return False
            if sys.platform != "win32" and os.getsid(pid) == self._leader:
                return True
            if sys.platform == "linux" and process.rlimit(_RLIMIT_LOCKS)[0] == self._tag:
                # What another thread started at that instant has the tag too, and is our child or in our session.
                return process.ppid() != os.getpid() and os.getsid(pid) != os.getsid(0)
            return process.environ().get(MARKER) == self.marker[MARKER]
        return False


def shell_status(code: int) -> int:
    """An exit status as shells give it: 128 + N for signal N."""
    return 128 - code if code < 0 else code


def has_locale(name: str) -> bool:
    """Whether the C library here can load a locale."""
    import ctypes

    if not LINUX:
        return WINDOWS or Path("/usr/share/locale", name).exists()
    libc = ctypes.CDLL(None)
    libc.newlocale.restype = ctypes.c_void_p
    handle = libc.newlocale(1, os.fsencode(name), None)  # 1 is LC_CTYPE_MASK
    if handle:
        libc.freelocale(ctypes.c_void_p(handle))
    return bool(handle)
