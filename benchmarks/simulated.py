"""The search alone, with a function for the command: 46 differences, and causes placed at random.

Flaky rows: 2 members unless stated, 1,000 seeds each, all runs counted.
Workers: 200 seeds, and a round is one run's time.
Wrong hints: 200 seeds; four innocent differences get strong hints, and the members get the lowest weight.
"""

from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from random import Random
from statistics import mean, median

from benchmarks.measure import table
from tests.search.simulation import by_purpose, claims, drive, flaky_search, misleading, needing
from whybreak.search import CauseSearch

RATES = {
    "fires in 70% of runs": {"with_cause": 0.7, "without_cause": 0},
    "fires in 50% of runs": {"with_cause": 0.5, "without_cause": 0},
    "always fires; 10% of other runs fail alike": {"with_cause": 1, "without_cause": 0.1},
    "fails half the time, whatever the setup": {"with_cause": 0.5, "without_cause": 0.5},
    "fires in 50% of runs; 1 member among 20": {"with_cause": 0.5, "without_cause": 0, "size": 20, "members": 1},
}


def flaky(label, seeds=1000):
    with ProcessPoolExecutor() as pool:
        search = partial(flaky_search, **RATES[label])
        verdicts, runs = zip(*pool.map(search, range(seeds), chunksize=20), strict=True)
    shares = (f"{Counter(verdicts)[verdict] / seeds:.1%}" for verdict in ("right", "wrong"))
    return [label, *shares, median(runs), max(runs)]


def steady(size, members, workers=1, weigh=lambda cause, dice: {}):
    """Mean search runs, all runs, and rounds."""
    rows = []
    for seed in range(200):
        dice = Random(seed)
        cause = sorted(dice.sample(range(size), members))
        weights = weigh(cause, dice)
        search = CauseSearch([weights.get(index, 1.0) for index in range(size)])
        log, rounds = drive(search, needing(cause), workers)
        assert claims(search) == [cause]
        rows.append((by_purpose(log)["search"], len(log), rounds))
    return [float(mean(column)) for column in zip(*rows, strict=True)]


def run():
    table(["Failure", "Right", "Wrong", "Median runs", "Most runs"], map(flaky, RATES))
    rows = {workers: steady(46, 2, workers) for workers in (1, 8, 32, 128)}
    table(["Workers", "Runs", "Rounds", "Speed-up"], ([n, r[1], r[2], rows[1][2] / r[2]] for n, r in rows.items()))
    pairs = {k: (steady(46, k)[0], steady(46, k, weigh=misleading)[0]) for k in (1, 2, 3)}
    table(["Members", "Blind", "Every hint wrong", "Ratio"], ([k, a, b, b / a] for k, (a, b) in pairs.items()))
