"""Searches of config files, as a user runs them."""

import json
import stat
import sys
import tomllib

import pytest
import yaml

import whybreak
from tests.project import causes, needs
from whybreak.errors import InputError

GOOD = "# The pool.\ncountry: no\npool:\n  size: 5  # each\n  name: main\nlevel: info\n"
BAD = "# The pool.\ncountry: no\npool:\n  size: 50  # each\n  name: spare\nlevel: debug\n"
CAUSE_ONLY = GOOD.replace("5 ", "50 ")
PAIR = ["--good", "old.yaml", "--bad", "config.yaml"]


def failing_on(project, text, path="config.yaml"):
    return project.script(f"sys.exit('too big' if {text!r} in open({path!r}).read() else 0)")


def search(project, good, bad, fails, name="config.yaml", **options):
    """The report of a search in this process. `fails` is given each candidate's text."""
    project.write(f"old/{name}", good)
    project.write(name, bad)
    return whybreak.bisect(
        f"old/{name}", name, lambda env: not fails((env.cwd / name).read_bytes().decode()), **options
    )


def found(report):
    assert report.status == "found", report
    return [(change.name, change.narrowed) for cause in report.causes for change in cause.changes]


@pytest.fixture
def pair(project):
    project.write("old.yaml", GOOD)
    project.write("config.yaml", BAD)
    return project


def test_the_candidate_goes_where_the_bad_file_lies_and_no_file_changes(pair):
    command = failing_on(pair, "size: 50")
    before = pair.contents()
    report = pair.bisect(*PAIR, "--", *command)
    assert report["causes"][0]["changes"] == [
        {"kind": "config", "name": "/pool/size", "good": "5", "bad": "50", "file": "config.yaml"}
    ]
    assert pair.contents() == before


def test_the_candidate_goes_where_the_good_file_lies_if_the_bad_one_is_outside(pair):
    (pair.path / "config.yaml").rename(pair.path / "../staging.yaml")
    command = failing_on(pair, "size: 50", "old.yaml")
    assert causes(pair.bisect("--good", "old.yaml", "--bad", "../staging.yaml", "--", *command)) == [["/pool/size"]]


def test_a_command_that_names_only_the_good_file_is_given_the_candidate_there(pair):
    command = [*pair.script("sys.exit('size: 50' in open(sys.argv[1]).read())"), "old.yaml"]
    assert causes(pair.bisect(*PAIR, "--", *command)) == [["/pool/size"]]


def test_files_outside_the_project_need_config_output(project):
    paths = [project.write("../good.yaml", GOOD), project.write("../bad.yaml", BAD)]
    with pytest.raises(InputError, match="--config-output"):
        whybreak.bisect(*paths, [sys.executable, "-V"])


@pytest.mark.parametrize("output", ["out/candidate.yaml", "../candidate.yaml"])
def test_the_final_candidate_stays_at_config_output(pair, output):
    report = pair.bisect(*PAIR, "--config-output", output, "--", *failing_on(pair, "size: 50", output))
    assert causes(report) == [["/pool/size"]]
    assert (pair.path / output).read_text() == CAUSE_ONLY


def test_config_output_never_overwrites_a_file_of_the_project(pair):
    pair.write("live.yaml", "mine: true\n")
    report = pair.bisect(*PAIR, "--config-output", "live.yaml", "--", *failing_on(pair, "size: 50", "live.yaml"))
    assert causes(report) == [["/pool/size"]]
    assert (pair.path / "live.yaml").read_text() == "mine: true\n"
    assert any("keeps its old content" in note for note in report["notes"])


def test_config_output_may_not_be_an_input(pair):
    with pytest.raises(InputError, match="one of the inputs"):
        whybreak.bisect("old.yaml", "config.yaml", [sys.executable, "-V"], config_output="./config.yaml")


def test_config_output_without_config_files_is_refused(project):
    with pytest.raises(InputError, match="dotenv-file"):
        whybreak.bisect({"A": "1"}, {"A": "2"}, [sys.executable, "-V"], config_output="out.env")


