"""Save each outcome as it comes, so that a search that was stopped can go on.

The file is JSON Lines: a header with a salt, then one line for each outcome. A line holds a key, a set of
positions and an outcome, and never a name or a value. The key is a slow, salted hash of the fingerprint, so
that a short secret among the inputs cannot be guessed from it.
"""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from whybreak.folders import cache_folder, write_private
from whybreak.model.events import Notice
from whybreak.model.outcome import Outcome, Purpose
from whybreak.model.plan import Plan
from whybreak.runners.runner import Runner, Venue
from whybreak.search import Trial
from whybreak.trial.fingerprint import fingerprint

MOST_LINES = 5000
Hex = Annotated[str, msgspec.Meta(pattern="^[0-9a-f]+$")]


class _Header(msgspec.Struct):
    whybreak_cache: Literal[1]
    salt: Hex


class _Line(msgspec.Struct):
    key: str
    applied: Hex = "0"
    attempt: int = 0
    outcome: Outcome | None = None
    """None voids the key's earlier lines."""


class Cache:
    def __init__(self, path: Path, key: str, lines: Sequence[_Line], size: int) -> None:
        self._path, self._key = path, key
        self._known: dict[Trial, Outcome] = {}
        for line in (line for line in lines if line.key == key):
            if line.outcome is None:
                self._known.clear()
            elif (mask := int(line.applied, 16)).bit_length() <= size:
                self._known[Trial(mask, Purpose.SEARCH, line.attempt)] = line.outcome

    def load(self) -> list[tuple[Trial, Outcome]]:
        return list(self._known.items())

    def save(self, trial: Trial, outcome: Outcome) -> None:
        if outcome is not Outcome.UNJUDGED:  # a timeout or a registry that was down need not come again
            self._append(_Line(self._key, f"{trial.mask:x}", trial.attempt, outcome))

    def forget(self) -> None:
        self._append(_Line(self._key))

    def _append(self, line: _Line) -> None:
        with suppress(OSError), self._path.open("ab", buffering=0) as file:
            file.write(msgspec.json.encode(line) + b"\n")


def open_cache(
    venue: Venue, runner: Runner, command: Sequence[str], plans: Sequence[Plan], keys: Sequence[str], stdin: str
) -> Cache | None:
    """`plans` are those of the two baselines, and `keys` name the differences in order."""
    name = hashlib.sha256(os.fsencode(venue.project)).hexdigest()[:24]
    path = Path(venue.options.cache_file or cache_folder() / "outcomes" / f"{name}.jsonl").absolute()
    try:
        header, lines = _read(path, venue)
    except OSError as error:
        venue.notify(Notice(f"Going on without a cache: {path}: {error.strerror}."))
        return None
    digest = fingerprint(venue, runner, command, plans, (keys, stdin))
    key = hashlib.scrypt(digest, salt=header.salt.encode(), n=2**14, r=8, p=1, dklen=16).hex()
    return Cache(path, key, lines, len(keys))


def _read(path: Path, venue: Venue) -> tuple[_Header, list[_Line]]:
    header, lines = _Header(1, os.urandom(16).hex()), []
    data = path.read_bytes() if path.exists() else b""
    if data:
        first, *rest = data.split(b"\n")
        try:
            # The last piece is empty, or a line that a crash cut short.
            header, lines = (
                msgspec.json.decode(first, type=_Header),
                [msgspec.json.decode(x, type=_Line) for x in rest[:-1]],
            )
        except (msgspec.DecodeError, UnicodeDecodeError):
            aside = path.replace(path.with_name(f"{path.name}.damaged"))
            venue.notify(Notice(f"The cache is damaged, and was set aside as {aside}."))
    if not (path.exists() and data.endswith(b"\n")) or len(lines) > MOST_LINES:
        write_private(path, b"".join(msgspec.json.encode(x) + b"\n" for x in (header, *lines[-MOST_LINES // 2 :])))
    return header, lines
