"""The differences as the search sees them: a weight each, and which require which."""

from collections.abc import Iterable, Mapping, Sequence

from whybreak.search.ledger import indices_of, mask_of


class Space:
    """Differences that require each other in a circle form one unit, named by the first of them."""

    def __init__(self, weights: Sequence[float], requires: Mapping[int, Iterable[int]] | None = None) -> None:
        self.weights = weights
        self.everything = (1 << len(weights)) - 1
        self._closures = _close({index: list(others) for index, others in (requires or {}).items()})
        self.has_requirements = bool(self._closures)
        self._tied: dict[int, list[int]] = {}
        by_closure: dict[int, list[int]] = {}
        for index in sorted(self._closures):
            self._tied[index] = by_closure.setdefault(self._closures[index], [])
            self._tied[index].append(index)

    def closure(self, index: int) -> int:
        """A difference with all that it requires."""
        return self._closures.get(index) or 1 << index

    def applied(self, members: Iterable[int]) -> int:
        """The set that a trial of these members holds."""
        mask = 0
        for member in members:
            mask |= self.closure(member)
        return mask

    def without(self, mask: int, members: Iterable[int]) -> int:
        """A set less some members, and less whatever requires them."""
        gone = mask_of(members)
        return mask & ~gone & ~mask_of(index for index, needs in self._closures.items() if needs & gone)

    def tied(self, unit: int) -> list[int]:
        """The differences of a unit."""
        return self._tied.get(unit) or [unit]

    def related(self, unit: int, others: Iterable[int]) -> bool:
        """Whether a unit requires one of some others, or is required by one."""
        return any(self.closure(unit) >> other & 1 or self.closure(other) >> unit & 1 for other in others)

    def weight(self, unit: int) -> float:
        return sum(self.weights[index] for index in self._tied[unit]) if unit in self._tied else self.weights[unit]

    def order(self, mask: int) -> list[int]:
        """The units of a set, likeliest first, but each after those that it requires."""
        units = sorted((i for i in indices_of(mask) if self.tied(i)[0] == i), key=self.weight, reverse=True)
        present = set(units)
        placed: dict[int, None] = {}
        for unit in units:
            if unit in self._closures:
                required = (index for index in indices_of(self._closures[unit]) if index in present)
                placed.update(dict.fromkeys(sorted(required, key=lambda i: self.closure(i).bit_count())))
            placed[unit] = None
        return list(placed)

    def untie(self, index: int) -> None:
        """Let a difference move without the rest of its unit: a trial has shown that it can."""
        others = [other for other in self.tied(index) if other != index]
        self._closures[index] &= ~mask_of(others)
        self._tied.update(dict.fromkeys(others, others))
        self._tied[index] = [index]


def _close(requires: Mapping[int, list[int]]) -> dict[int, int]:
    closures = {}
    for start in (index for index, others in requires.items() if others):
        reached, frontier = {start}, [start]
        while frontier:
            fresh = set(requires.get(frontier.pop(), ())) - reached
            reached |= fresh
            frontier += fresh
        closures[start] = mask_of(reached)
    return closures