def test_in_place_needs_a_new_path_for_the_candidate(pair):
    command = failing_on(pair, "size: 50", "new.yaml")
    with pytest.raises(InputError, match="--config-output"):
        whybreak.bisect("old.yaml", "config.yaml", command, in_place=True)
    assert found(whybreak.bisect("old.yaml", "config.yaml", command, in_place=True, config_output="new.yaml"))
    assert (pair.path / "new.yaml").read_text() == CAUSE_ONLY


@pytest.mark.parametrize("bad", [["--bad", "config.yaml"], []])
def test_a_file_is_read_from_a_revision_also_in_a_subfolder(project, bad):
    project.write("app/config.yaml", GOOD)
    project.commit()
    project.write("app/config.yaml", BAD)
    command = [sys.executable, "-Sc", "assert 'size: 50' not in open('config.yaml').read()"]
    assert causes(project.bisect("--good", "main:config.yaml", *bad, "--", *command, cwd="app")) == [["/pool/size"]]


def test_a_missing_revision_is_named(pair):
    pair.commit()
    with pytest.raises(InputError, match=r"^nowhere:config\.yaml: "):
        whybreak.diff("nowhere:config.yaml", "config.yaml")


def test_a_lone_config_file_asks_for_its_other_side(pair):
    with pytest.raises(InputError, match="Give both --good and --bad"):
        whybreak.bisect(bad="config.yaml", command=[sys.executable, "-V"])


def test_a_variable_and_settings_of_two_files_are_found_together(pair):
    pair.write("old.toml", "a = 1\nb = 1\n")
    pair.write("app.toml", "a = 2\nb = 2\n")
    command = pair.script(
        "sys.exit(env('MODE') == 'x' and '50' in open('config.yaml').read() and 'b = 2' in open('app.toml').read())"
    )
    setups = [*pair.setups(bad={"MODE": "x"}, noise=3), "--good", "old.toml", "--bad", "app.toml", *PAIR]
    report = pair.bisect(*setups, "--write-repro", "../repro.yaml", "--", *command)
    assert causes(report) == [["/b", "/pool/size", "MODE"]]
    assert (pair.path / "../repro.yaml").read_text() == CAUSE_ONLY
    assert (pair.path / "../repro.yaml.app.toml").read_text() == "a = 1\nb = 2\n"
    assert "MODE=x" in (pair.path / "../repro.yaml.env").read_text()


def test_a_dotenv_file_that_the_program_reads_is_a_config_file(project):
    project.write("old.env", "# keys\nA=1\nB=1\n")
    project.write(".env", "# keys\nA=2\nB=2\n")
    command = project.script("sys.exit('B=2' in open('.env').read() and env('B') is None)")
    report = project.bisect("--good", "old.env", "--bad", ".env", "--format", "dotenv-file", "--", *command)
    assert causes(report) == [["/B"]]


