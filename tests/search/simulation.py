"""Drive a search with a function in place of a command. The benchmarks use it too."""

from collections import Counter
from random import Random

from whybreak.model.outcome import Outcome
from whybreak.search import CauseSearch, Ending, mask_of

MOST_RUNS = 5000


def drive(search, oracle, workers=1):
    """Run a search to its end, `workers` trials at a time. Give its log, and the number of rounds."""
    log, rounds = [], 0
    while trials := search.ask(workers):
        rounds += 1
        for trial in trials:
            log.append((trial, oracle(trial.mask)))
            search.tell(*log[-1])
        assert len(log) < MOST_RUNS, "the search does not end"
    assert search.done
    return log, rounds


def by_purpose(log):
    return Counter(trial.purpose.value for trial, _ in log)


def needing(*causes):
    """An oracle that shows the bug in any set that holds one of the causes."""
    masks = [mask_of(cause) for cause in causes]
    return lambda mask: Outcome.BUG if any(mask & cause == cause for cause in masks) else Outcome.PASS


def claims(search):
    """The causes that a finished search would report as verified."""
    return sorted(finding.members for finding in search.answer.findings if finding.verified)


def misleading(cause, dice):
    """Weights of 46 differences that point away from the cause."""
    innocent = dice.sample([index for index in range(46) if index not in cause], 4)
    return dict(zip(innocent, (2000.0, 90.0, 90.0, 8.0), strict=True)) | dict.fromkeys(cause, 0.12)


def flaky_search(seed, with_cause, without_cause, size=46, members=2):
    """Whether the answer is `right`, `wrong` or `none`, and the runs that it took."""
    dice = Random(seed)
    cause = sorted(dice.sample(range(size), members))
    holds = needing(cause)

    def oracle(mask):
        rate = with_cause if holds(mask) is Outcome.BUG else without_cause
        return Outcome.BUG if dice.random() < rate else Outcome.PASS

    search = CauseSearch([1.0] * size)
    log, _ = drive(search, oracle)
    if not claims(search):
        return "none", len(log)
    if claims(search) != [cause] or with_cause == without_cause:
        return "wrong", len(log)
    return "right" if search.answer.ending is Ending.FOUND else "none", len(log)
