"""Which differences two files have, how they are shown, and the exact text that each gives."""

import pytest

from tests.factors.config.test_candidates import candidates, with_requirements


def shown(good, bad, format):
    return [(d.change.name, d.change.good, d.change.bad) for d in candidates(good, bad, format).differences]


def applied(good, bad, format, name):
    mix = candidates(good, bad, format)
    return mix.data(with_requirements(mix, [d for d in mix.differences if d.change.name == name])).decode()


@pytest.mark.parametrize(
    ("format", "good", "bad", "expected"),
    [
        ("yaml", "a: 8080", "a: '8080'", [("/a", "8080", "'8080'")]),
        ("yaml", "a: 1", "a: true", [("/a", "1", "true")]),
        ("yaml", "a: 3.1", "a: 3.10", [("/a", "3.1", "3.10")]),
        ("yaml", "a: no", 'a: "no"', [("/a", "no", '"no"')]),
        ("yaml", "a:", "a: ''", [("/a", "null", "''")]),
        ("yaml", "on: x", '"on": x', [("/on", "on: x", '"on": x')]),
        ("yaml", "a: |\n  x\n", "a: |-\n  x\n", [("/a", '"x\\n"', '"x"')]),
        ("yaml", "a: 1\nb: 2", "b: 2\na: 1", [("", "order: a, b", "order: b, a")]),
        ("yaml", "a: 1", "a: 2\na: 1", [("/a", None, "2")]),
        ("yaml", "a: {b: 1, c: 2}", "a:\n  b: 1\n  c: 3", [("/a/c", "2", "3")]),
        ("yaml", "# nothing", "a: 1", [("/a", None, "1")]),
        ("yaml", "? [1, 2]\n: x\n~: y", "? [1, 2]\n: z\n~: y", [("/[1, 2]", "x", "z")]),
        (
            "yaml",
            "k: A\nn: 1\n---\nk: B\nn: 1",
            "k: C\n---\nk: A\nn: 1\n---\nk: B\nn: 2",
            [("/0", None, "{k: C}"), ("/1/n", "1", "2")],
        ),
        ("json", '{"a": 1, "a": 2}', '{"a": 1}', [("/a", "2", None)]),
        ("json", '{"a~": {}}', '{"a~": {"": 1}}', [("/a~0/", None, "1")]),
        ("json", "[1]", "[1.0]", [("", "[1]", "[1.0]")]),
        ("json", "{}", '{"\\ud800": 1}', [("/\\ud800", None, "1")]),
        ("toml", "a = {b = 1, c = 2}", "[a]\nb = 1\nc = 3", [("/a/c", "2", "3")]),
        ("toml", "[a]\nb = 1", "a.b = 1\na.c = 3.10", [("/a/c", None, "3.10")]),
        ("toml", "x = 1", "x = 1\n[a]\nb = 1\n[a.c]\nd = 2", [("/a", None, "{b = 1, c = {d = 2}}")]),
        ("toml", "[a.c]\nd = 2", "[a]\nb = 1\n[a.c]\nd = 2", [("/a/b", None, "1")]),
        ("toml", "[[a]]\nb = 1", "[[a]]\nb = 2", [("/a", "[{b = 1}]", "[{b = 2}]")]),
        ("ini", "[a]\nb = x", "[a]\nb = x ", [("/a/b", "x", "x ")]),
        ("ini", "[a]\nHost = x", "[a]\nhost = x", [("/a/Host", "Host = x", "host = x")]),
        ("ini", "[a]\nquick", "[a]\nquick =", [("/a/quick", "quick", "quick =")]),
        ("properties", "a=x", "a=x ", [("/a", "x", "x ")]),
        ("dotenv-file", "A=x # one", 'A="x" # two', [("/A", "x", '"x"')]),
    ],
)
def test_differences_that_look_equal_are_found_and_can_be_seen(format, good, bad, expected):
    assert shown(good, bad, format) == expected


@pytest.mark.parametrize(
    ("format", "good", "bad"),
    [
        ("yaml", "a: x # one\nb: [1, ~]\n", "---\na: 'x'\nb:\n- 1\n- null\n---\n"),
        ("json", '{"a": "é"}', '{\n  "a": "\\u00e9", // one\n}'),
        ("toml", "a.b = 'x'", '[a]\nb = "x"'),
        ("ini", "[a]\nb = x", "[a]\n; one\nb:x"),
        ("text", "a;\nb;\n", "a;\n\nb;\n \n"),
    ],
)
def test_another_spelling_of_the_same_settings_is_held_back_as_layout(format, good, bad):
    mix = candidates(good, bad, format)
    assert (mix.differences, [d.change.name for d in mix.held_back]) == ([], ["(comments and layout)"])


@pytest.mark.parametrize(
    ("format", "good", "bad", "name", "expected"),
    [
        ("yaml", "a: no  # c\r\nb: 0777\r\n", "a: off\nb: 22:22\n", "/a", "a: off  # c\r\nb: 0777\r\n"),
        ("yaml", "a:\n    b: 1", "a:\n  b: 2\n  c:\n    d: 1\n", "/a/c", "a:\n    b: 1\n    c:\n      d: 1"),
        ("yaml", "a: 1", "a: |\n  x\n", "/a", "a: |\n  x\n"),
        ("yaml", "a:\n  b: 1\n", "a:\n  c: 1\n", "/a/b", "a:\n    {}\n"),
        ("yaml", "a: |\n  x\nb:\n  c: 1\n  # d: 2\ne: 1\n", "a: |\n  x\n", "/b", "a: |\n  x\ne: 1\n"),
        ("yaml", "#cloud-config\nb: 1\n", "a: 1\nb: 1\n", "/a", "#cloud-config\na: 1\nb: 1\n"),
        ("yaml", "a: 1\nb: 2\nc: 3\n", "a: &x 1\nb: *x\nc: 4\n", "/b", "a: &x 1\nb: *x\nc: 3\n"),
        ("json", '{\n  "a": 1, // c\n  "b": 2\n}', '{"a": 5}', "/b", '{\n  "a": 1 // c\n}'),
        ("json", '{\n  "a": 1 // c\n}', '{"a": 5, "b": 2}', "/b", '{\n  "a": 1, // c\n  "b": 2\n}'),
        ("json", '{"a": 1, "b": 2}', '{"b": 3}', "/a", '{"b": 2}'),
        ("toml", "a = 0x10\n[t]\nb = 1\n", "a = 1\nc = 2\n[t]\n", "/c", "a = 0x10\nc = 2\n[t]\nb = 1\n"),
        ("ini", "[a]\nB = 100%\n", "[a]\n[c]\nd: 1\n", "/c", "[a]\nB = 100%\n\n[c]\nd: 1\n"),
        ("text", "a\r\nb\r\nc\r\n", "A\nb\nC\n", "line 3", "a\r\nb\r\nC\r\n"),
    ],
)
def test_a_candidate_changes_only_the_chosen_span(format, good, bad, name, expected):
    assert applied(good, bad, format, name) == expected


def test_a_repeated_key_is_said_to_be_one():
    assert [d.change.note for d in candidates("a: 1", "a: 1\na: 1", "yaml").differences] == ["This key is repeated."]
