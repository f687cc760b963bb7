import json
from pathlib import Path

import pytest

import whybreak
from whybreak.errors import InputError

SAMPLES = Path(__file__).parent / "samples"
EXPECTED = json.loads((SAMPLES / "expected.json").read_text())


def sample(name, side):
    return SAMPLES / name.replace(".", f".{side}.")


def changes(diff):
    return [(change.name, change.good, change.bad) for change in diff.changes]


def refusal(project, name, content, **options):
    project.write(name, content)
    with pytest.raises(InputError) as caught:
        whybreak.diff(name, name, **options)
    return str(caught.value)


@pytest.mark.parametrize("name", EXPECTED)
def test_each_sample_reads_as_expected(project, name):
    diff = whybreak.diff(sample(name, "good"), sample(name, "bad"))
    assert sorted(change.name for change in diff.changes) == sorted(EXPECTED[name] or ["line 2"])
    assert any("compared by lines" in note for note in diff.notes) == (EXPECTED[name] is None)


@pytest.mark.parametrize("name", EXPECTED)
@pytest.mark.parametrize(
    ("save", "ignored"),
    [
        (lambda data: data.replace(b"\n", b"\r\n"), "line ends"),
        (lambda data: data.replace(b"\n", b"\r"), "line ends"),
        (lambda data: data.replace(b"\n", b"\r\n", 2), "line ends"),
        (lambda data: data.rstrip(b"\n"), "line ends"),
        (lambda data: b"\xef\xbb\xbf" + data, "byte order mark"),
    ],
)
def test_how_a_file_was_saved_changes_nothing_and_is_said_to_be_ignored(project, name, save, ignored):
    good, bad = (sample(name, side).read_bytes().replace(b"\r\n", b"\n") for side in ("good", "bad"))
    paths = [project.write(f"{side}/{name}", data) for side, data in (("a", good), ("b", bad), ("c", save(bad)))]
    diff = whybreak.diff(paths[0], paths[2])
    assert changes(diff) == changes(whybreak.diff(paths[0], paths[1]))
    assert changes(whybreak.diff(paths[2], paths[0])) == changes(whybreak.diff(paths[1], paths[0]))
    assert any(ignored in note for note in diff.notes)


@pytest.mark.parametrize(
    ("name", "content", "place"),
    [
        ("a.json", '{\n  "a": 1\n  "b": 2\n}', "line 3, column 3: expected a comma or }"),
        ("a.json", '{"a": "x\n}', "line 1, column 7: this string is not closed"),
        ("a.json", "{} {}", "line 1, column 4: expected the file to end"),
        ("a.json", "", "line 1, column 1: expected a value"),
        ("a.yaml", "a: 1\nb: [1, 2\nc: 3\n", "line 3, column 2"),
        ("a.yaml", "a:\n\tb: 1\n", "line 2, column 1: a tab cannot indent"),
        ("a.toml", "a =\xa01\n", "line 1, column 4: invalid value (there is a no-break space)"),
        ("a.json", "```json\n{}\n```\n", "line 1, column 1: expected a value (there is a Markdown fence)"),
        ("a.yaml", "a: x\u2028b: 1\n", "line 1, column 9: a lone CR, U+0085 or U+2028"),
        ("a.yaml", "a: *nowhere\n", "line 1, column 4: this alias has no anchor"),
        ("a.yaml", b"a: 1\nb: caf\xe9\n", "line 2, column 7: this byte is not UTF-8"),
        ("a.yaml", "run: ${{ github.sha }}\n  b: [\n", "line 2, column 4"),
        ("a.toml", "a = 1\nb = = 2\n", "line 2, column 5"),
        ("a.toml", "a = 1\na = 2\n", "line 2, column 6"),
        ("a.ini", "[a]\nb = 1\n[c\n", "line 3, column 1"),
        ("a.properties", "a=1\nb=\\u12\n", "line 2, column 3"),
    ],
)
def test_a_broken_file_gets_its_name_line_and_column(project, name, content, place):
    assert refusal(project, name, content).startswith(f"{name}, {place}")


def test_a_broken_dotenv_file_gets_its_line(project):
    assert refusal(project, "vars", 'A=1\n\nB="open\n', format="dotenv-file").startswith("vars, line 3, column 1")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", "[" * 100_000),
        ("a.json", '{"a":' * 100_000),
        ("a.yaml", "[" * 100_000),
        ("a.yaml", "- " * 100_000),
        ("a.toml", "a = " + "[" * 100_000),
        ("a.toml", "a." * 100_000 + "a = 1"),
        ("a.toml", "[" + "a." * 100_000 + "a]"),
    ],
    ids=range(7),
)
def test_nesting_past_the_limit_is_refused(project, name, content):
    assert "deeper than the limit of 128" in refusal(project, name, content)


