"""Once a cause is known, go inside its members, and find what makes other mixes fail."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from msgspec import structs

from whybreak.engine.driver import Driver, Entry, Experiment
from whybreak.engine.inquiry import Inquiry
from whybreak.errors import SetupError
from whybreak.model.difference import Difference, Pieces, Releases
from whybreak.model.events import Notice
from whybreak.model.outcome import Outcome, Purpose
from whybreak.model.report import Change, OtherFailure
from whybreak.report.words import listed
from whybreak.search import BoundarySearch, CauseSearch, Ending, Rigour, indices_of
from whybreak.trial.judge import Judge

INSIDE = Rigour(baseline=0, confirm=1, leave_out=1, every_cause=False)
MOST_OTHER_FAILURES = 3
WORTH_A_SEARCH = 30.0
"""Seconds a run. Past it, another failure is listed with the smallest set that happened to show it."""


def narrow(inquiry: Inquiry, context: Sequence[Difference], member: Difference) -> Change:
    """A member's change, with the pieces or the release that matter. `context` is the rest of its cause.

    If it turns out to be what moved with the member that matters, the change is that one's.
    """
    experiment = inquiry.experiment
    try:
        finer = experiment.comparison.split(member)
    except SetupError as error:
        experiment.lab.notify(Notice(f"{member.change.name} was not narrowed: {error}"))
        return member.change
    if isinstance(finer, Pieces):
        return _narrow_pieces(inquiry, context, member, finer)
    return _narrow_releases(inquiry, context, member, finer) if finer else member.change


def _narrow_pieces(inquiry: Inquiry, context: Sequence[Difference], member: Difference, pieces: Pieces) -> Change:
    if len(pieces.labels) == 1:
        return structs.replace(member.change, narrowed=tuple(pieces.labels))
    driver = Driver(
        inquiry.experiment,
        lambda: CauseSearch([1.0] * len(pieces.labels), rigour=INSIDE, flaky=inquiry.search.ledger.flaky),
        lambda mask: [*context, pieces.apply(indices_of(mask))],
        Purpose.NARROWING,
    )
    driver.run()
    answer = driver.search.answer
    if answer.ending is not Ending.FOUND or not 0 < len(answer.findings[0].members) < len(pieces.labels):
        return member.change
    return structs.replace(member.change, narrowed=tuple(pieces.labels[i] for i in answer.findings[0].members))


def _narrow_releases(inquiry: Inquiry, context: Sequence[Difference], member: Difference, releases: Releases) -> Change:
    versions = releases.versions
    weights = [step_weight(*pair) if inquiry.experiment.lab.options.hints else 1.0 for pair in pairwise(versions)]
    driver = Driver(
        inquiry.experiment,
        lambda: BoundarySearch(weights, inquiry.search.answer.rates),
        lambda mask: [*context, releases.apply(versions[mask.bit_length()])],
        Purpose.NARROWING,
        lambda mask: f"{member.change.name} {versions[mask.bit_length()]}",
    )
    driver.run()
    found = driver.search
    if not found.confirmed:
        return structs.replace(member.change, note="Runs of its releases disagreed, so none is named.")
    last_good = versions[found.last_good]
    if culprit := _behind_the_pin(inquiry, context, releases.apply(last_good), releases):
        others = [difference for difference in context if difference is not culprit]
        change = narrow(inquiry, [*others, releases.apply(last_good)], culprit)
        still = f"Pinning {member.change.name} does not cure it: it fails beside {last_good} too."
        return structs.replace(change, note=" ".join(filter(None, [change.note, still])))
    return structs.replace(
        member.change,
        first_bad=versions[found.first_bad],
        last_good=last_good,
        pin=releases.pin(last_good),
        note=" ".join(_between(driver, versions)) or member.change.note,
    )


def _behind_the_pin(
    inquiry: Inquiry, context: Sequence[Difference], pinned: Difference, releases: Releases
) -> Difference | None:
    """A release may only seem bad since it is the first to bring in a bad release of another package."""
    held = [(one, kept) for one in context if (kept := releases.held(one))]
    if not held or inquiry.search.ledger.flaky:
        return None

    def chosen(mask: int) -> list[Difference]:
        kept = {held[index][0].key: held[index][1] for index in indices_of(mask)}
        return [*(kept.get(difference.key, difference) for difference in context), pinned]

    driver = Driver(
        inquiry.experiment, lambda: CauseSearch([1.0] * len(held), rigour=INSIDE), chosen, Purpose.NARROWING
    )
    if driver.run_alone(driver.search.space.everything, Purpose.SEARCH).outcome is not Outcome.BUG:
        return None
    driver.run()
    answer = driver.search.answer
    members = answer.findings[0].members if answer.ending is Ending.FOUND else []
    return held[members[0]][0] if len(members) == 1 else None


def _between(driver: Driver[BoundarySearch], versions: Sequence[str]) -> Iterator[str]:
    """What is known of the releases between the last good one and the first bad one."""
    runs = {entry.trial.mask.bit_length(): entry for entry in driver.log}
    groups: dict[str, list[str]] = {}
    for at in range(driver.search.last_good + 1, driver.search.first_bad):
        entry, how = runs.get(at), "were not tried"
        if entry and entry.seen and entry.outcome is Outcome.OTHER:
            how = f"fail differently ({driver.experiment.judge.failures(entry.seen)[0]})"
        elif entry:
            how = "could not be installed or judged"
        groups.setdefault(how, []).append(versions[at])
    return (f"Releases between them {how}: {listed(group, 12)}." for how, group in groups.items())


def step_weight(one: str, other: str) -> float:
    """A new major version breaks things more often than a minor one, and that more often than a patch."""
    same = [a == b for a, b in zip(one.split("."), other.split("."), strict=False)]
    return 12.0 if not same[0] else 3.0 if not all(same[:2]) else 1.0


def other_failures(inquiry: Inquiry, *, search: bool) -> Iterator[OtherFailure]:
    """For each other way of failing, the smallest set found that shows it."""
    experiment = inquiry.experiment
    for finding in inquiry.search.answer.acquitted[:MOST_OTHER_FAILURES]:
        runs = [e.seen for e in inquiry.log if e.seen and e.trial.mask == finding.mask]
        changes = tuple(experiment.comparison.differences[i].change for i in finding.members)
        yield OtherFailure(changes, experiment.judge.comparer.headline(experiment.judge.signature(runs[-1])))
    remembered = [e.trial.mask for e in inquiry.log if e.outcome is Outcome.OTHER and not e.seen]
    if search and remembered and experiment.lab.typical_seconds <= WORTH_A_SEARCH:
        inquiry.run_alone(min(remembered, key=int.bit_count), Purpose.NARROWING)  # the cache holds no output
    entries = [e for e in inquiry.log if e.outcome is Outcome.OTHER and e.seen and e.trial.mask]
    entries = [e for e in entries if inquiry.search.ledger.verdict(e.trial.mask) is Outcome.OTHER]
    entries = [e for e in entries if inquiry.search.space.applied(indices_of(e.trial.mask)) == e.trial.mask]
    entries.sort(key=lambda entry: entry.trial.mask.bit_count())
    for _ in range(MOST_OTHER_FAILURES):
        if not entries or not (seen := entries[0].seen):
            return
        judge = Judge(replace(experiment.lab.options, contains=None, matches=None), experiment.judge.comparer)
        judge.learn_bad(seen)
        start = entries[0].trial.mask
        members = indices_of(start)
        if search and len(members) > 1 and seen.seconds <= WORTH_A_SEARCH:
            members = _smallest(inquiry, replace(experiment, judge=judge), start) or members
        yield OtherFailure(tuple(experiment.comparison.differences[i].change for i in members), judge.failures(seen))
        entries = [entry for entry in entries[1:] if entry.seen and not judge.shown(entry.seen)]


def _smallest(inquiry: Inquiry, experiment: Experiment, start: int) -> list[int] | None:
    requires = experiment.comparison.requires()

    def make_search() -> CauseSearch:
        return CauseSearch([1.0] * len(inquiry.weights), requires, replace(INSIDE, confirm=0), among=start)

    driver = Driver(experiment, make_search, experiment.chosen, Purpose.NARROWING)
    driver.log = [Entry(e.trial, e.outcome, e.seen) for e in inquiry.log if e.seen and not e.trial.mask & ~start]
    driver.replay()
    budget = len(driver.log) + 4 * start.bit_count().bit_length() + 4
    driver.run(until=lambda: len(driver.log) >= budget or driver.search.ledger.flaky)
    answer = driver.search.answer
    return answer.findings[0].members if answer.findings else indices_of(answer.suspects)
