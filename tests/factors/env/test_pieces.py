import pytest
from hypothesis import given
from hypothesis import strategies as st

from whybreak.factors.env.pieces import split

ENTRIES = st.lists(st.sampled_from(["/a", "/b", "/c d", "", "."]), min_size=2, max_size=8).map(":".join)


@given(ENTRIES, ENTRIES)
def test_no_piece_gives_the_good_value_and_all_give_the_bad_one(good, bad):
    found = split("PYTHONPATH", good, bad)
    assert (found is None) == (good == bad)
    if found:
        labels, mix = found
        assert (mix([]), mix(range(len(labels)))) == (good, bad)


@pytest.mark.parametrize(
    ("name", "value", "labels"),
    [
        ("PATH", r"C:\a;C:\b", [r"C:\a", r"C:\b"]),
        ("NO_PROXY", "localhost,.example.com:80", ["localhost", ".example.com:80"]),
        ("JAVA_OPTS", "-Xmx1g -Dname='a b' --add x", ["-Xmx1g", "-Dname='a b'", "--add x"]),
        ("PYTHONWARNINGS", "error::UserWarning,ignore", ["error::UserWarning", "ignore"]),
        ("PYTHONPATH", "src:", ["src", "an empty entry"]),
    ],
)
def test_a_list_is_split_where_its_program_splits_it(name, value, labels):
    assert split(name, None, value)[0] == labels


@pytest.mark.parametrize("value", ["two words", "postgres://u:p@db:5432/app", '{"a": 1, "b": 2}', r"C:\a", "12:30"])
def test_what_is_no_list_stays_whole(value):
    assert split("VALUE", None, value) is None
