import tracemalloc

import pytest

from tests.project import causes
from tests.sources.env.reading import CORE, load, values
from whybreak import sources
from whybreak.model.setup import Unknown
from whybreak.sources.document import locate

pytestmark = pytest.mark.usefixtures("project")
TRACEBACK = 'Traceback (most recent call last):\n  File "/builds/app/app.py", line 3, in <module>\n{}\n'
APP = "if env('MODE') == 'fast': raise ValueError('the cache is stale')"


def github(*steps):
    """Each step is its script, its output and, if need be, its exit status and its `env:`."""
    lines = ["Current runner version: '2.320.0'"]
    for script, output, status, env in ((*step, *(0, {})[len(step) - 2 :]) for step in steps):
        lines += [f"##[group]Run {script.splitlines()[0]}", *(f"\x1b[36;1m{s}\x1b[0m" for s in script.splitlines())]
        lines += ["shell: /usr/bin/bash -e {0}", *["env:"] * bool(env), *(f"  {n}: {v}" for n, v in env.items())]
        lines += ["##[endgroup]", *output.splitlines()]
        lines += [f"##[error]Process completed with exit code {status}."] * bool(status)
    lines += ["Post job cleanup.", "Cleaning up orphan processes"]
    return "".join(f"2026-03-02T09:14:07.1234567Z {line}\n" for line in lines)


def from_gh(*steps, job="test"):
    return "".join(f"{job}\tUNKNOWN STEP\t{line}\n" for line in github(*steps).splitlines())


def gitlab(*steps):
    def section(name, title, body):
        return f"section_start:1:{name}\r\x1b[0K\x1b[36;1m{title}\x1b[0;m\n{body}section_end:2:{name}\r\x1b[0K"

    script = "".join(f"\x1b[32;1m$ {step[0].splitlines()[0]}\x1b[0;m\n{step[1]}" for step in steps)
    status = steps[-1][2:3]
    return (
        "\x1b[0KRunning with gitlab-runner 17.4.0\x1b[0;m\n"
        + section("step_script", 'Executing "step_script" stage', script)
        + section("after_script", "Running after_script", "\x1b[32;1m$ ./tidy\x1b[0;m\nerror: nothing to tidy\n")
        + (f"\x1b[31;1mERROR: Job failed: exit code {status[0]}\n" if status else "\x1b[32;1mJob succeeded\x1b[0;m\n")
    )


def gitlab_with_times(*steps):
    """The runner may send a line in parts."""
    stamp = "2026-03-02T09:14:07.123456Z 01O"
    lines = gitlab(*steps).removesuffix("\n").split("\n")
    return "".join(f"{stamp} {line[:4]}\n{stamp}+{line[4:]}\n" for line in lines)


HOSTS = pytest.mark.parametrize("log", [github, from_gh, gitlab, gitlab_with_times])


@HOSTS
def test_a_log_gives_its_dump_and_the_failure_of_its_failed_step(log):
    failure = TRACEBACK.format("ValueError: the cache is stale")
    text = log(("make", "error: harmless\nCC=gcc\n"), ("printenv", f"{CORE}A=one\n\ntwo\n"), ("./test", failure, 3))
    assert values(text) == {"A": "one\n\ntwo"}
    recording = load(text).recording
    assert (recording.signature.status, recording.signature.raised) == (3, ("ValueError: the cache is stale",))
    assert recording.output == failure.strip()


@HOSTS
def test_the_log_of_a_job_that_passed_shows_no_failure(log):
    assert load(log(("printenv", CORE), ("./test", "0 errors\n"))).recording is None


