"""Check the judge against what the search has shown. Each check may teach it to draw its line elsewhere."""

import re
from functools import reduce
from operator import or_

from whybreak.engine.driver import Driver, Entry
from whybreak.factors.env import locales
from whybreak.model.events import Notice
from whybreak.model.outcome import Outcome, Purpose
from whybreak.search import CauseSearch, Trial
from whybreak.trial.judge import Observation
from whybreak.trial.likeness import may_be_reworded, may_be_shown_otherwise

_SETS_DETAIL = re.compile(
    r"^CI$|(?:^|[/_.-])(?:debug|verbos\w+|quiet|silent|trace|(?:stack|back)_?traces?|tracebacks?|reporter"
    r"|log(?:ging)?[/_.-]?(?:level|format|style))$",
    re.IGNORECASE,
)


class Review:
    def __init__(self, driver: Driver[CauseSearch]) -> None:
        self._driver, self._judge = driver, driver.experiment.judge
        self._masks: set[int] = set()
        self._languages: set[tuple[str, ...]] = set()
        self._taught: set[Observation] = set()

    def of_language(self, mask: int) -> Entry | None:
        """If a set's messages are in another language than bad's, run bad in that language, and give the run."""
        if mask in self._masks or self._judge.wary:
            return None
        self._masks.add(mask)
        experiment, everything = self._driver.experiment, self._driver.search.space.everything
        plan, bad = (experiment.comparison.plan(experiment.chosen(one)) for one in (mask, everything))
        inherited = experiment.lab.runner.inherited
        self._languages.add(locales.language_of(bad, inherited))
        if (language := locales.language_of(plan, inherited)) in self._languages:
            return None
        self._languages.add(language)
        experiment.lab.notify(Notice("A trial has its messages in another language than bad. Running bad in that one."))
        seen = self._driver.run_aside(locales.in_language_of(plan, bad, inherited), Purpose.BASELINE)
        ends_alike = self._judge.signature(seen).status == self._judge.targets[0].status
        if ends_alike and self._judge.outcome(seen) is Outcome.OTHER:
            self._judge.learn_rewording(seen)
        return Entry(Trial(everything, Purpose.BASELINE), self._judge.outcome(seen), seen)

    def of_answer(self) -> bool:
        """Whether the judge has learnt something, so that all runs must be judged anew."""
        runs = {entry.trial.mask: entry.seen for entry in self._driver.log if entry.seen}
        if self._judge.by_signature:
            return self._of_wording(runs) or self._of_lookalikes(runs) or self._of_record(runs)
        return self._of_matcher(runs)

    def _leave_outs(self, runs: dict[int, Observation]) -> list[tuple[int, Observation]]:
        rows = (row for finding in self._driver.search.answer.findings for row in finding.leave_outs.items())
        return [(member, runs[mask]) for member, mask in rows if mask in runs]

    def _of_matcher(self, runs: dict[int, Observation]) -> bool:
        """A matcher takes another failure for a pass. Judge more finely if the answer suggests that it did."""
        odd = {seen for _, seen in self._leave_outs(runs) if seen.signature.status}
        if len(odd) < 2 or self._judge.wary:
            return False
        self._judge.wary = True
        return True

    def _of_wording(self, runs: dict[int, Observation]) -> bool:
        """A runtime, or a switch for detail, is no member if the command fails without it, only in other words."""
        judge, differences = self._judge, self._driver.experiment.comparison.differences
        for member, seen in self._leave_outs(runs):
            change, bug = differences[member].change, judge.targets[0]
            if change.kind == "runtime":
                reworded = may_be_reworded(bug, seen.signature)
            else:
                is_a_switch = change.kind in ("env", "config") and _SETS_DETAIL.search(change.name)
                reworded = bool(is_a_switch) and may_be_shown_otherwise(bug, seen.signature)
            if reworded and seen not in self._taught and judge.outcome(seen) is Outcome.OTHER:
                self._taught.add(seen)
                judge.learn_rewording(seen)
                return True
        return False

    def _of_lookalikes(self, runs: dict[int, Observation]) -> bool:
        """Causes that fail only nearly as bad does, and that cure each other, are broken mixes and not the bug."""
        search = self._driver.search
        masks = (finding.mask for finding in search.answer.findings if finding.mask in runs)
        inexact = [mask for mask in masks if runs[mask] not in self._taught and not self._judge.is_exact(runs[mask])]
        if len(inexact) < 2 or search.ledger.flaky:
            return False
        together = reduce(or_, inexact)
        outcome = search.ledger.verdict(together) or self._driver.run_alone(together, Purpose.SEARCH).outcome
        if outcome is not Outcome.PASS:
            return False
        for mask in inexact:
            self._taught.add(runs[mask])
            self._judge.learn_lookalike(runs[mask])
        return True

    def _of_record(self, runs: dict[int, Observation]) -> bool:
        """If one cause fails just as was recorded, and bad does not, the others are no part of that failure."""
        judge, search = self._judge, self._driver.search
        shown = [runs[finding.mask] for finding in search.answer.findings if finding.mask in runs]
        bad = runs.get(search.space.everything)
        others = [seen for seen in shown if not judge.is_as_recorded(seen)]
        if not bad or judge.is_as_recorded(bad) or len(others) == len(shown) or self._taught.issuperset(others):
            return False
        self._taught.update(others)
        judge.learn_record(next(seen for seen in shown if seen not in others), others)
        return True