@pytest.mark.parametrize(
    ("name", "good", "bad", "fails", "expected"),
    [
        ("a.yaml", "l: [a, b]", "l: [c, a, boom, d]", lambda t: "boom" in t, ("/l", ("boom",))),
        ("a.yaml", "l:\n- a\n- keep\n", "l:\n- b\n", lambda t: "keep" not in t, ("/l", ("without keep",))),
        ("a.yaml", "x: 1", "x: 1\nc:\n  a: 1\n  d:\n    t: 0\n    u: 1", lambda t: "t: 0" in t, ("/c", ("/c/d/t: 0",))),
        ("a.yaml", "x: 1", "x: 1\nc:\n  a: 1\n  b: 2", lambda t: "c:" in t, ("/c", ("/c: {}",))),
        ("a.json", '{"c": {"a": 1, "b": 2}}', "{}", lambda t: '"b"' not in t, ("/c", ("without /c/b",))),
        ("a.json", '{"c": {"a": 1, "b": 2}}', "{}", lambda t: '"c"' not in t, ("/c", ("without /c",))),
        (
            "a.yaml",
            "l:\n- n: a\n  v: 1\n  w: 1\n",
            "l:\n- n: a\n  v: 2\n  w: 2\n",
            lambda t: "w: 2" in t,
            ("/l", ("/l/0/w: 2",)),
        ),
        ("a.yaml", "s: |\n  a\n  b\n", "s: |\n  c\n  boom\n", lambda t: "boom" in t, ("/s", ("boom",))),
        ("a.toml", "", "[c]\na = 1\n[c.d]\nt = 0\nu = 1\n", lambda t: "t = 0" in t, ("/c", ("/c/d/t: 0",))),
        ("a.ini", "[s]\nk =\n  a\n", "[s]\nk =\n  b\n  boom\n", lambda t: "boom" in t, ("/s/k", ("boom",))),
        ("nginx.conf", "a;\nb;\nc;\n", "a;\nx;\nboom;\n", lambda t: "boom" in t, ("lines 2-3", ("boom;",))),
    ],
)
def test_a_cause_is_narrowed_to_the_item_key_or_line_that_matters(project, name, good, bad, fails, expected):
    assert found(search(project, good, bad, fails, name)) == [expected]


def test_an_item_that_assigns_another_value_is_changed_and_not_removed(project):
    report = search(project, "l: [A=0, N=4, B=0]", "l: [A=1, N=four, B=1]", lambda text: "N=4" not in text)
    assert [list(narrowed) for _, narrowed in found(report)] == [["N=four"]]


def test_no_narrow_leaves_a_list_whole(project):
    assert found(search(project, "l: [a]", "l: [b, boom]", lambda t: "boom" in t, narrow=False)) == [("/l", None)]


def test_the_order_of_keys_can_be_the_cause(project):
    good, bad = '{"e": {"a": 1, "b": 1}}', '{"e": {"b": 2, "a": 2}}'
    report = search(project, good, bad, lambda text: next(iter(json.loads(text)["e"])) == "b", "a.json")
    assert found(report) == [("/e", None)]


def test_an_alias_is_never_tried_without_its_anchor(project):
    bad = "x: 1\nbase: &base {t: 0}\nweb:\n  <<: *base\n  p: 2\n"
    report = search(project, "x: 0\nweb:\n  p: 1\n", bad, lambda t: "t" in yaml.safe_load(t)["web"], any_failure=True)
    assert [(change.name, change.moved_with) for change in report.causes[0].changes] == [("/web/<<", ("/base",))]


@pytest.mark.parametrize(
    ("bad", "fails", "expected"),
    [
        ("\ufeffa: 2\n", lambda t: t[0] == "\ufeff", [("(byte order mark)", None)]),
        ("a: 2\r\n", lambda t: "2\r" in t, [("/a", None), ("(line ends)", None)]),
        ("# one\n# boom\na: 2\n", lambda t: "boom" in t, [("(comments and layout)", ("# boom",))]),
        ("a: 1 # boom\n", lambda t: "boom" in t, [("(comments and layout)", ("a: 1 # boom",))]),
    ],
)
def test_what_was_ignored_is_searched_if_the_settings_do_not_show_the_failure(project, bad, fails, expected):
    assert sorted(found(search(project, "a: 1\n", bad, fails))) == sorted(expected)


def test_a_pair_whose_settings_cannot_be_spliced_faithfully_is_searched_by_lines(project):
    good, bad = "a: 1\n\nb: 1\nc: 1\n", "a: |+\n  x\n\nb: 1\nc: 2\n"
    report = search(project, good, bad, lambda text: "c: 2" in text)
    assert found(report) == [("line 5", None)]
    assert any("compared by lines" in note for note in report.notes)


def test_bytes_that_are_not_utf_8_reach_the_command_as_they_are(project):
    project.write("old.properties", b"# caf\xe9\na=1\nb=1\n")
    project.write("app.properties", b"# caf\xe9\na=\xe9\nb=2\n")
    command = project.script("sys.exit(b'caf\\xe9\\na=\\xe9' in open('app.properties', 'rb').read())")
    assert causes(project.bisect("--good", "old.properties", "--bad", "app.properties", "--", *command)) == [["/a"]]


