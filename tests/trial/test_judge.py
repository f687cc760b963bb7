"""Which runs show the bug. Every test uses default settings unless it names an option."""

import sys
import textwrap

import pytest

from tests.project import causes, needs

BLIND = "--no-hints"
"""Hints would lead straight to the cause, past the mixes that these tests are about."""


def names(entry):
    return [change["name"] for change in entry["changes"]]


@pytest.mark.parametrize("hints", [[], [BLIND]])
def test_a_host_with_the_other_sides_port_is_another_failure(project, hints):
    setups = project.setups({"A_HOST": "a", "Z_PORT": "1", "M": "0"}, {"A_HOST": "b", "Z_PORT": "2", "M": "1"})
    command = project.script("""
        if (env("A_HOST"), env("Z_PORT")) not in (("a", "1"), ("b", "2")):
            raise ConnectionRefusedError("nobody listens there")
        assert env("M") == "0", "totals differ"
    """)
    report = project.bisect(*setups, *hints, "--", *command)
    assert causes(report) == [["M"]]
    if hints:
        [other] = report["other_failures"]
        assert names(other) in (["A_HOST"], ["Z_PORT"])
        assert other["failures"] == ["ConnectionRefusedError: nobody listens there"]
        assert "Also fails, differently" in project.run("bisect", *setups, BLIND, "--", *command).stdout


def test_mixes_that_fail_in_the_bugs_own_words_are_listed_but_not_blamed(project):
    setups = project.setups({}, dict.fromkeys(["A_HOST", "Z_PORT", "M"], "1"), noise=0)
    command = project.script("assert env('A_HOST') == env('Z_PORT') and not env('M')")
    report = project.bisect(*setups, BLIND, "--verify=1", "--", *command)
    assert causes(report) == [["M"]]
    assert [names(other) for other in report["other_failures"]] == [["A_HOST"], ["Z_PORT"]]


WRAPPED = """
    try:
        if mixed: raise PermissionError("the certificate is for another name")
        if large: raise ValueError("the payload is too large")
    except Exception as error:
        raise RuntimeError("startup failed") from error
"""
STEP = "(mixed or large) and sys.exit('error: ' + ('wrong name' if mixed else 'payload too large'))"
ALIKE = {
    "one wrapper": ("app.py", WRAPPED),
    "one wrapper in a test": ("test_app.py", "def test_it():" + WRAPPED),
    "a child process": (
        "app.py",
        f"import subprocess\n({STEP}) if sys.argv[1:] else subprocess.check_call([sys.executable, 'app.py', 'step'])",
    ),
    "two bare assertions": ("app.py", "assert not mixed\nassert not large"),
    "one assertion with other numbers": (
        "test_app.py",
        "left = 7 if mixed else 9 * large\ndef test_it(): assert left == 0",
    ),
    "missing names": ("app.py", "(mixed or large) and os.environ['A_HOST_2' if mixed else 'B_REGION_2']"),
}


@pytest.mark.parametrize("hints", [[], [BLIND]])
@pytest.mark.parametrize("case", ALIKE)
def test_a_broken_mix_that_fails_nearly_as_the_bug_does_is_not_blamed(project, case, hints):
    name, source = ALIKE[case]
    state = "mixed, large = env('HOST') != env('CERT'), bool(env('HOST') and env('BATCH'))\n"
    script = project.script(state + textwrap.dedent(source), name)
    setups = project.setups({}, dict.fromkeys(["HOST", "CERT", "BATCH"], "on"), noise=0)
    report = project.bisect(
        *setups, *hints, "--verify=1", "--no-focus", "--", *(script if name == "app.py" else PYTEST)
    )
    assert causes(report) == [["BATCH", "CERT", "HOST"]]


ONE_WAY = """
    [ -z "$STORE" ] || [ "$BUCKET" ] || { echo "no bucket configured" >&2; exit 1; }
    [ -z "$STORE" ] || [ -z "$BATCH" ] || { echo "payload too large" >&2; exit 1; }
"""
PASSES_ON = """
    import subprocess
    def test_it():
        done = subprocess.run(["sh", "step.sh"], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
"""


