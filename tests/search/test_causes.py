from math import comb, log2
from random import Random
from statistics import mean

from hypothesis import given
from hypothesis import strategies as st

from tests.search.simulation import by_purpose, claims, drive, misleading, needing
from whybreak.model.outcome import Outcome, Purpose
from whybreak.search import CauseSearch, Ending, indices_of, mask_of

workers = st.sampled_from([1, 1, 2, 3, 8])


@st.composite
def problems(draw, most_causes=1):
    size = draw(st.integers(1, 80))
    members = st.sets(st.integers(0, size - 1), min_size=1, max_size=5).map(sorted)
    weight = st.sampled_from([0.1, 1.0, 20.0, 1000.0])
    weights = draw(st.just([1.0] * size) | st.lists(weight, min_size=size, max_size=size))
    return weights, draw(st.lists(members, min_size=1, max_size=most_causes))


def assert_claims_are_true(search, oracle):
    for finding in (finding for finding in search.answer.findings if finding.verified):
        assert oracle(finding.mask) is Outcome.BUG
        for member in finding.members:
            assert oracle(search.space.without(finding.mask, [member])) is not Outcome.BUG


@given(problems(), workers)
def test_one_cause_is_found_within_a_ceiling_on_runs(problem, workers):
    weights, [cause] = problem
    search = CauseSearch(weights)
    log, _ = drive(search, needing(cause), workers)
    assert (search.answer.ending, claims(search)) == (Ending.FOUND, [cause])
    if workers == 1:
        assert by_purpose(log)["search"] <= len(cause) * (log2(len(weights)) + 3) + 2
        assert by_purpose(log)["verification"] <= 6 + 2 * len(cause)
        assert by_purpose(log)["baseline"] == 2


@given(problems(most_causes=4), workers)
def test_for_any_monotone_oracle_the_causes_are_minimal_and_bad_without_them_passes(problem, workers):
    weights, causes = problem
    search, oracle = CauseSearch(weights), needing(*causes)
    drive(search, oracle, workers)
    assert search.answer.ending is Ending.FOUND
    assert claims(search) and all(cause in causes for cause in claims(search))
    assert_claims_are_true(search, oracle)
    assert oracle(search.space.everything & ~mask_of(m for cause in claims(search) for m in cause)) is Outcome.PASS


@given(st.integers(1, 12), st.integers(), st.lists(st.sampled_from(Outcome), min_size=1, max_size=6), workers)
def test_for_any_other_oracle_it_ends_and_claims_nothing_false(size, seed, outcomes, workers):
    ends = {0: Outcome.PASS, 2**size - 1: Outcome.BUG}

    def oracle(mask):
        return ends.get(mask) or Random(f"{seed}/{mask}").choice(outcomes)

    search = CauseSearch([1.0] * size)
    drive(search, oracle, workers)
    assert_claims_are_true(search, oracle)


@given(problems(), st.data())
def test_no_trial_lacks_what_its_differences_require(problem, data):
    weights, [cause] = problem
    index = st.integers(0, len(weights) - 1)
    requires = data.draw(st.dictionaries(index, st.lists(index, max_size=2), max_size=15))
    search, oracle = CauseSearch(weights, requires), needing(cause)
    log, _ = drive(search, oracle)
    assert search.answer.ending is Ending.FOUND
    assert_claims_are_true(search, oracle)
    if all(needed < needy for needy, some in requires.items() for needed in some):  # a circle may be untied
        for trial, _ in log:
            assert all(trial.mask >> needed & 1 for i in indices_of(trial.mask) for needed in requires.get(i, ()))


@given(problems(), st.randoms(use_true_random=False))
def test_a_log_told_in_any_order_resumes_the_search(problem, dice):
    weights, [cause] = problem
    log, _ = drive(CauseSearch(weights), needing(cause))
    told = log[: dice.randrange(len(log) + 1)]
    dice.shuffle(told)
    search = CauseSearch(weights)
    for trial, outcome in told:
        search.tell(trial, outcome)
    rest, _ = drive(search, needing(cause))
    assert claims(search) == [cause]
    assert len(rest) == len(log) - len(told)


def mean_search_runs(size, members, weigh=lambda cause, dice: {}, oracle=needing):
    counts = []
    for seed in range(60):
        dice = Random(seed)
        cause = sorted(dice.sample(range(size), members))
        weights = weigh(cause, dice)
        search = CauseSearch([weights.get(index, 1.0) for index in range(size)])
        log, _ = drive(search, oracle(cause))
        assert claims(search) == [cause]
        counts.append(by_purpose(log)["search"])
    return mean(counts)


def test_blind_search_stays_near_the_information_bound():
    for size, members in ((46, 2), (200, 3)):
        assert mean_search_runs(size, members) <= 1.3 * log2(comb(size, members))


def test_a_strong_right_hint_needs_one_run():
    assert mean_search_runs(46, 1, lambda cause, dice: {cause[0]: 500.0}) == 1


def test_wrong_hints_cost_little():
    for members in (1, 2, 3):
        assert mean_search_runs(46, members, misleading) <= 1.3 * mean_search_runs(46, members)


def test_a_difference_that_spoils_runs_unless_its_partner_is_there_is_gone_round():
    def oracle(cause):
        host, port = Random(str(cause)).sample([index for index in range(46) if index not in cause], 2)
        return lambda mask: Outcome.OTHER if (mask >> host ^ mask >> port) & 1 else needing(cause)(mask)

    assert mean_search_runs(46, 2, oracle=oracle) <= 1.8 * mean_search_runs(46, 2)


@given(st.permutations(range(12)), st.sampled_from(list(Outcome)[1:]), st.sampled_from(list(Outcome)[:3]), workers)
def test_a_pair_whose_halves_fail_just_as_the_bug_does_is_not_blamed(order, port_alone, behind_the_bug, workers):
    host, port, cause, later = order[:4]

    def oracle(mask):
        if (mask >> host ^ mask >> port) & 1:
            return Outcome.BUG if mask >> host & 1 else port_alone
        return Outcome.BUG if mask >> cause & 1 else behind_the_bug if mask >> later & 1 else Outcome.PASS

    search = CauseSearch([1.0] * 12)
    drive(search, oracle, workers)
    assert claims(search) == (sorted([[cause], [later]]) if behind_the_bug is Outcome.BUG else [[cause]])
    rest = Outcome.OTHER if behind_the_bug is Outcome.OTHER else Outcome.PASS
    assert search.ledger.outcomes(search.answer.rest, Purpose.VERIFICATION) == [rest] * 3


def test_baselines_that_disagree_with_their_labels_are_tried_again():
    for outcome, ending, mask, tries in (
        (Outcome.BUG, Ending.GOOD_FAILS, 0, 3),
        (Outcome.PASS, Ending.NOT_REPRODUCED, 31, 7),
    ):
        search = CauseSearch([1.0] * 5)
        drive(search, lambda mask, outcome=outcome: outcome)
        assert search.answer.ending is ending
        assert len(search.ledger.outcomes(mask, Purpose.BASELINE)) == tries


def test_eight_workers_need_a_third_of_the_rounds():
    def rounds(workers):
        causes = (Random(seed).sample(range(46), 2) for seed in range(30))
        return mean(drive(CauseSearch([1.0] * 46), needing(cause), workers)[1] for cause in causes)

    assert rounds(8) <= rounds(1) / 3
