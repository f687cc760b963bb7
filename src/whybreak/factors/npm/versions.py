"""npm's version ranges."""

import re
from collections.abc import Iterable
from functools import lru_cache

from semantic_version import NpmSpec, Version

from whybreak.model.npm import VERSION, NpmPackage


def parsed(version: str) -> Version:
    try:
        return Version(version).truncate("prerelease")
    except ValueError:
        return Version("0.0.0")


@lru_cache(2**16)
def admits(wanted: str, version: str) -> bool:
    """Whether a version is in a range. A tag or an address says nothing of versions, and admits any."""
    text = re.sub(r"^npm:(?:@?[^@]+@)?", "", wanted.strip())
    text = re.sub(r"(?<=[<>=~^])\s*v?|(?<![^\s|])v(?=\d)", "", re.sub(r"\s+", " ", text).replace("~>", "~"))
    try:
        return text in ("", "*") or not VERSION.fullmatch(version) or parsed(version) in NpmSpec(text)
    except (ValueError, AttributeError):  # the library raises both for what is no range
        return True


def between(good: str, bad: str, published: Iterable[str]) -> list[str]:
    """The releases from one to the other, both included. Pre-releases count only on the way to or from one."""
    low, high = sorted([parsed(good), parsed(bad)])
    lines = {end.truncate() for end in (low, high) if end.prerelease}
    inner = (
        v for v in published if low < (one := parsed(v)) < high and (not one.prerelease or one.truncate() in lines)
    )
    return [good, *sorted(inner, key=parsed, reverse=parsed(bad) < parsed(good)), bad]


def prior(good: NpmPackage | None, bad: NpmPackage | None, direct: bool) -> float:
    """A step that semantic versioning lets break things, such as one from a pre-release, does so most often."""
    if good is None or bad is None:
        return 0.3
    one, other = sorted([parsed(good.version), parsed(bad.version)])
    step = 6.0 if one.prerelease or not admits(f"^{one}", str(other)) else 1.5 if one.minor != other.minor else 0.6
    return step * (1.5 if direct else 1.0)