@pytest.mark.parametrize(
    "command",
    [
        ["sh", "-c", "sh step.sh || { echo 'ERROR: deploy failed'; exit 1; }"],
        ["sh", "-c", """said=$(sh step.sh 2>&1) || { echo "level=error msg='no upload' err='$said'"; exit 1; }"""],
        [sys.executable, "-c", "import subprocess; subprocess.check_call(['sh', 'step.sh'])"],
        ["env", "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1", sys.executable, "-m", "pytest", "-q"],
        pytest.param(["node", "-e", "child_process.execSync('sh step.sh', {stdio: 'inherit'})"], marks=needs("node")),
    ],
)
def test_a_wrapper_does_not_make_two_failures_one(project, command):
    project.write("step.sh", ONE_WAY)
    project.write("test_it.py", PASSES_ON)
    setups = project.setups({}, dict.fromkeys(["STORE", "BUCKET", "BATCH"], "on"), noise=0)
    report = project.bisect(*setups, "--verify=1", "--no-focus", "--", *command)
    assert causes(report) == [["BATCH", "BUCKET", "STORE"]]
    assert any("BUCKET may only change how it fails" in note for note in report["notes"])


@pytest.mark.parametrize("debug", [("0", "1"), ("1", "0")])
def test_a_switch_for_detail_is_not_blamed(project, debug):
    command = project.script("""
        if env("M") and env("APP_DEBUG") == "1": raise ValueError("the payload is too large")
        if env("M"): print("Internal error, see the log"); sys.exit(70)
    """)
    setups = project.setups({"APP_DEBUG": debug[0]}, {"APP_DEBUG": debug[1], "M": "1"}, noise=2)
    assert causes(project.bisect(*setups, "--", *command)) == [["M"]]


def test_a_bad_setup_that_is_only_slower_is_not_taken_to_hang(project):
    command = project.script("time.sleep(13 * bool(env('SEED'))); assert not env('M'), 'wrong total'")
    report = project.bisect(*project.setups({}, {"SEED": "1", "M": "1"}, noise=0), "--max-runs=2", "--", *command)
    assert report["failure"] == ["AssertionError: wrong total"]


def test_with_any_failure_every_failure_is_the_bug(project):
    setups = project.setups({"A": "0", "Z": "0"}, {"A": "1", "Z": "1"})
    command = project.script("""
        if env("Z") == "1": raise KeyError("one thing")
        if env("A") == "1": raise OSError("another")
    """)
    assert causes(project.bisect(*setups, "--", *command)) == [["Z"]]
    assert causes(project.bisect(*setups, "--any-failure", "--", *command)) == [["A"], ["Z"]]


CHANGING = {
    "times and ids": "sys.exit(f'{datetime.datetime.now()} job {uuid.uuid4()} failed in {random.random():.3f}s')",
    "temporary paths": "open(tempfile.mkdtemp() + '/missing.txt')",
    "addresses": "raise TypeError(f'{object()} in process {os.getpid()} is not a number')",
    "order": "print(*random.sample([f'FAILED t.py::test_{c} - assert 0' for c in 'abc'], 3), sep='\\n'); sys.exit(1)",
    "colour": "sys.exit('\\x1b[31merror\\x1b[0m: no quota' if env('H_NOISE_1') == 'bad1' else 'error: no quota')",
    "width": "sys.exit('error: the ledger does not balance for this week'[: 30 if env('H_NOISE_1') == 'bad1' else 60])",
    "an echo": "print(*(f'{k}={v}' for k, v in os.environ.items()), sep='\\n'); sys.exit(3)",
    "nothing but an echo": "sys.exit(' '.join(env(name) for name in sorted(os.environ) if 'NOISE' in name))",
    "an echo in the error": 'raise ValueError(f\'rejected for {env("H_NOISE_1")} in {env("O_NOISE_2")} today\')',
    "random words": "raise ValueError('no such user: ' + ''.join(random.choices('abcdefghij', k=6)) + ' in the table')",
    "a silent crash": "os.abort()",
}


