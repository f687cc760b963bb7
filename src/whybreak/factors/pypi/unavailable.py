"""What to do about versions that cannot be had.

Nothing is varied that needs one, or it would be blamed for the lack.
"""

from collections import defaultdict
from collections.abc import Collection

from whybreak.errors import SetupError
from whybreak.factors.links import closure
from whybreak.factors.pypi import graph
from whybreak.factors.pypi.sides import Side


def to_hold(
    good: Side, bad: Side, differing: Collection[str], essential: Collection[str]
) -> dict[str, tuple[Side | None, str]]:
    """By name, the side whose version all trials must have (or None, to go without), and why.

    Raises SetupError if one that is `essential` can be had for neither side.
    """
    failures = {**good.failures, **bad.failures}
    lost = {name for name in failures if name not in differing or (name in good.failures and name in bad.failures)}
    for name in sorted(lost.intersection(essential)):
        raise SetupError(f"{failures[name]} `--ignore {name}` goes on without it.", failures[name].output)

    tied = graph.ties(good, bad, differing)
    newly_needed = {(by, one.name) for by, one in graph.edges(bad) if one.name in lost and by in differing}
    newly_needed -= {(by, one.name) for by, one in graph.edges(good)}
    needed_by: defaultdict[str, set[str]] = defaultdict(set)
    for by, name in (*newly_needed, *((by, name) for by, names in tied.items() for name in names)):
        needed_by[name].add(by)

    held: dict[str, tuple[Side | None, str]] = {}
    for gone, error in sorted(failures.items()):
        why = str(error).rstrip(".")
        like, links = (good, needed_by) if gone in bad.failures or gone in lost else (bad, tied)
        held |= {gone: (None, f"{why}; no trial has it")} if gone in lost else {}
        for name in sorted(closure(links, [gone]) - lost):
            reason = why if name == gone else f"it moves with {gone}, which cannot be had"
            if held.setdefault(name, (like, f"{reason}; every trial is as in {like.label}"))[0] is not like:
                raise SetupError(str(error), error.output)
    return held