@HOSTS
@pytest.mark.parametrize(
    "dump",
    [
        f"A=1\nB=x\ny\n{CORE}",
        'declare -x A="1"\ndeclare -x B="x\ny"\n' + "".join(f"declare -x {line}\n" for line in CORE.split()),
        "export A='1'\nexport B='x\ny'\n" + "".join(f"export {line}\n" for line in CORE.split()),
    ],
)
def test_a_dump_is_found_amid_the_other_output_of_its_step(log, dump):
    text = log(("./ci\nexit", f"level=info\nstarting\n{dump}testing\nrootdir=/x\nerror: no\n", 1))
    assert values(text) == {"A": "1", "B": "x\ny"}
    assert load(text).recording.output == "level=info\nstarting\ntesting\nrootdir=/x\nerror: no"


def test_the_last_dump_before_the_failure_counts():
    dumps = [("env", f"{CORE}A={number}\n") for number in range(3)]
    assert values(github(*dumps[:2], ("./test", "", 1), dumps[2])) == {"A": "1"}
    assert values(github(("./test", "", 1), *dumps)) == {"A": "0"}


def test_of_several_jobs_the_one_that_failed_counts():
    jobs = [from_gh(("env", f"{CORE}A={job}\n"), ("./test", "", job == "b" and 1), job=job) for job in "abc"]
    assert values("".join(jobs)) == {"A": "b"}


def test_a_group_that_the_step_prints_is_no_step():
    text = github(("env", CORE), ("./ci", "first\n##[group]Run tests\n##[error]error: no\n##[endgroup]\n", 1))
    assert "first" in load(text).recording.output
    assert load(text).recording.signature.errors == ("error: no",)


def test_github_masks_a_secret_within_names_and_values():
    text = github(("env", f"{CORE}REPO=x/***/y\nMY_***_NAME=1\nKEY=***\n***\n"))
    assert values(text) == {"REPO": Unknown(), "KEY": Unknown()}
    assert "MY_***_NAME" in " ".join(load(text).notes)


def test_any_other_log_is_searched_for_a_dump():
    text = f"Started by timer\n{'Fetching' * 3}\n" * 20 + f"+ printenv\n{CORE}A=1\n_=/usr/bin/printenv\n+ make\nok\n"
    assert values(text, "console.txt") == values(text, "build.log") == {"A": "1", "_": "/usr/bin/printenv"}


