"""Packages that no source names, and that must follow the runtime all the same."""

from collections.abc import Callable, Sequence

from whybreak.factors.factor import Context, Factor


def followers(name: str, releases: Sequence[str], context: Context, note: Callable[[str], None]) -> list[Factor]:
    return []
