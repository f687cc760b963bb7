"""Follow the links between packages that must move together."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import TypeVar

T = TypeVar("T")


def inverse(required: Mapping[T, Collection[T]]) -> dict[T, set[T]]:
    """For each, those that require it."""
    needed_by = defaultdict(set)
    for one, others in required.items():
        for other in others:
            needed_by[other].add(one)
    return needed_by


def closure(required: Mapping[T, Collection[T]], starts: Collection[T]) -> set[T]:
    reached, frontier = set(starts), list(starts)
    while frontier:
        fresh = set(required.get(frontier.pop(), ())) - reached
        reached |= fresh
        frontier += fresh
    return reached
