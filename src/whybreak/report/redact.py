"""The one place where secrets are taken out. Reports, events, errors and signatures all pass through it."""

import base64
import html
import itertools
import json
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar
from urllib.parse import quote, quote_plus, unquote

from msgspec import Struct, structs

from whybreak.model.report import Change, NotVaried, Report
from whybreak.report.secret_names import Says, is_secret_value, says
from whybreak.report.secrets import Span, spans

HIDDEN = "<redacted>"
CHANGED = "<redacted, changed>"
SHORTEST = 4
"""A shorter secret is hidden under its name, but is not looked for in other text."""
_EVERYDAY = frozenset(
    """
    admin default development example guest local localhost mongo mysql pass password postgres production rabbitmq
    redis root secret test testing tests token user
    """.split()
)
"""Nor are these, which stand in as passwords for tests. Hiding them in `npm test` would only tell what they are."""
_ELLIPSIS = re.compile(r"\.{3,}|…")
_LONGEST_STUMP = 250
_URL = re.compile(r"\"?[\w+.:-]+://(?:[^\s/]*@)?[^\s/@]*/?")
T = TypeVar("T")


class Redactor:
    """Hides what looks like a secret, and any secret that it has been shown under a name."""

    def __init__(self, *, enabled: bool = True) -> None:
        self._enabled = enabled
        self._known: list[str] = []
        self._backwards: list[str] = []
        self._all = ""
        self._pattern: re.Pattern[str] | None = None

    def learn(self, values: Iterable[tuple[str, str]]) -> None:
        """Remember the secrets among some named values, in each form that a program may print them in."""
        found = {value[start:end] for name, value in values for start, end in _recognised(name, value)}
        known = {*self._known, *(form for secret in found for form in _forms(secret))}
        self._known, self._backwards = sorted(known), sorted(secret[::-1] for secret in known)
        self._all = "\0".join(known)
        words = (_alone(s) if len(s) < 8 else re.escape(s) for s in sorted(known, key=len, reverse=True))
        self._pattern = re.compile("|".join(words)) if known else None

    def learn_arguments(self, command: Sequence[str]) -> None:
        flags = [(flag, word) for flag, word in itertools.pairwise(command) if re.fullmatch(r"-[\w.-]+", flag)]
        self.learn((flag, word) for flag, word in flags if says(flag) >= Says.SECRET and not word.startswith("-"))
        self.learn([("", " ".join(command)), *(("", word) for word in command)])

    def text(self, text: str) -> str:
        return self.value("", text)

    def value(self, name: str, value: str) -> str:
        return _hide(value, self._spans(name, value))

    def _spans(self, name: str, value: str) -> list[Span]:
        if not self._enabled:
            return []
        found = _recognised(name, value)
        if self._pattern:
            found += (match.span() for match in self._pattern.finditer(value))
            found += self._cut_short(value)
        return found

    def _cut_short(self, text: str) -> Iterator[Span]:
        """What a test runner leaves of a known secret: its start before an ellipsis, its end after one, or between."""
        edges = [0, *(edge for cut in _ELLIPSIS.finditer(text) for edge in cut.span()), len(text)]
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            if end < len(text):
                yield end - _stump(text[max(end - _LONGEST_STUMP, start) : end], self._known), end
            if start:
                yield start, start + _stump(text[start : min(start + _LONGEST_STUMP, end)][::-1], self._backwards)
            if start and end < len(text) and end - start >= SHORTEST and text[start:end] in self._all:
                yield start, end

    def deep(self, data: T) -> T:
        """A report, an event or any part of one, with every text redacted and fit to be written as UTF-8."""
        result: Any = data
        if type(data) is str:
            result = _encodable(self.text(str(data)))
        elif isinstance(data, Change):
            result = self._change(data)
        elif isinstance(data, NotVaried):
            result = NotVaried(self._name(data.name), self.deep(data.reason))
        elif isinstance(data, tuple) and data and not isinstance(data[0], int):
            result = tuple(map(self.deep, data))
        elif isinstance(data, Struct):
            fields = (name for name in data.__struct_fields__ if name not in _OURS)
            result = structs.replace(data, **{name: self.deep(getattr(data, name)) for name in fields})
            if isinstance(data, Report):
                result = structs.replace(result, varied=tuple(map(self._name, data.varied)))
        return result  # type: ignore[no-any-return]

    def _name(self, name: str) -> str:
        """Of a difference. It may look random without being a secret, but a setting's key may be an address."""
        return _encodable(self.text(name) if ":~1~1" in name else name)

    def _change(self, change: Change) -> Change:
        # A package called `jsonwebtoken` has a version, not a secret.
        name = change.name if change.kind in ("env", "config") else ""
        good, bad = (side and _encodable(self.value(name, side)) for side in (change.good, change.bad))
        if bad and good == bad and change.good != change.bad:
            bad = bad.replace(HIDDEN, CHANGED)
        narrowed = change.narrowed and tuple(_encodable(self._piece(name, piece, change)) for piece in change.narrowed)
        return structs.replace(
            change, name=self._name(change.name), good=good, bad=bad, narrowed=narrowed, note=self.deep(change.note)
        )

    def _piece(self, name: str, label: str, change: Change) -> str:
        """A value may have been split in the middle of a secret, so a piece also loses what it loses in the whole."""
        piece = label.removeprefix("without ")
        whole, found = (change.bad if piece == label else change.good) or "", self._spans(name, piece)
        if (at := whole.find(piece)) >= 0:
            found += ((max(start - at, 0), min(end - at, len(piece))) for start, end in self._spans(name, whole))
        return label.removesuffix(piece) + _hide(piece, found)


