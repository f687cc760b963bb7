from collections import Counter
from random import Random
from statistics import median

import pytest

from tests.search.simulation import claims, drive, flaky_search, needing
from whybreak.model.outcome import Outcome
from whybreak.search import CauseSearch


@pytest.mark.parametrize(("with_cause", "without", "most_runs"), [(0.7, 0, 70), (0.5, 0, 95), (1, 0.1, 60)])
def test_a_flaky_failure_is_traced_to_its_cause(with_cause, without, most_runs):
    results = [flaky_search(seed, with_cause, without) for seed in range(15)]
    assert Counter(verdict for verdict, _ in results) == {"right": 15}
    assert median(runs for _, runs in results) <= most_runs


def test_a_failure_that_comes_at_random_is_blamed_on_nothing():
    assert {flaky_search(seed, 0.5, 0.5, size=12)[0] for seed in range(12)} == {"none"}


@pytest.mark.parametrize("workers", [1, 4])
def test_two_flaky_causes_are_both_found_with_their_rate(workers):
    dice, steady = Random(1), needing([3], [11, 17])
    search = CauseSearch([1.0] * 20)
    drive(search, lambda mask: steady(mask) if dice.random() < 0.7 else Outcome.PASS, workers)
    assert claims(search) == [[3], [11, 17]]
    assert search.answer.rates == (pytest.approx(0.7, abs=0.2), 0)
    assert all(finding.confidence >= 0.99 for finding in search.answer.findings)
