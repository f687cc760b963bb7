"""Shrink a set that shows the bug to a cause, believing each run.

Invariant: `found` and `pool` together are a set that ran and showed the bug. The shortest prefix of
`pool` that still does ends in a member; all after it are dropped. An empty prefix ends the search.
"""

from bisect import bisect_left
from collections.abc import Callable
from itertools import accumulate
from operator import or_

from whybreak.model.outcome import Outcome, Purpose
from whybreak.search.belief import Belief
from whybreak.search.cuts import choose_cuts
from whybreak.search.ledger import Ledger, Strategy, Trial, within
from whybreak.search.space import Space

WORTH_A_GUESS = 0.25
"""Below this chance, a cut tells more than a guess saves. Set by simulation."""
DETOURS = 3
"""After this many cuts that cannot be judged, look for the difference that spoils them."""


class PrefixSearch:
    """One descent from a set to a cause. All that it knows of runs it reads from the ledger."""

    def __init__(
        self,
        space: Space,
        ledger: Ledger,
        start: int,
        repeat: int,
        on_suspects: Callable[[int, float], None],
        sought: Outcome = Outcome.BUG,
    ) -> None:
        """`sought` stands for the bug. More differences may cure another failure, so no larger set clears it."""
        self._sought, self._widest = sought, space.everything if sought is Outcome.BUG else start
        self._space, self._ledger, self._repeat, self._on_suspects = space, ledger, repeat, on_suspects
        self._witness = start
        self._found: list[int] = []
        self._deferred: set[int] = set()
        pool = space.order(start)
        self._belief = Belief({unit: space.weight(unit) for unit in pool})
        self._arrange(pool)

    def run(self) -> Strategy[list[int]]:
        while True:
            low, high = self._window()
            self._on_suspects(self._witness, self._runs_left(low, high))
            if unsure := self._short_of_repeats():
                yield unsure
            elif high == 0:
                return self._found
            elif self._witness == self._with_only(high - 1) != self._prefixes[high]:
                self._arrange([unit for unit in self._pool if self._witness >> unit & 1])
            elif trials := self._guess(low, high) or self._trials(low, high):
                yield trials
            elif not self._defer_spoiler(low, high):
                self._found.append(self._pool[high - 1])
                self._deferred.clear()
                self._arrange([unit for unit in self._pool[: high - 1] if self._witness >> unit & 1])

    def _arrange(self, pool: list[int]) -> None:
        base = self._space.applied(self._found)
        self._pool = [unit for unit in pool if not base >> unit & 1]
        self._prefixes = list(accumulate(map(self._space.closure, self._pool), or_, initial=base))
        self._chances, self._alone = self._belief.weigh(self._found, self._pool)

    def _with_only(self, position: int) -> int:
        """The members found, and one of the pool."""
        return self._prefixes[0] | self._space.closure(self._pool[position])

    def _shortest_holding(self, mask: int) -> int:
        return bisect_left(self._prefixes, True, key=lambda prefix: within(mask, prefix))

    def _window(self) -> tuple[int, int]:
        """The longest prefix known to pass (or -1), and the shortest known to show the bug."""
        base, whole = self._prefixes[0], self._prefixes[-1]
        failing = [mask for mask in self._ledger.sets(self._sought) if within(base, mask) and within(mask, whole)]
        self._witness = min(failing, key=lambda mask: (self._shortest_holding(mask), mask.bit_count()), default=whole)
        high = self._shortest_holding(self._witness)
        passing = (
            bisect_left(self._prefixes, True, key=lambda prefix: not within(prefix, mask)) - 1
            for mask in self._ledger.sets(Outcome.PASS)
            if within(mask, self._widest)
        )
        # A pass at or past `high` means that something hid the bug there, and says nothing of shorter prefixes.
        return max((length for length in passing if length < high), default=-1 if base else 0), high

    def _cuts_among(self, masks: list[int], low: int, high: int) -> list[int]:
        lengths = ((self._shortest_holding(mask), mask) for mask in masks)
        return sorted({at for at, mask in lengths if low < at < high and self._prefixes[at] == mask})

    def _spoiled(self, low: int, high: int) -> list[int]:
        return self._cuts_among(self._ledger.sets(*set(Outcome) - {Outcome.PASS, self._sought}), low, high)

    def _short_of_repeats(self) -> list[Trial]:
        if self._repeat == 1:
            return []
        begun = (mask for mask in self._ledger.sets(*Outcome) if self._ledger.outcomes(mask, Purpose.SEARCH))
        return [trial for mask in begun for trial in self._ledger.missing(mask, Purpose.SEARCH, self._repeat)]

    def _guess(self, low: int, high: int) -> list[Trial]:
        """If the next suspect may well complete the cause alone, ask just that: a yes ends the descent."""
        if low < 0 or high - low < 2 or self._ledger.width > 1:
            return []
        for at in range(low, high):
            if not self._ledger.outcomes(mask := self._with_only(at)):
                likely = self._alone[at] > WORTH_A_GUESS * (self._chances[high] - self._chances[low])
                return self._ledger.missing(mask, Purpose.SEARCH, self._repeat) if likely else []
            refuted, self._alone[at] = self._alone[at], 0.0
            self._chances[at + 1 :] = [chance - refuted for chance in self._chances[at + 1 :]]
        return []

    def _trials(self, low: int, high: int) -> list[Trial]:
        width = max(self._ledger.width // self._repeat, 1)
        spoiled = self._spoiled(low, high)
        if len(spoiled) >= DETOURS:
            if spoiled[0] > low + 1:
                high = spoiled[0]
            elif self._can_defer(low):
                return []
            else:
                low = spoiled[-1]
            spoiled = []
        searching = [trial.mask for trial in self._ledger.running if trial.purpose is Purpose.SEARCH]
        cuts = self._cuts_among(searching, low, high)
        cuts += choose_cuts(self._chances, {low, high, *spoiled, *cuts}, width - len(cuts))
        masks = [self._prefixes[cut] for cut in cuts]
        if 0 < len(masks) < width:
            # Spare workers ask whether each candidate, if it is the member, completes the cause.
            guesses = map(self._with_only, range(max(low, 0), high))
            masks += [mask for mask in guesses if mask not in masks and not self._ledger.outcomes(mask)]
        return [trial for mask in masks[:width] for trial in self._ledger.missing(mask, Purpose.SEARCH, self._repeat)]

    def _can_defer(self, low: int) -> bool:
        return low >= 0 and self._pool[low] not in self._deferred

    def _defer_spoiler(self, low: int, high: int) -> bool:
        """Move the difference at which runs stop being judged to the window's end, so that cuts avoid it."""
        if high - low <= 1 or not self._can_defer(low):
            return False
        spoiler = self._pool[low]
        self._deferred.add(spoiler)
        self._arrange(sorted(self._pool[:high], key=lambda unit: self._space.closure(unit) >> spoiler & 1))
        return True

    def _runs_left(self, low: int, high: int) -> float:
        """A rough count: one search of the window, and a look at what lies before it."""
        return float((high - low - 1).bit_length() + (low > 0) * (low.bit_length() + 1) / 2)
