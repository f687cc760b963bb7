"""Whether two lines say the same thing."""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from enum import IntEnum
from functools import cached_property, lru_cache
from itertools import pairwise

_TOKEN = re.compile(r"[\w<>]+")
_SUBJECT = re.compile(r"\b[A-Z][A-Z\d]*(?:_[A-Z\d]+)+\b(?!=|['\"]: )|(?<=['\"])[A-Za-z][\w.]*(?=['\"](?!: ))")
_ABOUT_HTTP = re.compile(r"(?i)status|http|response|(?:Client|Server) Error|\b20[014]\b")
_HTTP_FAILURE = re.compile(r"(?<![\w.:-])(?:4[0-2]\d|50\d)(?![\w.-])")
_COMPARES = re.compile(r"\bassert |[!=]=|[Ee]xpected\b|not found in|not equal|differ")
_LACKS_A_METHOD = re.compile(r"(?<![\w$.])([\w$]{1,80})(\.(?!default\b)[\w$]+ is not (?:a function|iterable))")
"""JavaScript names the variable that lacks it, which a minifier cuts down to a letter or two."""
FEW = 2
"""A line that names more than this is taken for an echo of the setup, not for a message about those names."""
_STAND_INS = "None undefined null unset <path> <id> <redacted> <time> <duration>"
_LEVELS = {"trace", "debug", "info", "warn", "warning", "err", "error", "fatal", "critical"}
BRIEF = 3
"""A line of fewer words, such as "build failed", may be said of any failure."""


class Likeness(IntEnum):
    NONE = 0
    LOOSE = 1
    """Most of the words are the same."""
    SIMILAR = 2
    """The same but for numbers, an echo of the setup, or words added or cut off."""
    SAME = 3


class Wording:
    def __init__(self, names: Iterable[str], values: Iterable[str]) -> None:
        """The names and values that differ, which a failure may repeat without being about them."""
        self._texts = list(names), list(values)
        self._words = lru_cache(maxsize=4096)(self._stable_words)
        self.least = Likeness.SIMILAR

    @cached_property
    def _values(self) -> set[str]:
        return set(_TOKEN.findall(" ".join([*self._texts[1], _STAND_INS])))

    @cached_property
    def _echoes(self) -> set[str]:
        return self._values.union(_TOKEN.findall(" ".join(self._texts[0])))

    def _stable_words(self, line: str) -> tuple[str, ...]:
        echoes = self._echoes
        words = (w for w in _TOKEN.findall(line) if w not in echoes and not any(map(str.isdigit, w)))
        # A value may be part of a name, as in orders_staging, or be put in capitals.
        words = ("_".join(p for p in w.split("_") if echoes.isdisjoint((p, p.lower()))).lower() for w in words)
        return tuple(word for word in words if word and word not in _LEVELS)

    def of_lines(self, one: str, other: str) -> Likeness:
        """A format or a level of detail adds words to a message. Another failure replaces some."""
        if one == other:
            return Likeness.SAME
        if any(len(found[1]) < 3 for found in filter(None, map(_LACKS_A_METHOD.search, (one, other)))):
            one, other = (_LACKS_A_METHOD.sub(r"\2", line) for line in (one, other))
        one, other = sorted((one, other), key=lambda line: len(self._words(line)))
        shorter, longer = self._words(one), self._words(other)
        alike = shorter == longer or (_within(shorter, longer) and self._names(one) <= self._names(other))
        if shorter and alike and not (self._differ_in_subject(one, other) or self._differ_in_status(one, other)):
            return Likeness.SIMILAR
        if self.least is Likeness.LOOSE and shorter and SequenceMatcher(None, shorter, longer).ratio() >= 0.5:
            return Likeness.LOOSE
        return Likeness.NONE

    def _differ_in_subject(self, one: str, other: str) -> bool:
        """As "No module named 'boto3'" and "'psycopg2'" do, or two missing variables."""
        own, others = self._subjects(one), self._subjects(other)
        return 0 < len(own) <= FEW and 0 < len(others) <= FEW and own.isdisjoint(others)

    def _subjects(self, line: str) -> set[str]:
        """The names that a line is about, without their numbers. Those that hold a value only echo it."""
        subjects = set()
        for name in _SUBJECT.findall(line):
            parts = [name] if name.isupper() else [name, *re.split(r"[._]", name)]
            if self._values.isdisjoint([*parts, name.lower()]):
                subjects.add(re.sub(r"\d", "", name))
        return subjects

    def _differ_in_status(self, one: str, other: str) -> bool:
        """Most numbers change harmlessly. A 403 and a 413 are two failures."""
        own, others = (
            set(_HTTP_FAILURE.findall(line)) - self._values if _ABOUT_HTTP.search(line) else set()
            for line in (one, other)
        )
        return bool(own and others) and own.isdisjoint(others)

    def _differ_in_prose(self, one: str, other: str) -> bool:
        """The values that an assertion compares may be anything. A message that it passes on is an error's own."""
        own, others = set(self._words(one)), set(self._words(other))
        is_prose = self.least > Likeness.LOOSE and not _COMPARES.search(f"{one} {other}")
        return is_prose and min(len(own - others), len(others - own)) >= BRIEF

    def _names(self, line: str) -> int:
        """How many words were set aside that may yet be what the line is about, as in "No module named psycopg2"."""
        words = (word.lower() for word in _TOKEN.findall(line) if word[0].isalpha())
        return sum(word not in self._words(line) and word not in _LEVELS for word in words)


def _within(shorter: Sequence[str], longer: Sequence[str]) -> bool:
    """Whether all the words of a line are in another, the last perhaps cut short."""
    if len(shorter) < BRIEF:
        return tuple(shorter) in set(pairwise(longer))
    cut = len(longer) > len(shorter) > BRIEF and longer[len(shorter) - 1].startswith(shorter[-1])
    return set(shorter[:-1] if cut else shorter) <= set(longer)