def test_a_long_log_is_read_in_bounded_memory(project):
    noise = ("x" * 200 + "\n") * 20_000
    dump = "".join(f"V{number}={'y' * 60}\n" for number in range(5000))
    project.write(
        "ci.log", github(("./ci", f"{noise}{dump}{CORE}{noise}{'z' * 60 * 2**20}\nerror: late\n", 1)).encode()
    )
    tracemalloc.start()
    setup = sources.load(locate("ci.log", project.path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(setup.parts[0].values) == 5003
    assert setup.recording.signature.errors == ("error: late",)
    assert peak < 40 * 2**20


@pytest.mark.parametrize(("log", "step"), [(github, "- run: export -p"), (gitlab, "- export -p")])
def test_a_log_with_no_dump_prints_the_step_to_add(project, log, step):
    project.write("ci.log", log(("make", "PATH=/bin\nerror: no\n", 1)).encode())
    done = project.run("bisect", "--bad", "ci.log", "--", "true")
    assert done.returncode == 1
    assert step in done.stderr


@pytest.mark.parametrize("log", [github, gitlab])
def test_the_failure_in_a_log_is_traced_to_its_variable(project, log):
    failure = "Collecting\n" + TRACEBACK.format("ValueError: the cache is stale")
    project.write("ci.log", log(("env", f"{CORE}MODE=fast\nCI=true\nTOKEN=***\n"), ("./test", failure, 1)).encode())
    assert causes(project.bisect("--bad", "ci.log", "--", *project.script(APP))) == [["MODE"]]


def test_another_failure_than_the_logs_is_not_reproduced_and_both_are_shown(project):
    failure = TRACEBACK.format("ConnectionError: refused for correct-horse-battery")
    dump = f"{CORE}MODE=fast\nDB_PASSWORD=correct-horse-battery\n"
    project.write("ci.log", github(("env", dump), ("./test", failure, 1)).encode())
    done = project.run("bisect", "--bad", "ci.log", "--", *project.script(APP))
    assert done.returncode == 2
    assert "the cache is stale" in done.stdout and "ConnectionError: refused" in done.stdout
    assert "correct-horse" not in done.stdout + done.stderr


def test_the_env_of_the_failed_step_counts_on_both_sides(project):
    def log(mode, status):
        test = ("./test", "", status, {"JOB": "1", "MODE": mode, "SHARED": "1"})
        return github(("env", f"{CORE}JOB=1\nOWN=1\n", 0, {"JOB": "1", "OWN": "1"}), test).encode()

    project.write("good.log", log("slow", 0))
    project.write("bad.log", log("fast", 1))
    (change,) = project.json("diff", "good.log", "bad.log")["changes"]
    assert (change["name"], change["good"], change["bad"]) == ("MODE", "slow", "fast")
    project.write("mine", f"{CORE}JOB=1\nSHARED=1\nMODE=fast\n")
    assert project.json("diff", "mine", "bad.log")["changes"] == []


@pytest.mark.parametrize(
    ("log", "steps"),
    [
        (github, ["MODE=fast NAME='a b' ./test"]),
        (github, ["export MODE=fast\n./test"]),
        (gitlab, ["MODE=fast ./test"]),
        (gitlab, ['export MODE="fast" HERE=$PWD', "./test"]),
    ],
)
def test_a_variable_that_a_later_step_sets_in_its_script_counts(project, log, steps):
    failure = TRACEBACK.format("ValueError: the cache is stale")
    project.write("ci.log", log(("env", CORE), *((s, "") for s in steps[:-1]), (steps[-1], failure, 1)).encode())
    assert causes(project.bisect("--bad", "ci.log", "--", *project.script(APP))) == [["MODE"]]


@pytest.mark.parametrize(
    ("log", "ending", "timed_out"),
    [
        (github, "Process completed with exit code 1.", "The action 'Test' has timed out after 10 minutes."),
        (github, "Process completed with exit code 1.", "The operation was canceled."),
        (gitlab, "exit code 1", "execution took longer than 1h0m0s seconds"),
    ],
)
def test_a_job_that_ran_out_of_time_is_reproduced_only_by_a_hang(project, log, ending, timed_out):
    failed = log(("env", f"{CORE}MODE=fast\n"), ("./test", "starting\n", 1))
    project.write("ci.log", failed.replace(ending, timed_out).encode())
    assert project.bisect("--bad", "ci.log", "--", *project.script(APP))["status"] == "not_reproduced"
    hangs = project.script("time.sleep(600 * (env('MODE') == 'fast'))")
    report = project.bisect("--bad", "ci.log", "--only=MODE", "--timeout=2", "--verify=1", "--", *hangs)
    assert causes(report) == [["MODE"]]


def test_a_script_that_sees_it_is_in_a_workflow_finds_the_runners_files(project):
    places = "GITHUB_OUTPUT=/home/no-such/_temp/output\nGITHUB_WORKSPACE=/home/no-such/app\n"
    project.write("ci.txt", f"{CORE}GITHUB_ACTIONS=true\n{places}MODE=fast\n")
    script = 'set -e; [ -z "$GITHUB_ACTIONS" ] || ls "$GITHUB_WORKSPACE/ci.txt" >>"$GITHUB_OUTPUT"; [ -z "$MODE" ]'
    assert causes(project.bisect("--bad", "ci.txt", "--any-failure", "--", "sh", "-c", script)) == [["MODE"]]


def test_a_steps_own_error_about_a_timeout_stays_its_failure():
    log = github(("env", CORE), ("./test", "##[error]Error: the upload has timed out\n", 1))
    signature = load(log.encode(), "ci.log").recording.signature
    assert (signature.hung, signature.errors) == (False, ("Error: the upload has timed out",))
