"""The one place where secrets are taken out. Reports, events, errors and signatures all pass through it."""

import base64
import itertools
import json
import re
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar
from urllib.parse import quote, unquote

from msgspec import Struct, structs

from whybreak.model.report import Change, NotVaried
from whybreak.report import secrets

HIDDEN = "<redacted>"
CHANGED = "<redacted, changed>"
SHORTEST = 4
"""A shorter secret is hidden under its name, but is not looked for in other text."""
T = TypeVar("T")


class Redactor:
    """Hides what looks like a secret, and any secret that it has been shown under a name."""

    def __init__(self, *, enabled: bool = True) -> None:
        self._enabled = enabled
        self._known: set[str] = set()
        self._pattern: re.Pattern[str] | None = None

    def learn(self, values: Iterable[tuple[str, str]]) -> None:
        """Remember the secrets among some named values, in each form that a program may print them in."""
        for name, value in values:
            for start, end in self._spans(name, value):
                secret = value[start:end]
                inner = re.findall(r"(?:=|^(?:Bearer|Basic|Token) )([^\s;=]{6,})", secret)
                for part in (secret, secret.strip("\"' "), *inner, *(s for s in secret.splitlines() if len(s) >= 8)):
                    raw = part.encode("utf-8", "replace")
                    forms = {part, unquote(part), quote(raw, safe=""), json.dumps(part)[1:-1], repr(part)[1:-1]}
                    if len(part) >= SHORTEST:
                        self._known |= forms | {base64.b64encode(raw).decode()}
        known = sorted(self._known, key=len, reverse=True)
        words = (re.escape(s) if len(s) >= 8 else rf"(?<![A-Za-z0-9]){re.escape(s)}(?![A-Za-z0-9])" for s in known)
        self._pattern = re.compile("|".join(words)) if known else None

    def learn_arguments(self, command: Sequence[str]) -> None:
        flags = [(flag, word) for flag, word in itertools.pairwise(command) if flag.startswith("--")]
        self.learn((flag, word) for flag, word in flags if "=" not in flag and not word.startswith("-"))
        self.learn([("", " ".join(command)), *(("", word) for word in command)])

    def text(self, text: str) -> str:
        return self.value("", text)

    def value(self, name: str, value: str) -> str:
        if not self._enabled:
            return value
        found = self._spans(name, value)
        if self._pattern:
            # A password such as `postgres` need not take a URL's scheme with it.
            found += [m.span() for m in self._pattern.finditer(value) if not value.startswith("://", m.end())]
        pieces, position = [], 0
        for start, end in sorted(found):
            if start >= position:
                pieces += [value[position:start], HIDDEN]
            position = max(position, end)
        return "".join([*pieces, value[position:]])

    @staticmethod
    def _spans(name: str, value: str) -> list[tuple[int, int]]:
        found = (
            [s for s in secrets.spans(value, name) if not value.startswith("<redacted", s[0])] if len(value) > 5 else []
        )
        if not name or not secrets.is_secret_value(name, value):
            return found
        if url := re.match(r"\"?[\w+.:-]+://(?:[^\s/]*@)?[^\s/@]+/?", value):
            hook = "hook" in name.lower() or not found
            return found + [(url.end(), len(value))] * (hook and url.end() < len(value))
        return [(0, len(value))]

    def deep(self, data: T) -> T:
        """A report, an event or any part of one, with every text redacted and fit to be written as UTF-8."""
        result: Any = data
        if type(data) is str:
            result = _encodable(self.text(str(data)))
        elif isinstance(data, Change):
            result = self._change(data)
        elif isinstance(data, NotVaried):
            result = NotVaried(_encodable(data.name), self.deep(data.reason))
        elif isinstance(data, tuple) and data and not isinstance(data[0], int):
            result = tuple(map(self.deep, data))
        elif isinstance(data, Struct):
            fields = (name for name in data.__struct_fields__ if name not in _OURS)
            result = structs.replace(data, **{name: self.deep(getattr(data, name)) for name in fields})
        return result  # type: ignore[no-any-return]

    def _change(self, change: Change) -> Change:
        # A package called `jsonwebtoken` has a version, not a secret.
        name = change.name if change.kind in ("env", "config") else ""
        good, bad = (side and _encodable(self.value(name, side)) for side in (change.good, change.bad))
        if bad and good == bad and change.good != change.bad:
            bad = bad.replace(HIDDEN, CHANGED)
        narrowed = change.narrowed and tuple(_encodable(self.value(name, piece)) for piece in change.narrowed)
        return structs.replace(
            change, name=_encodable(change.name), good=good, bad=bad, narrowed=narrowed, note=self.deep(change.note)
        )


_OURS = frozenset({"status", "trials", "varied", "reproduce"})
"""Fields that hold only our own words and names, or that are put together from redacted parts."""


def _encodable(text: str) -> str:
    """Bytes that were not UTF-8 are spelled out, as in `\\xff`."""
    return text if text.isascii() else text.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")