@pytest.mark.parametrize("failure", CHANGING.values(), ids=CHANGING)
def test_a_failure_whose_text_changes_is_still_the_same(project, failure):
    command = project.script(f"import datetime, random, tempfile, uuid\nif env('M') == '1': {failure}")
    report = project.bisect(*project.setups({"M": "0"}, {"M": "1"}), BLIND, "--", *command)
    assert causes(report) == [["M"]]
    assert report["other_failures"] == []


def test_the_same_error_with_another_exit_status_is_the_same_failure(project):
    command = project.script("if env('M'): print('error E12: no such field'); sys.exit(2 if env('STRICT') else 1)")
    assert causes(project.bisect(*project.setups({}, {"M": "1", "STRICT": "1"}), "--", *command)) == [["M"]]


def test_the_search_goes_round_trials_that_exit_125(project):
    setups = project.setups({"A": "0", "M": "0", "Z": "0"}, {"A": "1", "M": "1", "Z": "1"})
    command = project.script("sys.exit(125 if env('A') != env('Z') else int(env('M')))")
    report = project.bisect(*setups, BLIND, "--", *command)
    assert causes(report) == [["M"]]
    assert "unjudged" in {trial["outcome"] for trial in report["trials"]}


def test_a_bad_setup_that_exits_125_is_inconclusive(project):
    report = project.bisect(*project.setups({}, {"M": "1"}), "--", *project.script("sys.exit(125 * bool(env('M')))"))
    assert (report["exit"], report["causes"]) == (4, [])
    assert "exited 125" in report["message"]


def test_a_hang_of_the_bad_setup_is_the_failure(project):
    command = project.script("time.sleep(600 * int(env('M')))")
    report = project.bisect(*project.setups({"M": "0"}, {"M": "1"}), "--timeout", "1.5", "--verify=1", "--", *command)
    assert causes(report) == [["M"]]
    assert report["failure"] == ["The command hangs."]


def test_without_a_timeout_one_is_derived_from_the_good_run(project):
    command = project.script("time.sleep(600 * int(env('M')))")
    report = project.bisect(*project.setups({"M": "0"}, {"M": "1"}), "--max-runs=2", "--", *command)
    assert report["failure"] == ["The command hangs."]
    assert any("derived from the good run" in note for note in report["notes"])


def test_mixes_that_hang_are_not_blamed(project):
    setups = project.setups({"A": "0", "M": "0", "Z": "0"}, {"A": "1", "M": "1", "Z": "1"})
    command = project.script("time.sleep(600 * (env('A') != env('Z'))); assert env('M') == '0'")
    assert causes(project.bisect(*setups, BLIND, "--timeout=1.5", "--", *command)) == [["M"]]


def test_a_difference_that_hides_another_does_not_mislead(project):
    setups = project.setups({}, {"A_BREAKS": "1", "B_HIDES": "1", "Z_UNHIDES": "1"})
    command = project.script("assert not (env('A_BREAKS') and (env('Z_UNHIDES') or not env('B_HIDES')))")
    assert causes(project.bisect(*setups, BLIND, "--", *command)) == [["A_BREAKS"]]


def test_independent_causes_with_one_error_are_all_found(project):
    setups = project.setups({}, dict.fromkeys(["A", "K", "L", "Z"], "1"))
    report = project.bisect(
        *setups, "--", *project.script("assert not (env('A') or env('K') and env('L') or env('Z'))")
    )
    assert causes(report) == [["A"], ["K", "L"], ["Z"]]
    assert (report["rest"]["passed"], report["rest"]["bug"]) == (3, 0)


SUITE = """
    import os
    def test_clock(): assert os.environ["CLOCK"] == "0"
    def test_mail(): assert os.environ["MAIL_TO"] == "0"
    def test_fine(): pass
"""
PYTEST = ["env", "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1", sys.executable, "-m", "pytest", "-q"]


