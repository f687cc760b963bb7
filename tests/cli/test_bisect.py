import json
import os
import re
import subprocess
import sys

import pytest

from tests.project import WHYBREAK, causes
from whybreak import __version__


@pytest.fixture
def pair(project):
    """The arguments of a search in which K and L fail together."""
    command = project.script("assert not (env('K') == '1' and env('L') == 'a b'), 'they clash'")
    return [*project.setups({"K": "0"}, {"K": "1", "L": "a b"}), "--", *command]


def test_the_json_report_has_the_fixed_keys(project, pair):
    report = project.bisect("--report-json=saved.json", *pair)
    assert (report["version"], report["differences"], report["command"]) == (1, 14, pair[5:])
    assert report["causes"][0]["changes"] == [
        {"kind": "env", "name": "K", "good": "0", "bad": "1"},
        {"kind": "env", "name": "L", "good": None, "bad": "a b"},
    ]
    assert (report["not_varied"], report["other_failures"]) == ([], [])
    runs = report["runs"]
    assert (runs["baseline"], runs["verification"], runs["total"]) == (2, 10, 12 + runs["search"])
    assert json.loads((project.path / "saved.json").read_text()).items() < report.items()


def test_the_peers_spellings_work(project, pair):
    other = ["--pass", "good.env", "--fail", "bad.env", "--repeats=2", "--verify-repeat=1", "--max-tests=99", *pair[4:]]
    for arguments in (["diagnose", *other], pair):
        done = project.run(*arguments[:1], "--quiet", *arguments[1:]) if arguments != pair else project.run("-q", *pair)
        assert (done.returncode, done.stdout, done.stderr) == (0, "K\nL\n", "")


def test_the_provisional_answer_comes_before_its_verification_and_the_line_reproduces(project, pair):
    done = project.run("bisect", "--progress", *pair)
    assert done.stderr.index("Provisional: K + L") < done.stderr.index("verification:")
    total = int(re.search(r"(\d+) runs in", done.stdout)[1])
    assert len(re.findall(r"^\[\d+\] ", done.stderr, re.MULTILINE)) == total
    line = re.search("Reproduce +(.*)", done.stdout)[1]
    assert "they clash" in subprocess.run(line, shell=True, capture_output=True, text=True, check=False).stderr


def test_repeat_and_verify_set_the_number_of_runs(project, pair):
    once = project.bisect("--no-cache", *pair)["runs"]
    more = project.bisect("--no-cache", "--repeat=2", "--verify=4", *pair)["runs"]
    assert (more["baseline"], more["search"], more["verification"]) == (8, 2 * once["search"], 16)


def test_the_repro_is_private_and_fails_as_a_bad_setup(project, pair):
    assert project.bisect("--write-repro=repro.env", *pair)["repro_path"] == "repro.env"
    assert (project.path / "repro.env").stat().st_mode & 0o777 == 0o600
    assert [change["name"] for change in project.json("diff", "good.env", "repro.env")["changes"]] == ["K", "L"]


def test_a_file_in_the_way_of_the_repro_is_kept(project, pair):
    for content, kept in (("MINE=1\n", "mine.env.orig"), ("MINE=2\n", "mine.env.orig2")):
        project.write("mine.env", content)
        assert f"What mine.env held is now in {kept}." in project.bisect("--write-repro=mine.env", *pair)["notes"]
        assert (project.path / kept).read_text() == content
    assert project.bisect("--write-repro=mine.env", *pair)["notes"] == []


def test_swapped_setups_are_pointed_out_with_the_runs_output(project, pair):
    done = project.run("bisect", "--good=bad.env", "--bad=good.env", *pair[4:])
    assert done.returncode == 2
    assert "look swapped" in done.stdout and "exited 1" in done.stdout and "they clash" in done.stdout
    assert "Ctrl-C stops" in done.stderr


def test_a_bad_setup_that_passes_is_not_reproduced(project):
    report = project.bisect(*project.setups(), "--", *project.script("print('all well')"))
    assert (report["status"], report["exit"], report["excerpts"][0]["output"]) == ("not_reproduced", 2, "all well")


def test_nothing_runs_when_nothing_can_be_varied(project, pair):
    for options, status in (
        (["--good=bad.env", "--bad=bad.env"], "no_differences"),
        (["--only=X", *pair[:4]], "no_candidates"),
    ):
        report = project.bisect(*options, *pair[4:])
        assert (report["status"], report["exit"], report["runs"]["total"]) == (status, 3, 0)


