"""Searches over snapshots, with real processes."""

import os
import subprocess

import pytest

import whybreak
from tests.project import causes

ELSEWHERE = "/home/nobody-of-ours"
CI = f"HOME={ELSEWHERE}\nPATH=/opt/no-such/bin:/usr/bin:/bin\nTMPDIR=/opt/no-such/tmp\nPWD=/\nCI=true\n"


def change_of(report):
    assert len(causes(report)) == 1
    (change,) = report["causes"][0]["changes"]
    return change


def reasons(report):
    return {entry["name"]: entry["reason"] for entry in report["not_varied"]}


def program(project, name, script):
    project.write(name, f"#!/bin/sh\n{script}\n").chmod(0o755)
    return str((project.path / name).parent)


def test_unset_and_empty_differ_whatever_this_machine_has(project):
    setups = project.setups(bad={"MODE": ""})
    change = change_of(project.bisect(*setups, "--", *project.script("assert env('MODE') != ''"), env={"MODE": ""}))
    assert (change["name"], change["good"], change["bad"]) == ("MODE", None, "")


def test_this_machine_stands_for_all_of_a_dump_but_only_for_the_names_of_a_dotenv_file(project, monkeypatch):
    monkeypatch.setenv("ONLY_HERE", "1")
    project.write("ci.txt", CI)
    project.write("ci.env", "CI=yes\n")
    assert "ONLY_HERE" in [change.name for change in whybreak.diff(bad="ci.txt").changes]
    assert [change.name for change in whybreak.diff(bad="ci.env").changes] == ["CI"]
    assert causes(project.bisect("--bad", "ci.txt", "--", *project.script("assert env('ONLY_HERE')"))) == [
        ["ONLY_HERE"]
    ]


def test_this_machine_can_be_the_bad_side(project):
    project.write("ci.txt", CI)
    report = project.bisect("--good", "ci.txt", "--", *project.script("assert not env('MINE')"), env={"MINE": "1"})
    assert causes(report) == [["MINE"]]


def test_places_of_another_machine_keep_this_machines_value(project):
    project.write("ci.txt", f"{CI}JAVA_HOME=/opt/no-such/jdk\nBASE_PATH=/shop/v2\n")
    app = f"""
        if env('HOME') != {os.environ["HOME"]!r} or env('JAVA_HOME') != '/usr':
            sys.exit('given a folder of the other machine')
        if '/opt/no-such' in env('PATH') + env('TMPDIR'):
            sys.exit('given a path of the other machine')
        assert not env('BASE_PATH')
    """
    report = project.bisect("--bad", "ci.txt", "--", *project.script(app), env={"JAVA_HOME": "/usr"})
    assert "note" not in change_of(report) and causes(report) == [["BASE_PATH"]]
    assert {"HOME", "PATH", "TMPDIR", "JAVA_HOME"} <= reasons(report).keys()
    assert report["other_failures"] == []


def test_a_path_is_tried_if_the_failure_needs_it_and_the_answer_says_so(project):
    project.write("ci.txt", f"{CI}CERT_FILE=/etc/nowhere.pem\n")
    app = "os.makedirs(env('HOME') + '/.cache', exist_ok=True)\nopen(env('CERT_FILE', 'app.py'))"
    change = change_of(project.bisect("--bad", "ci.txt", "--", *project.script(app)))
    assert change["name"] == "CERT_FILE" and "rests on a path" in change["note"]
    assert not os.path.exists(ELSEWHERE)


def test_another_machines_temporary_folder_is_not_blamed_for_being_absent_here(project):
    project.write("ci.txt", CI)
    assert whybreak.bisect(bad="ci.txt", command="mktemp").status == "not_reproduced"


def test_a_scratch_file_that_both_sides_name_is_not_swapped_for_this_machines(project, tmp_path, monkeypatch):
    monkeypatch.setenv("DB_FILE", str(tmp_path / "real.db"))
    good = {"DB_FILE": str(tmp_path / "scratch.db")}
    app = project.script("open(env('DB_FILE'), 'w')\nassert not env('MODE')")
    assert whybreak.bisect(good, {**good, "MODE": "1"}, app).status == "found"
    assert not (tmp_path / "real.db").exists()


def test_a_path_within_the_jobs_checkout_is_tried_within_the_project(project):
    checkout = f"{ELSEWHERE}/work/app"
    project.write("ci.txt", f"{CI}GITHUB_WORKSPACE={checkout}\nPYTHONPATH={checkout}/src:{checkout}/old\n")
    project.write("old/colorsys.py", "")
    command = project.script("from colorsys import rgb_to_hls")
    change = change_of(project.bisect("--bad", "ci.txt", "--write-repro=r.env", "--", *command))
    assert f"PYTHONPATH={project.path}/src:{project.path}/old\n" in (project.path / "r.env").read_text()
    assert (change["name"], change["narrowed"]) == ("PYTHONPATH", [f"{checkout}/old"])