@pytest.mark.parametrize("junit", [False, True])
def test_each_cause_comes_with_the_failing_test_that_it_explains(project, junit):
    project.write("test_app.py", SUITE)
    setups = project.setups({"CLOCK": "0", "MAIL_TO": "0"}, {"CLOCK": "1", "MAIL_TO": "1"}, noise=3)
    how = ["--junit", "out/r.xml", "--", *PYTEST, "--junitxml=out/r.xml"] if junit else ["--", *PYTEST]
    report = project.bisect(*setups, "--verify=1", "--no-focus", *how)
    assert causes(report) == [["CLOCK"], ["MAIL_TO"]]
    for cause in report["causes"]:
        [failure] = cause["failures"]
        assert f"test_{names(cause)[0].lower().removesuffix('_to')}" in failure


def test_causes_that_fail_one_after_the_other_are_told_apart(project):
    command = project.script("""
        if env("A"): raise KeyError("first")
        if env("Z"): raise OSError("second")
    """)
    report = project.bisect(*project.setups({}, {"A": "1", "Z": "1"}), "--", *command)
    assert causes(report) == [["A"]]
    assert (report["rest"]["passed"], report["rest"]["other"]) == (0, 3)
    assert any("fails in a new way" in note for note in report["notes"])
    assert [names(other) for other in report["other_failures"]] == [["Z"]]


FAILING_REPORT = '<testsuite><testcase name="t"><failure/></testcase></testsuite>'


@pytest.mark.parametrize("way", [[], ["--in-place"]])
def test_an_old_junit_report_is_never_read_and_a_missing_one_is_no_pass(project, way):
    project.write("r.xml", FAILING_REPORT)
    command = project.script("env('M') or open('r.xml', 'w').write('<testsuite/>')")
    report = project.bisect(*project.setups({}, {"M": "1"}), *way, "--junit=r.xml", "--", *command)
    assert (report["exit"], report["causes"]) == (4, [])
    assert "wrote no JUnit report" in report["message"]


@pytest.mark.parametrize("matcher", [["--contains", "over (quota)"], ["--matches", r"^over \(q\w+\)$"]])
def test_a_matcher_alone_decides_whatever_the_exit_status(project, matcher):
    command = project.script("env('M') and print('over (quota)', file=sys.stderr); sys.exit(not env('M'))")
    assert causes(project.bisect(*project.setups({}, {"M": "1"}), *matcher, "--", *command)) == [["M"]]


@pytest.mark.parametrize("way", ["overlay", "copy"])
@pytest.mark.parametrize(
    ("command", "reason"),
    [
        (["no-such-program"], "No such file"),
        (["./plain"], "Permission denied"),
        (["./orphan"], "/no/such/python"),
        (["sh", "-c", "no-such-program"], "not found"),
    ],
)
def test_a_command_that_cannot_start_exits_5_with_the_reason(project, workspace, command, reason):
    project.write("plain", "#!/bin/sh\n")
    project.write("orphan", "#!/no/such/python\n").chmod(0o755)
    done = project.run("bisect", *project.setups(), "--", *command)
    assert done.returncode == 5
    assert reason in done.stdout


def test_a_flaky_command_is_noticed_and_its_rates_are_reported(project, tmp_path):
    command = project.script(f"""
        import random
        with open({str(tmp_path / "runs")!r}, "a") as runs:
            runs.write(".")
            assert not (env("K") and env("L") and random.Random(runs.tell()).random() < 0.65)
    """)
    report = project.bisect(*project.setups({}, {"K": "1", "L": "1"}), "--", *command)
    assert causes(report) == [["K", "L"]]
    assert "flaky" in report["stderr"]
    assert 0.4 < report["flakiness"]["with_cause"] < 0.95 and report["flakiness"]["without_cause"] == 0
    assert report["causes"][0]["confidence"] >= 0.99
    assert report["runs"]["total"] == len((tmp_path / "runs").read_text())