@pytest.mark.parametrize("ending", ["json", "yaml", "toml"])
def test_nesting_at_the_limit_is_searched_and_narrowed(project, ending):
    opening = "a = " + "{a = " * 126 if ending == "toml" else '{"a": ' * 127
    for name, items in (("good", "[1]"), ("bad", "[1, 2]")):
        project.write(f"{name}.{ending}", opening + items + "}" * opening.count("{"))
    report = whybreak.bisect(
        f"good.{ending}", f"bad.{ending}", lambda env: "2" not in (env.cwd / f"bad.{ending}").read_text()
    )
    assert [(change.name, change.narrowed) for change in report.causes[0].changes] == [("/a" * 127, ("2",))]


def test_aliases_that_expand_without_bound_are_refused(project):
    laughs = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12))
    assert "aliases expand past the limit" in refusal(project, "a.yaml", laughs)
    assert "aliases expand past the limit" in refusal(project, "a.yaml", "a: &a [*a]\n")


def test_a_file_past_the_size_limit_is_refused(project):
    with project.write("a.yaml", "a: 1\n").open("a") as file:
        file.truncate(33 * 2**20)
    with pytest.raises(InputError, match="larger than the limit of 32 MB"):
        whybreak.diff("a.yaml", "a.yaml")


def test_utf_16_is_refused_by_name(project):
    assert "UTF-16" in refusal(project, "a.json", '{"a": 1}'.encode("utf-16"))


def test_a_tag_is_text_and_never_runs(project):
    project.write("good.yaml", "a: 1\n")
    project.write("bad.yaml", "a: !!python/object/apply:os.mkdir [made]\n")
    assert changes(whybreak.diff("good.yaml", "bad.yaml")) == [("/a", "1", "!!python/object/apply:os.mkdir [made]")]
    assert not Path("made").exists()


@pytest.mark.parametrize(
    ("good", "bad", "content", "name"),
    [
        ("app.yaml.bak", "app.yaml.orig", "a: {}\n", "/a"),
        ("saved", "app.toml", "a = {}\n", "/a"),
        ("APP.YML", "OTHER.YML", "a: {}\n", "/a"),
        ("old/.eslintrc", ".eslintrc", '{{"a": {}}}', "/a"),
        ("old/.flake8", ".flake8", "[flake8]\na = {}\n", "/flake8/a"),
        ("old/app.service", "app.service", "[Service]\nA={}\n", "/Service/A"),
        ("old/app.conf", "app.conf", "; about\n[main]\na = {}\n", "/main/a"),
        ("before", "after", "# about\nmain:\n  a: {}\n", "/main/a"),
        ("old/Pipfile", "Pipfile", "[main]\nl = [\n{},\n]\n", "/main/l"),
        ("old/nginx.conf", "nginx.conf", "http {{\n  gzip {};\n}}\n", "line 2"),
        ("old/Caddyfile", "Caddyfile", ":80 {{\n  respond {}\n}}\n", "line 2"),
        ("old/a.yaml", "a.yaml", "a: {{{{ .Values.a{} }}}}\n", "line 1"),
        ("old/a.json", "a.json", '{{"a": @version@, "b": {}}}', "line 1"),
    ],
)
def test_a_format_is_recognised_by_name_by_partner_or_by_content(project, good, bad, content, name):
    project.write(good, content.format(1))
    project.write(bad, content.format(2))
    assert [(change.kind, change.name) for change in whybreak.diff(good, bad).changes] == [("config", name)]


def test_format_overrides_the_name(project):
    project.write("good.json", "a: 1\n")
    project.write("bad.json", "a: 2\n")
    assert changes(whybreak.diff("good.json", "bad.json", format="yaml")) == [("/a", "1", "2")]
    assert changes(whybreak.diff("good.json", "bad.json", format="text")) == [("line 1", "a: 1", "a: 2")]
    with pytest.raises(InputError, match=r"Choose from .*dotenv-file"):
        whybreak.diff("good.json", "bad.json", format="xlsx")


def test_two_formats_are_not_mixed(project):
    project.write("good.json", '{"a": 1}')
    project.write("bad.toml", "a = 2\n")
    with pytest.raises(InputError, match="need one format"):
        whybreak.diff("good.json", "bad.toml")