@pytest.mark.parametrize("theirs", ["/opt/no-such/bin", "/usr/bin:/bin", "{other}:/opt/no-such:/bin", ""])
@pytest.mark.parametrize("command", [["tool"], ["sh", "-c", "true && tool"], ["./script"]])
def test_a_path_that_merely_hides_the_command_is_never_the_answer(project, monkeypatch, theirs, command):
    monkeypatch.setenv("PATH", program(project, "mine/tool", "exit 0") + ":/usr/bin:/bin")
    project.write("script", "#!/usr/bin/env tool\n").chmod(0o755)
    other = program(project, "other/unrelated", "exit 0")
    bad = {"PATH": theirs.format(other=other), "CI": "true"}
    assert whybreak.bisect(bad=bad, command=command).status == "not_reproduced"


def test_the_systems_own_program_does_not_stand_in_for_a_hidden_one(project, monkeypatch):
    monkeypatch.setenv("PATH", program(project, "mine/false", "exit 0") + ":/usr/bin:/bin")
    assert whybreak.bisect(bad={"PATH": "/usr/bin:/bin", "CI": "true"}, command="false").status == "not_reproduced"


def test_a_path_that_shadows_the_command_is_narrowed_to_that_entry(project):
    folders = [program(project, f"{name}/{name}", "exit 0") for name in ("a", "tool", "b")]
    old = program(project, "old/tool", "echo 'error: too old'; exit 1")
    bad = [folders[0], old, folders[2], folders[1], "/bin"]
    setups = project.setups({"PATH": f"{folders[1]}:/bin"}, {"PATH": ":".join(bad)}, noise=3)
    change = change_of(project.bisect(*setups, "--", "tool"))
    assert (change["name"], change["narrowed"]) == ("PATH", [old])


def test_a_dotenv_file_without_home_does_not_unset_it(project):
    bad = {"HOME": ELSEWHERE, "CERT_FILE": "/etc/nowhere.pem"}
    app = project.script("assert env('HOME')\nopen(env('CERT_FILE', 'app.py'))")
    assert causes(project.bisect(*project.setups(bad=bad, noise=0), "--", *app)) == [["CERT_FILE"]]


@pytest.mark.parametrize(
    ("good", "options", "wanted"),
    [({"KEY": "theirs"}, [], "theirs"), ({}, [], "mine"), ({"KEY": "***"}, ["--env", "KEY=given"], "given")],
)
def test_a_masked_value_is_never_blamed(project, good, options, wanted):
    app = project.script(f"if env('KEY') != {wanted!r}: sys.exit('no key')\nassert not env('MODE')")
    setups = project.setups(good, {"KEY": "***", "MODE": "1"}, noise=2)
    report = project.bisect(*setups, *options, "--", *app, env={"KEY": "mine"})
    assert causes(report) == [["MODE"]]
    assert "masked" in reasons(report)["KEY"]


def test_a_masked_value_that_is_supplied_can_be_the_cause(project):
    setups = project.setups({"REGION": "eu"}, {"REGION": "***"}, noise=2)
    app = project.script("assert env('REGION') == 'eu'")
    assert project.bisect(*setups, "--", *app)["status"] == "not_reproduced"
    assert causes(project.bisect(*setups, "--env", "REGION=us", "--", *app)) == [["REGION"]]


@pytest.mark.parametrize("options", [["--ignore", "A*"], ["--only", "B"], ["--env", "A=good"]])
def test_a_variable_that_is_left_out_is_the_same_in_every_trial(project, options):
    setups = project.setups({"A": "good"}, {"A": "bad", "B": "1"}, noise=0)
    report = project.bisect(*setups, *options, "--", *project.script("assert env('A') == 'good' and not env('B')"))
    assert causes(report) == [["B"]]
    assert options[0] in reasons(report)["A"]


def test_bytes_that_are_not_utf8_reach_the_command_the_report_and_the_repro(project):
    project.write("good.env", "CITY=Zürich\n")
    project.write("bad.env", b"CITY=Z\xfcrich\n")
    app = project.script("assert os.environb[b'CITY'] != b'Z\\xfcrich'")
    report = project.bisect("--good", "good.env", "--bad", "bad.env", "--write-repro", "repro.env", "--", *app)
    assert change_of(report)["bad"] == "Z\\xfcrich"
    assert b"Z\xfcrich" in (project.path / "repro.env").read_bytes()
    assert subprocess.run(["bash", "-c", report["causes"][0]["reproduce"]], capture_output=True).returncode == 1