def test_max_time_stops_a_run_and_gives_the_suspects(project):
    report = project.bisect(*project.setups(), "--max-time=1s", "--", *project.script("time.sleep(600)"))
    assert (report["exit"], len(report["suspects"])) == (4, 12)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--good=gone.env", "--bad=bad.env"], "gone.env"),
        (["--good=good.env", "--bad=broken.env"], r"broken\.env.*\b2\b"),
        (["--good=good.env", "--bad=bad.env", "--matches=("], "no regular expression"),
        (["--good=good.env", "--bad=bad.env", "--report-json=./bad.env"], "one of the inputs"),
        (["--good=good.env", "--bad=bad.env", "--write-repro=good.env"], "one of the inputs"),
        (["--good=good.env", "--bad=bad.env", "--report-json=broken.env"], "is no report"),
        (["--good=good.env", "--bad=bad.env", "--timeout=soon"], "no duration"),
        (["--good=good.env", "--bad=bad.env", "--contains=a", "--junit=b"], "cannot be used together"),
        (["--good=good.env", "--bad=bad.env", "--cwd=nowhere"], "no folder"),
        (["--good=good.env", "--bad=bad.env", "--bad=bad.env"], "pair up"),
        ([], "--good or --bad"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(project, tmp_path, options, message):
    project.setups()
    project.write("broken.env", 'A=1\nB="never closed\n')
    before = project.contents()
    done = project.run("bisect", *options, "--", "touch", tmp_path / "ran")
    assert (done.returncode, done.stdout) == (1, "")
    assert re.search(message, done.stderr)
    assert project.contents() == before and not (tmp_path / "ran").exists()


def test_a_missing_command_is_named(project):
    done = project.run("bisect", *project.setups())
    assert done.returncode == 1 and "no command" in done.stderr


def test_the_version(project):
    assert project.run("--version").stdout == f"whybreak {__version__}\n"


def on_a_terminal(arguments, typed=b"", **variables):
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
    environment |= {"TERM": "xterm", "COLUMNS": "120", **variables}
    process = subprocess.Popen([*WHYBREAK, *arguments], stdin=theirs, stdout=theirs, stderr=theirs, env=environment)
    os.close(theirs)
    os.write(ours, typed)
    shown = b""
    with open(ours, "rb", buffering=0) as terminal:
        try:
            while chunk := terminal.read(4096):
                shown += chunk
        except OSError:
            pass
    return process.wait(), shown.decode()


def test_a_terminal_gets_live_progress_and_colour_unless_it_is_declined(project):
    arguments = [*project.setups({}, {"M": "1"}), "--no-cache", "--", "sh", "-c", 'sleep 0.1; test -z "$M"']
    colour = re.compile(r"\x1b\[(\d+;)*3\dm")
    status, shown = on_a_terminal(arguments)
    assert status == 0 and colour.search(shown)
    assert re.search(r"\d+ suspects? left, \d+ runs so far, about [\d.]+ s to go", shown)
    assert not colour.search(on_a_terminal(arguments, NO_COLOR="1")[1])
    assert not colour.search(on_a_terminal(["--no-color", *arguments])[1])


def test_remote_services_are_named_first_and_a_terminal_is_asked(project, tmp_path):
    good = {"DATABASE_URL": "postgres://localhost/shop", "QUEUE_HOST": "127.0.0.1"}
    bad = {"DATABASE_URL": "postgres://shop:hunter2@db.staging.invalid/shop", "QUEUE_HOST": "mq.invalid", "M": "1"}
    arguments = [*project.setups(good, bad), "--", sys.executable, "-c", "import os; exit('M' in os.environ)"]
    report = project.bisect(*arguments)
    assert causes(report) == [["M"]]
    assert report["stderr"].startswith("Trials mix") and "hunter2" not in report["stderr"]
    assert "db.staging.invalid (DATABASE_URL), mq.invalid (QUEUE_HOST)" in report["stderr"]
    status, shown = on_a_terminal(arguments, b"n\n")
    assert status == 1 and "Nothing ran" in shown
    assert on_a_terminal(arguments, b"y\n")[0] == on_a_terminal(["--yes", *arguments])[0] == 0
