"""The search as a grid, with a row for each trial and a column for each difference.

Causes keep columns of their own. The rest are sorted by how often they were applied, so that those which were
ruled out early lie to the right and the search reads as a staircase. Where there are too many to draw, neighbours
share a column.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise

from whybreak.model.report import Report, TrialRecord

MOST_ROWS = 400
MOST_COLUMNS = 240
MOST_PINNED = 8


@dataclass(frozen=True)
class Row:
    number: int
    """Of its first trial, counted from 1."""
    trial: TrialRecord
    times: int
    """Trials that follow each other and are alike share a row."""
    applied: int
    pinned: Sequence[bool]
    shares: Sequence[float]
    """For each other column, the share of its differences that were applied."""


@dataclass(frozen=True)
class Picture:
    pinned: Sequence[str]
    others: Sequence[str]
    columns: int
    rows: Sequence[Row]
    """A very long search loses its middle, which leaves a gap in their numbers."""


def picture_of(report: Report) -> Picture:
    size = len(report.varied)
    members = dict.fromkeys(position for cause in report.causes for position in cause.positions)
    pinned = list(members) if len(members) <= MOST_PINNED else []
    uses = _uses(report.trials, size)
    others = sorted(set(range(size)) - set(pinned), key=lambda position: (-uses[position], position))
    columns = min(len(others), MOST_COLUMNS)
    spans = list(pairwise(len(others) * column // max(columns, 1) for column in range(columns + 1)))

    groups = _alike(report.trials)
    if len(groups) > MOST_ROWS:
        groups = groups[: MOST_ROWS // 2] + groups[-MOST_ROWS // 2 :]
    rows = []
    for number, trial, times in groups:
        flags = bytearray(size)
        for start, end in trial.applied:
            flags[start:end] = b"\1" * (end - start)
        ordered = bytes(map(flags.__getitem__, others))
        shares = [ordered.count(1, start, end) / (end - start) for start, end in spans]
        rows.append(Row(number, trial, times, flags.count(1), [bool(flags[position]) for position in pinned], shares))
    return Picture([report.varied[p] for p in pinned], [report.varied[p] for p in others], columns, rows)


def _uses(trials: Sequence[TrialRecord], size: int) -> list[int]:
    """How many trials applied each difference."""
    steps = [0] * (size + 1)
    for trial in trials:
        for start, end in trial.applied:
            steps[start] += 1
            steps[end] -= 1
    return list(accumulate(steps))


def _alike(trials: Sequence[TrialRecord]) -> list[tuple[int, TrialRecord, int]]:
    groups, number = [], 1
    for _, alike in groupby(trials, key=lambda trial: (trial.purpose, trial.applied, trial.outcome, trial.cached)):
        run = list(alike)
        groups.append((number, run[0], len(run)))
        number += len(run)
    return groups