def test_utf8_reaches_the_command_whatever_our_own_locale_is(project):
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    app = project.script("assert os.environb.get(b'CITY') != '東京'.encode()")
    assert causes(project.bisect(*project.setups(bad={"CITY": "東京"}, noise=0), "--", *app, env=ascii_only)) == [
        ["CITY"]
    ]


def test_a_repro_reads_back_as_good_plus_the_cause(project):
    good = {
        "PATH": os.environ["PATH"],
        "HOME": os.environ["HOME"],
        "A": 'it\'s $5 \\n\r\n"x" # y',
        "a b": " ",
        "C": "1",
    }
    app = project.script("assert env('C') == '1'")
    whybreak.bisect(good, {**good, "C": "2", "D": "1"}, app, write_repro="repro.env")
    assert whybreak.diff({**good, "C": "2"}, "repro.env").changes == ()


@pytest.mark.parametrize(
    ("name", "good", "bad", "fails", "narrowed"),
    [
        ("CFLAGS", "-O2", "-O3 -g -I inc -ffast-math -Wall", "'-ffast-math' in value", ["-ffast-math"]),
        ("NODE_OPTIONS", None, "--no-warnings -r ./a.js -r ./b.js", "'-r ./b.js' in value", ["-r ./b.js"]),
        ("FEATURES", "a,b,c", "a,c,d", "'b' not in value", ["without b"]),
        ("FEATURES", "a,b,c", None, "'b' not in value", ["without b"]),
        ("FEATURES", "a", "a,b,c,d", "'b' in value and 'd' in value", ["b", "d"]),
        ("FEATURES", None, "a,b,c", "env('FEATURES') is not None", None),
        ("FEATURES", "a,b", "a,b,c", "'c' in value", ["c"]),
        ("CFLAGS", "-a -b", "-a -c  -d", "'  ' in value", None),
    ],
)
def test_a_cause_is_narrowed_to_the_entries_that_matter(project, name, good, bad, fails, narrowed):
    app = project.script(f"value = env({name!r}, '')\nassert not ({fails})")
    sides = [{} if value is None else {name: value} for value in (good, bad)]
    (change,) = whybreak.bisect(*sides, app).causes[0].changes
    assert (change.narrowed and list(change.narrowed)) == narrowed


def test_no_narrow_spends_no_run_inside_a_value(project):
    setups = project.setups(bad={"FEATURES": "a,b,c"}, noise=2)
    report = project.bisect(*setups, "--no-narrow", "--", *project.script("assert 'b' not in env('FEATURES', '')"))
    assert "narrowed" not in change_of(report)
    assert report["runs"]["narrowing"] == 0


def test_two_of_ten_thousand_variables_are_found_in_few_runs(project):
    good, bad = ({f"V{number}": side for number in range(10_000)} for side in "ab")
    command = ["sh", "-c", '[ "$V17$V9001" != bb ]']
    report = whybreak.bisect(good, bad, command, hints=False)
    assert sorted(change.name for change in report.causes[0].changes) == ["V17", "V9001"]
    assert report.runs.total < 45


@pytest.mark.parametrize(
    ("name", "command"), [(".env.production", ["sh", "app.sh"]), ("ci.env", ["sh", "app.sh", "ci.env"])]
)
def test_a_dotenv_file_that_the_program_loads_too_holds_each_trials_own_mix(project, name, command):
    project.write("good.env", "WORKERS=1\nGONE='a b'\n")
    project.write(name, "WORKERS=2\nSTRICT=1\nOTHER=1\n")
    project.write("app.sh", '. "./${1:-.env.production}"; [ "$WORKERS$STRICT" != 21 ]')
    before = project.contents()
    assert causes(project.bisect("--good", "good.env", "--bad", name, "--", *command)) == [["STRICT", "WORKERS"]]
    assert project.contents() == before


def test_a_reference_that_the_programs_loader_would_fill_in_is_not_blamed(project):
    project.write(".env.old", "PORT=80\nURL=host:80\nWORKERS=1\n")
    project.write(".env", "PORT=80\nURL=host:${PORT}\nWORKERS=0\n")
    command = ["sh", "-c", '[ "$URL" = host:80 ] || exit 3; [ "$WORKERS" = 1 ]']
    assert causes(project.bisect("--good", ".env.old", "--bad", ".env", "--", *command)) == [["WORKERS"]]
