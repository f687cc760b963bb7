"""Take a run's output as it comes, in bounded memory."""

import re
from collections import deque

KEPT = 2**20
"""Bytes kept from the start of the output, and as many from its end."""
OVERLAP = 2**16
"""A match may be this long and still be found anywhere in the output."""
_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][A-Z0-9])")


def plain(text: str) -> str:
    """Without colour and cursor codes, and with plain line ends."""
    return (_ESCAPES.sub("", text) if "\x1b" in text else text).replace("\r\n", "\n")


class Output:
    """Keeps the output's two ends, and looks for a pattern in all of it."""

    def __init__(self, pattern: re.Pattern[str] | None = None) -> None:
        self._pattern = pattern
        self._head = bytearray()
        self._tail: deque[bytes] = deque()
        self._tail_size = 0
        self._cut = False
        self._unsearched = bytearray()
        self._matched = False

    def feed(self, chunk: bytes) -> None:
        if len(self._head) < KEPT:
            self._head += chunk
        else:
            self._tail.append(chunk)
            self._tail_size += len(chunk)
            while self._tail_size - len(self._tail[0]) >= KEPT:
                self._tail_size -= len(self._tail.popleft())
                self._cut = True
        if self._pattern and not self._matched:
            self._unsearched += chunk
            if len(self._unsearched) >= KEPT:
                # Windows begin and end at line ends where they can, so that ^ and $ keep their meaning.
                end = self._unsearched.rfind(b"\n", KEPT // 2) + 1 or len(self._unsearched)
                self._search(self._unsearched[:end])
                del self._unsearched[
                    : self._unsearched.rfind(b"\n", end - 2 * OVERLAP, end - OVERLAP) + 1 or end - OVERLAP
                ]

    def _search(self, window: bytearray) -> None:
        assert self._pattern
        text = window.decode("utf-8", "surrogateescape")
        cleaned = plain(text)
        self._matched = bool(self._pattern.search(text) or (len(cleaned) < len(text) and self._pattern.search(cleaned)))

    def matched(self) -> bool:
        if self._pattern and not self._matched:
            self._search(self._unsearched)
        return self._matched

    def text(self) -> str:
        head, tail = bytes(self._head), b"".join(self._tail)
        if self._cut:
            # The torn lines go too: half a secret would not be recognised.
            head = (head.rpartition(b"\n")[0] or head[:-OVERLAP]) + b"\n[...]\n"
            tail = tail.partition(b"\n")[2] or tail[OVERLAP:]
        return plain((head + tail).decode("utf-8", "surrogateescape"))
