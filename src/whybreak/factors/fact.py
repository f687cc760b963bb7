"""What differs and cannot be rebuilt, such as the operating system. All of it is listed under Not varied."""

from collections.abc import Sequence

from whybreak.factors.factor import Context, Factor
from whybreak.model.difference import Difference
from whybreak.model.fact import Facts
from whybreak.model.plan import Plan
from whybreak.model.report import NotVaried
from whybreak.model.setup import Pair


def compare(pairs: Sequence[Pair[Facts]], context: Context) -> Factor:
    entries: list[NotVaried] = []
    for good, bad in ((pair.good, pair.bad) for pair in pairs if pair.good and pair.bad):
        for key in {**good.values, **bad.values}:
            old, new = (side.values.get(key, "none") for side in (good, bad))
            entries += [NotVaried(key[0], f"{old} → {new}; {key[1]}")] * (old != new)
        entries += [*good.gaps, *bad.gaps]
    return FactFactor(list(dict.fromkeys(entries)))


class FactFactor(Factor):
    def __init__(self, not_varied: Sequence[NotVaried]) -> None:
        self.not_varied = not_varied

    def add_to(self, plan: Plan, chosen: Sequence[Difference]) -> Plan:
        return plan
