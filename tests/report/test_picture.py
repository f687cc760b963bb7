from tests.report.reports import SAMPLE, searched
from whybreak import read_report
from whybreak.report.picture import MOST_COLUMNS, picture_of


def test_the_causes_of_a_real_search_are_applied_in_just_the_trials_that_fail():
    picture = picture_of(read_report(SAMPLE))
    assert picture.pinned == ["FEATURES", "TZ"]
    assert [all(row.pinned) for row in picture.rows] == [row.trial.outcome == "bug" for row in picture.rows]


def test_differences_that_were_dropped_early_lie_to_the_right():
    picture = picture_of(searched(4, [([(0, 4)], "bug"), ([(1, 4)], "bug"), ([(1, 2), (3, 4)], "pass")], [2]))
    assert picture.others == ["V1", "V3", "V0"]
    assert [(row.pinned, row.shares) for row in picture.rows] == [
        ([True], [1, 1, 1]),
        ([True], [1, 1, 0]),
        ([False], [1, 1, 0]),
    ]


def test_one_difference_among_thousands_still_shows():
    (row,) = picture_of(searched(MOST_COLUMNS * 50, [([(777, 778)], "bug")])).rows
    assert row.shares == [1 / 50] + [0] * (MOST_COLUMNS - 1)


def test_repeats_share_a_row_only_if_they_agree():
    trials = [([(0, 1)], outcome) for outcome in ("bug", "bug", "pass", "bug")]
    assert [(row.number, row.times) for row in picture_of(searched(1, trials, [0])).rows] == [(1, 2), (3, 1), (4, 1)]
