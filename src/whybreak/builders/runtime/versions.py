"""The one grammar of runtime versions. Only text that fits it ever reaches a path or an argument."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

TITLES = {"python": "Python", "node": "Node"}
_VERSION = re.compile(
    r"(?P<family>pypy|graalpy)?(?P<numbers>[0-9]{1,4}(?:\.[0-9]{1,4}){0,2})(?P<early>(?:a|b|rc)[0-9]{1,2})?(?P<build>t)?"
)


@dataclass(frozen=True)
class Version:
    """A release, or with fewer than three numbers a series: `3.12.1`, `20`, `3.14.0rc1`, `3.13t`, `pypy3.10`."""

    numbers: tuple[int, ...]
    early: str = ""
    """The mark of a pre-release."""
    family: str = ""
    """Empty for CPython and Node."""
    build: str = ""
    """`t` for a free-threaded Python."""

    @staticmethod
    def parse(text: str) -> "Version | None":
        if found := _VERSION.fullmatch(text):
            numbers = tuple(map(int, found["numbers"].split(".")))
            return Version(numbers, *(found[part] or "" for part in ("early", "family", "build")))
        return None

    def __str__(self) -> str:
        return f"{self.family}{'.'.join(map(str, self.numbers))}{self.early}{self.build}"

    @property
    def exact(self) -> bool:
        return len(self.numbers) == 3

    @property
    def order(self) -> tuple[tuple[int, ...], bool, str]:
        return self.numbers, not self.early, self.early

    def covers(self, release: "Version") -> bool:
        return (
            (self.family, self.build) == (release.family, release.build)
            and release.numbers[: len(self.numbers)] == self.numbers
            and (self.early == release.early or not self.exact)
        )

    def newest(self, releases: "Iterable[Version]") -> "Version | None":
        """The newest of them that it covers. A pre-release is taken only if there is nothing else."""
        return max(filter(self.covers, releases), key=lambda release: (not release.early, release.order), default=None)


def releases_in(texts: Iterable[str]) -> set[Version]:
    return {version for text in texts if (version := Version.parse(text)) and version.exact}