def test_an_ignored_setting_keeps_its_good_value(project):
    report = search(project, GOOD, BAD, lambda text: "size: 50" in text, ignore="/pool")
    assert (report.status, [entry.name for entry in report.not_varied]) == (
        "not_reproduced",
        ["/pool/size", "/pool/name"],
    )


def test_only_keeps_what_a_setting_needs_and_ignore_drops_what_needs_it(project):
    project.write("good.yaml", "x: 1\n")
    project.write("bad.yaml", "x: 2\na: &a 1\nb: &b [*a]\nc: *b\n")
    assert [change.name for change in whybreak.diff("good.yaml", "bad.yaml", only="/c").changes] == ["/a", "/b", "/c"]
    diff = whybreak.diff("good.yaml", "bad.yaml", ignore="/a")
    assert [change.name for change in diff.changes] == ["/x"]
    assert (diff.not_varied[-1].name, diff.not_varied[-1].reason) == ("/c", "it needs /a, which --ignore leaves out")


def test_a_repro_is_good_plus_the_cause_and_only_its_owner_reads_it(project):
    search(project, GOOD, BAD, lambda text: "size: 50" in text, write_repro="repro.yml")
    assert (project.path / "repro.yml").read_text() == CAUSE_ONLY
    assert stat.S_IMODE((project.path / "repro.yml").stat().st_mode) == 0o600


@pytest.mark.parametrize(("ending", "load"), [("json", json.loads), ("toml", tomllib.loads)])
def test_a_repro_with_another_extension_is_converted(project, ending, load):
    good = "base: &b {t: 1.5, l: [é, 'no']}\nweb:\n  <<: *b\n  size: 5\n"
    search(project, good, good.replace(": 5", ": 50"), lambda text: ": 50" in text, write_repro=f"repro.{ending}")
    base = {"t": 1.5, "l": ["é", "no"]}
    assert load((project.path / f"repro.{ending}").read_text()) == {"base": base, "web": {**base, "size": 50}}


@pytest.mark.parametrize(
    ("ending", "expected"),
    [("yaml", "a: '1e3'\nb: 2\nc: 'no'\n"), ("properties", "a=1e3\nb=2\nc=no\n"), ("env", "a=1e3\nb=2\nc=no\n")],
)
def test_a_converted_string_stays_a_string(project, ending, expected):
    good = '{"a": "1e3", "b": 1, "c": "no"} // one'
    search(project, good, good.replace(": 1", ": 2"), lambda text: ": 2" in text, "a.json", write_repro=f"r.{ending}")
    assert (project.path / f"r.{ending}").read_text() == expected


@pytest.mark.parametrize(
    ("value", "ending", "problem"),
    [
        ("null", "toml", "/v is null"),
        ("2026-01-05", "json", "/v is 2026-01-05"),
        ("!Ref x", "json", "/v has the tag !Ref"),
        ("0777", "json", "/v is 0777"),
        ("[no]", "json", "/v/0 is no"),
        ("{404: x}", "json", "/v/404 has a key that is not a string"),
        ("{k: 1, k: 2}", "json", "/v/k is repeated"),
        ("[1]", "properties", "/v is a list"),
        ("1", "ini", "/v is not a map"),
    ],
)
def test_a_value_that_cannot_be_converted_is_named_before_anything_runs(project, value, ending, problem):
    with pytest.raises(InputError, match=problem):
        search(project, f"v: {value}\nb: 1", f"v: {value}\nb: 2", pytest.fail, write_repro=f"repro.{ending}")


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("a.yaml", "db:\n  password: {}\n"),
        ("a.yaml", "db:\n  url: postgres://app:{}@localhost/db\n"),
        ("a.yaml", "env:\n- name: API_TOKEN\n  value: {}\n"),
        ("a.yaml", "kind: Secret\ndata:\n  anything: {}\n"),
        ("a.yaml", "script: |\n  start\n  requirepass {}\n"),
        ("a.json", '{{"users": [{{"name": "a", "secret": "{}"}}]}}'),
        ("a.toml", "[[db]]\npassword = '{}'\n"),
        ("a.ini", "[db]\npassword = {}\n"),
        ("a.properties", "spring.datasource.password={}\n"),
        ("redis.conf", "port 1\nrequirepass {}\n"),
        ("a.xml", "<db>\n<password>{}</password>\n</db>\n"),
    ],
)
def test_a_secret_in_a_config_file_is_shown_nowhere(project, name, template):
    def fails(text):
        assert "bad-hunter2" not in text, "cannot use bad-hunter2"

    report = search(project, template.format("good-hunter2"), template.format("bad-hunter2"), fails, name)
    assert found(report)
    assert "hunter2" not in repr(report) + repr(whybreak.diff(f"old/{name}", name))
    assert "bad-hunter2" in repr(whybreak.diff(f"old/{name}", name, show_values=True))


