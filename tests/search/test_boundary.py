from random import Random

from hypothesis import given
from hypothesis import strategies as st

from tests.search.simulation import drive
from whybreak.model.outcome import Outcome
from whybreak.search import BoundarySearch


@given(st.integers(1, 100), st.data(), st.sampled_from([1, 4]))
def test_the_first_bad_step_lies_between_the_two_that_are_named(steps, data, workers):
    first_bad = data.draw(st.integers(1, steps))
    broken = data.draw(st.sets(st.integers(1, steps), max_size=5))

    def oracle(mask):
        step = mask.bit_length()
        return Outcome.UNJUDGED if step in broken else Outcome.BUG if step >= first_bad else Outcome.PASS

    search = BoundarySearch([1.0] * steps)
    log, _ = drive(search, oracle, workers)
    assert search.confirmed and search.last_good < first_bad <= search.first_bad
    assert set(range(search.last_good + 1, search.first_bad)) <= broken
    assert workers > 1 or len(log) <= steps.bit_length() + 2 + 2 * len(broken)


def test_a_flaky_step_is_run_until_the_odds_are_long():
    named = []
    for seed in range(100):
        dice, search = Random(seed), BoundarySearch([1.0] * 20, rates=(0.6, 0.0))
        drive(search, lambda mask, dice=dice: Outcome.BUG if mask >> 6 and dice.random() < 0.6 else Outcome.PASS)
        named += [(search.last_good, search.first_bad)] * search.confirmed
    assert set(named) == {(6, 7)} and len(named) >= 95
