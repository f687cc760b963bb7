"""A run's input, output and processes."""

import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from tests.project import causes, wait_for
from whybreak import system
from whybreak.trial.workspace.overlay import bubblewrap, bubblewrap_can

both_ways = pytest.mark.parametrize("way", ["overlay", "copy"])


def test_every_run_gets_what_was_piped_in(project):
    command = project.script("assert sys.stdin.read() == 'row\\n' * 50000, 'no input'; sys.exit(bool(env('M')))")
    report = project.bisect(*project.setups({}, {"M": "1"}), "--parallel=2", "--", *command, input="row\n" * 50000)
    assert causes(report) == [["M"]]


@pytest.mark.parametrize("reads", ["", "sys.stdin.read()"])
def test_a_pipe_that_stays_open_blocks_nothing(project, reads):
    command = project.script(f"{reads}\nsys.exit(bool(env('M')))")
    ours, theirs = os.pipe()
    assert causes(project.bisect(*project.setups({}, {"M": "1"}), "--", *command, stdin=ours)) == [["M"]]
    os.close(ours)
    os.close(theirs)


def leaving_children(project, pids, then):
    """A command that starts children which hold its output open: plain, detached, and stubborn."""
    return project.script(f"""
        import subprocess
        children = [
            subprocess.Popen(["sleep", "600"]),
            subprocess.Popen(["/bin/sleep", "600"], start_new_session=True, env={{}}),
            subprocess.Popen(["sh", "-c", "trap '' TERM; exec sleep 600"], start_new_session=True),
        ]
        with open({str(pids)!r}, "a") as file:
            print(os.getpid(), *(child.pid for child in children), file=file)
        {then}
    """)


def survivors(pids):
    found = []
    for pid in map(int, pids.read_text().split()):
        try:
            found += [pid] * (psutil.Process(pid).status() != psutil.STATUS_ZOMBIE)
        except psutil.NoSuchProcess:
            continue
    return found


@both_ways
@pytest.mark.parametrize("then", ["sys.exit(bool(env('M')))", "env('M') and time.sleep(600)"], ids=["exit", "timeout"])
def test_no_process_outlives_its_trial(project, workspace, tmp_path, then):
    command = leaving_children(project, tmp_path / "pids", then)
    report = project.bisect(*project.setups({}, {"M": "1"}, noise=0), "--timeout=2", "--verify=1", "--", *command)
    assert causes(report) == [["M"]]
    assert survivors(tmp_path / "pids") == []


@both_ways
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_every_process_and_gives_the_suspects(project, workspace, tmp_path, number):
    pids = tmp_path / "pids"
    then = f"time.sleep(600 * (len(open({str(pids)!r}).readlines()) == 4)); sys.exit(bool(env('M')))"
    command = leaving_children(project, pids, then)
    with project.start("bisect", "--json", "--no-hints", *project.setups({}, {"M": "1"}), "--", *command) as process:
        wait_for(lambda: pids.exists() and pids.read_text().count("\n") == 4)
        process.send_signal(number)
        report = json.loads(process.communicate()[0])
    assert (process.returncode, report["status"]) == (128 + number, "inconclusive")
    assert "M" in [change["name"] for change in report["suspects"]]
    assert survivors(pids) == []


def test_impatient_interrupts_do_not_cut_the_cleaning_up_short(project, tmp_path):
    pids, temporary = tmp_path / "pids", tmp_path / "temporary"
    temporary.mkdir()
    command = leaving_children(project, pids, "time.sleep(600)")
    with project.start("bisect", *project.setups(), "--", *command, env={"TMPDIR": str(temporary)}) as process:
        wait_for(lambda: pids.exists() and pids.read_text())
        for _ in range(6):
            process.send_signal(signal.SIGINT)
            time.sleep(0.05)
        process.communicate()
    assert (survivors(pids), list(temporary.iterdir())) == ([], [])


def test_a_match_is_found_deep_in_a_flood_of_output(project):
    flood = "yes | head -c 20000000"
    command = ["sh", "-c", f'{flood}; echo "state $M"; {flood}']
    setups = project.setups({"M": "0"}, {"M": "1"}, noise=0)
    assert causes(project.bisect(*setups, "--verify=1", "--contains", "state 1", "--", *command)) == [["M"]]


def test_bytes_that_are_not_utf_8_work_and_control_codes_are_spelled_out(project):
    project.write("good.env", b"M=caf\xe9\n")
    project.write("bad.env", b"M=caf\xe8\x1b[2J\x07\n")
    command = project.script("""
        os.write(1, b"error \\xff\\x1b]0;title\\x07\\x1b[2J\\x9b\\x08 " + os.environb[b"M"])
        sys.exit(os.environb[b"M"] == b"caf\\xe8\\x1b[2J\\x07")
    """)
    done = project.run("bisect", "-v", "--good=good.env", "--bad=bad.env", "--", *command)
    assert done.returncode == 0
    assert r"caf\xe9 → caf\xe8\x1b[2J\x07" in done.stdout
    assert all(character.isprintable() or character == "\n" for character in done.stdout + done.stderr)
    line = done.stdout.partition("Reproduce")[2].splitlines()[0]
    assert subprocess.run(["bash", "-c", line], capture_output=True, check=False).returncode == 1


@pytest.mark.skipif(not system.LINUX, reason="only Linux has the tag")
@pytest.mark.parametrize("detached", [False, True])
def test_a_process_that_we_start_while_a_trial_starts_is_no_part_of_it(detached):
    family = system.Family()
    with family.tagging():
        bystander = subprocess.Popen(["sleep", "60"], start_new_session=detached)
    with bystander:
        living = family.living()
        bystander.kill()
    assert living == []


def test_a_session_that_was_begun_outside_our_container_is_no_trial_s():
    container = ["--unshare-pid", "--proc", "/proc"]
    if not bubblewrap_can(container):
        pytest.skip("bubblewrap cannot make a process namespace here")
    script = (
        "import os, subprocess; from whybreak import system; family = system.Family();"
        "print(os.getsid(subprocess.Popen(['sleep', '60']).pid), family.living())"
    )
    argv = [bubblewrap(), "--die-with-parent", "--dev-bind", "/", "/", *container, sys.executable, "-c", script]
    assert subprocess.run(argv, capture_output=True, text=True, check=True).stdout == "0 []\n"