def test_a_script_that_names_a_file_behind_a_link_out_of_the_project_is_refused(project, tmp_path):
    (tmp_path / "c.yaml").write_text("size: 2")
    (project.path / "conf").symlink_to(tmp_path)
    project.write("old.yaml", "size: 1")
    with pytest.raises(InputError, match="lies outside the project"):
        whybreak.bisect("old.yaml", "conf/c.yaml", ["sh", "-c", "grep -q 1 conf/c.yaml"])


@needs("make")
def test_a_file_that_make_includes_is_a_config_file(project):
    project.write("old.mk", "OPT=-O2\n")
    project.write("config.mk", "OPT=-O3\n")
    project.write("Makefile", b"include config.mk\nall:\n\ttest $(OPT) = -O2\n")
    [cause] = whybreak.bisect("old.mk", "config.mk", ["make"]).causes
    assert [(change.kind, change.bad) for change in cause.changes] == [("config", "OPT=-O3")]


def test_config_output_never_writes_through_a_link_of_the_project(pair, tmp_path):
    (tmp_path / "shared.yaml").write_text("mine: true")
    (pair.path / "live.yaml").symlink_to(tmp_path / "shared.yaml")
    report = pair.bisect(*PAIR, "--config-output", "live.yaml", "--", *failing_on(pair, "size: 50", "live.yaml"))
    assert (causes(report), (tmp_path / "shared.yaml").read_text()) == ([["/pool/size"]], "mine: true")


def test_a_file_outside_the_project_that_config_output_replaces_is_kept(pair, tmp_path):
    (output := tmp_path / "live.yaml").write_text("mine: true")
    for _ in range(2):
        pair.bisect(*PAIR, "--config-output", output, "--", *failing_on(pair, "size: 50", str(output)))
    assert (output.read_text(), (tmp_path / "live.yaml.orig").read_text()) == (CAUSE_ONLY, "mine: true")


def test_a_failure_that_does_not_show_says_where_the_candidate_was(pair):
    assert "reads config.yaml" in pair.bisect(*PAIR, "--", "true")["message"]


def test_a_link_is_followed_within_a_revision(project):
    project.write("conf/dev.yaml", "size: 1")
    (project.path / "config.yaml").symlink_to("conf/dev.yaml")
    project.commit()
    project.write("conf/dev.yaml", "size: 2")
    assert [(c.name, c.good) for c in whybreak.diff("HEAD:config.yaml", "config.yaml").changes] == [("/size", "1")]


def test_a_setting_of_one_of_several_resources_names_it(project):
    one = "---\nkind: Deployment\nmetadata:\n  name: {}\nreplicas: {}\n".format
    project.write("old.yaml", one("api", 2) + one("web", 3))
    project.write("new.yaml", one("worker", 1) + one("api", 2) + one("web", 0))
    assert [c.note for c in whybreak.diff("old.yaml", "new.yaml").changes if c.bad == "0"] == ["In the Deployment web."]
