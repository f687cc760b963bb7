"""Send a script through a client (`docker run`, `kubectl exec`), and hear what becomes of it."""

import os
import queue
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO

from whybreak.errors import SetupError
from whybreak.runners.container.script import Script
from whybreak.runners.process import in_thread
from whybreak.runners.runner import Watch

START = 300.0
"""Seconds that a client gets to reach a container and start the command."""
FAREWELL = 10.0
"""Seconds that a container gets to end a run that we have stopped."""
MOST_BYTES = 2**28
"""Of the files that one run sends back."""


@dataclass
class Heard:
    status: int | None = None
    """The command's own. None if the script never got as far as saying it."""
    stopped: bool = False
    failure: str | None = None
    """Why the script could not start the command."""
    collected: dict[str, bytes] = field(default_factory=dict)
    remarks: str = ""
    """The client's own words, and the shell's."""
    client_status: int | None = None

    @property
    def whole(self) -> bool:
        """Whether the script ran to its end, and all that it said has arrived."""
        return self.status is not None and self.client_status == 0

    def check(self, where: str) -> None:
        if self.failure:
            raise SetupError(f"{self.failure} (in {where}).", self.remarks)


def start_client(argv: Sequence[str]) -> "subprocess.Popen[bytes]":
    """In a session of its own, so that Ctrl-C reaches only us, and we decide how the client ends."""
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen(argv, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True)
    except OSError as error:
        raise SetupError(f"Cannot start {argv[0]}: {error.strerror}. Install it, and put it on PATH.") from None


def ask_client(argv: Sequence[str], stdin: bytes = b"", seconds: float = 600) -> "subprocess.CompletedProcess[bytes]":
    with start_client(argv) as client:
        try:
            out, err = client.communicate(stdin, seconds)
        except subprocess.TimeoutExpired:
            out, err = b"", f"{argv[0]} had no answer in {seconds:g} s".encode()
        finally:
            client.kill()
    return subprocess.CompletedProcess(argv, client.returncode, out, err)


def converse(argv: Sequence[str], script: Script, watch: Watch, patience: float = START) -> Heard:
    """The client's input stays open for as long as the command may run: closing it is how a run is stopped."""
    client, heard, began = start_client(argv), Heard(), time.monotonic()
    assert client.stdin and client.stdout and client.stderr
    wanted, over = queue.SimpleQueue[bool](), threading.Event()
    in_thread(_speak, client.stdin, script, wanted)
    threads = [
        in_thread(client.wait),
        in_thread(_relay, client.stdout, watch),
        in_thread(_listen, client.stderr, script, watch, wanted, heard, over),
    ]
    try:
        while threads[0].is_alive() and not heard.stopped and not over.wait(0.02):
            heard.stopped = watch.must_stop
            if watch.started is None and time.monotonic() - began > patience:
                break
    finally:
        if watch.started is not None and watch.ended is None:
            watch.stop()
        wanted.put(False)
        # After Ctrl-C in this thread, a client that is still pulling an image is not waited for.
        deadline = time.monotonic() + (FAREWELL if heard.stopped or over.is_set() or watch.started else 2)
        for thread in threads:
            thread.join(max(deadline - time.monotonic(), 0))
        client.kill()
        heard.client_status = client.wait()
        threads[-1].join(1)
    return heard


def ask_container(argv: Sequence[str], script: Script, seconds: float) -> tuple[Heard, bytes]:
    """Run a script of our own, and give its output too."""
    chunks: list[bytes] = []
    watch = Watch(chunks.append, lambda: seconds)
    watch.start()
    return converse(argv, script, watch), b"".join(chunks)


def _speak(pipe: IO[bytes], script: Script, wanted: "queue.SimpleQueue[bool]") -> None:
    attachments = list(script.attachments)
    with suppress(OSError), pipe:
        text = bytes(script)
        pipe.write(b"%d\n%b" % (len(text), text))
        pipe.flush()
        while wanted.get() and attachments:
            with tempfile.TemporaryFile() as spool:
                attachments.pop(0)(spool)
                pipe.write(b"%d\n" % spool.tell())
                spool.seek(0)
                shutil.copyfileobj(spool, pipe)
                pipe.flush()


def _relay(output: IO[bytes], watch: Watch) -> None:
    with output:
        while chunk := os.read(output.fileno(), 1 << 18):
            watch.feed(chunk)


def _listen(
    pipe: IO[bytes],
    script: Script,
    watch: Watch,
    wanted: "queue.SimpleQueue[bool]",
    heard: Heard,
    over: threading.Event,
) -> None:
    """Lines that begin with the tag are the script's. The rest is a file that it sends, or remarks."""
    tag = f"{script.tag} ".encode()
    names = {str(index): name for index, name in enumerate(script.collected)}
    remarks, file, name = bytearray(), bytearray(), None
    with pipe:
        while line := pipe.readline(2**16):
            word, _, rest = line.removeprefix(tag).decode(errors="replace").strip().partition(" ")
            if not line.startswith(tag):
                if name is None:
                    remarks = (remarks + line)[-(2**14) :]
                elif len(file) <= MOST_BYTES:
                    file += line
            elif word == "next":
                wanted.put(True)
            elif word == "started" and not heard.stopped:
                watch.start()
            elif word == "failed":
                heard.failure = rest
            elif word == "file":
                file, name = bytearray(), names.get(rest)
            elif word == "sent" and name:
                if len(file) > MOST_BYTES:
                    heard.failure = f"{name} is larger than {MOST_BYTES >> 20} MB"
                heard.collected[name], name = bytes(file[:-1]), None
            elif word == "ended" and rest.isdecimal():
                heard.status = int(rest)
                over.set()
    heard.remarks = "\n".join(filter(None, remarks.decode(errors="replace").splitlines()))