_OURS = frozenset({"status", "trials", "varied", "reproduce"})
"""Fields that hold only our own words and names, or that are put together from redacted parts."""


def _recognised(name: str, value: str) -> list[Span]:
    found = [s for s in spans(value, name) if not value.startswith("<redacted", s[0])] if len(value) > 5 else []
    if not name or not is_secret_value(name, value):
        return found
    if url := _URL.match(value):
        # With no password in it, a web address is secret by its path. nginx's proxy_pass is no password.
        by_path = "hook" in name.lower() or (not found and "http" in url[0] and says(name) < Says.PASSWORD)
        return found + [(url.end(), len(value))] * by_path
    return [*found, (0, len(value))]


def _forms(secret: str) -> Iterator[str]:
    inner = re.findall(r"(?:=|^(?:Bearer|Basic|Token) )([^\s;=]{6,})", secret)
    lines = (line.strip() for line in secret.splitlines() if len(line.strip()) >= 8)
    for part in {secret, secret.strip("\"' \n"), *inner, *lines, *map(str.strip, secret.split(","))}:
        if len(part) >= SHORTEST and part.lower() not in _EVERYDAY:
            raw = part.encode("utf-8", "replace")
            yield from (part, unquote(part), quote(raw, safe=""), quote_plus(raw), base64.b64encode(raw).decode())
            yield from (json.dumps(part)[1:-1], repr(part)[1:-1], repr(raw)[2:-1])
            yield from (html.escape(part), html.escape(part, quote=False), part.replace("'", "'\\''"))
            yield re.sub(r"[^\w%+./:=@#~-]", r"\\\g<0>", part)  # as `printf %q` has it


def _alone(secret: str) -> str:
    """A pattern for a short secret that is not part of a longer name or number."""
    edge = r"\w" if secret.isalpha() else "[A-Za-z0-9]"
    return rf"{re.escape(secret)}(?<!{edge}{re.escape(secret)})(?!{edge})"


def _stump(text: str, known: Sequence[str]) -> int:
    """How much of a text's end is the start of a known secret."""
    for start in range(len(text) - SHORTEST + 1):
        if not text[start - 1 : start].isalnum():
            stump = text[start:]
            at = bisect_left(known, stump)
            if at < len(known) and known[at].startswith(stump) and _EVERYDAY.isdisjoint((stump, stump[::-1])):
                return len(stump)
    return 0


def _hide(text: str, found: Iterable[Span]) -> str:
    pieces, position = [], 0
    for start, end in sorted(span for span in found if span[0] < span[1]):
        if start >= position:
            pieces += [text[position:start], HIDDEN]
        position = max(position, end)
    return "".join([*pieces, text[position:]])


def _encodable(text: str) -> str:
    """Bytes that were not UTF-8 are spelled out, as in `\\xff`."""
    return text if text.isascii() else text.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")
