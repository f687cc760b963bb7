from hypothesis import given
from hypothesis import strategies as st

from whybreak.hunks import LineEdit, hunks_between

FILES = st.lists(st.sampled_from([b"a\n", b"b\n", b"c\r\n", b"d\n", b"\n", b"e", b"\xff\n"]), max_size=12).map(b"".join)


@given(FILES, FILES)
def test_no_hunk_gives_the_old_file_and_all_give_the_new_one(old, new):
    edit = LineEdit(old, new)
    assert edit.mix([]) == old
    assert edit.mix(edit.hunks) == new
    assert edit.mix(line for hunk in edit.hunks for line in hunk.singly()) == new


def test_a_hunk_is_labelled_with_its_place_and_its_lines():
    edit = LineEdit(b"a\nb\nc\nd\n", b"a\nB\nBB\nc\n")
    assert [edit.label(hunk) for hunk in edit.hunks] == ["lines 2-3\n- b\n+ B\n+ BB", "old line 4\n- d"]


def test_a_line_added_after_an_unended_one_stays_a_line_of_its_own():
    edit = LineEdit(b"a", b"a\nb\n")
    assert edit.mix(edit.hunks[0].singly()[1:]) == b"a\nb\n"


def test_changes_among_many_equal_lines_stay_apart():
    old = ["x", "y"] * 20_000
    new = [*old]
    new[100] = new[30_000] = "changed"
    assert [hunk.old for hunk in hunks_between(old, new)] == [range(100, 101), range(30_000, 30_001)]
