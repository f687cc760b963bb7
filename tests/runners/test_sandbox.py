"""Each guard is tried on something that the test made, and shown to matter by a run without the sandbox."""

import os
import socket
import sys
import tempfile
from pathlib import Path

import pytest

import whybreak
from tests.capsules.bug_report import needs_sandbox, path_without, rewrite
from whybreak.runners.bubble import Bubble
from whybreak.runners.sandbox import SandboxSite

pytestmark = needs_sandbox
CONNECT = "perl -MIO::Socket -e 'IO::Socket::{}->new(\"{}\") or exit 1'"


@pytest.fixture
def capsule(project, tmp_path, monkeypatch):
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    project.write("tracked", "as committed")
    project.commit()
    whybreak.capture("false", tmp_path / "bad.json")
    return tmp_path / "bad.json"


def succeeds(capsule, script, **options):
    result = whybreak.replay(capsule, ["sh", "-c", script], verify=1, **options)
    assert result.runs == 1, result
    return bool(result.checks[0].passed)


def only_unconfined(capsule, script):
    return not succeeds(capsule, script) and succeeds(capsule, script, sandbox=False)


def test_the_maintainers_variables_are_not_there(capsule, monkeypatch):
    monkeypatch.setenv("MAINTAINERS_OWN", "1")
    rewrite(capsule, lambda capsule: capsule["variables"].update(MAINTAINERS_OWN=None))
    assert only_unconfined(capsule, 'test -n "$MAINTAINERS_OWN"')
    assert not succeeds(capsule, "grep -qs MAINTAINERS_OWN /proc/1/environ")


@pytest.mark.parametrize("name", ["home/.npmrc", "home/.ssh/key", "elsewhere/notes", "cache/built"])
def test_the_maintainers_files_are_not_there(capsule, project, name):
    assert only_unconfined(capsule, f"cat {project.write(f'../{name}', 'private').resolve()}")


@pytest.mark.parametrize("way", ["overlay", "bind", "copy"])
def test_writes_work_and_none_lasts(capsule, project, tmp_path, monkeypatch, way):
    monkeypatch.setenv("WHYBREAK_WORKSPACE", way)
    before = project.contents()
    script = f"test ! -e new && touch new ~/new {tmp_path}/new $TMPDIR/new .git/new && echo changed > tracked"
    assert whybreak.replay(capsule, ["sh", "-c", script]).checks[0].passed == 3
    assert project.contents() == before
    assert not list(tmp_path.rglob("new"))


def test_the_system_is_read_only_and_no_privilege_is_kept(capsule):
    assert succeeds(capsule, "test ! -w /usr && grep -q '^CapEff:\t0*$' /proc/self/status")


def test_an_agents_socket_is_out_of_reach(capsule):
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as agent:
        agent.bind(f"{folder}/agent")
        agent.listen()
        assert only_unconfined(capsule, CONNECT.format("UNIX", f"{folder}/agent"))


def test_there_is_no_network_unless_it_is_asked_for(capsule):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        script = CONNECT.format("INET", f"127.0.0.1:{listener.getsockname()[1]}")
        assert not succeeds(capsule, script)
        assert succeeds(capsule, script, network=True)


def test_our_process_cannot_be_seen(capsule):
    assert only_unconfined(capsule, f"test -d /proc/{os.getpid()}")


def test_a_capsules_variables_reach_the_command_and_not_bubblewrap(capsule, tmp_path):
    loader = {"LD_DEBUG": "libs", "LD_DEBUG_OUTPUT": str(tmp_path / "loader")}
    rewrite(capsule, lambda capsule: capsule["variables"].update(loader))
    assert succeeds(capsule, f"ls {tmp_path}/loader.*")
    assert not list(tmp_path.glob("loader.*"))


def test_a_build_step_sees_only_the_folders_that_it_is_given(project, tmp_path, monkeypatch):
    monkeypatch.setenv("REGISTRY_TOKEN", "mine")
    prefix, target = tmp_path / "runtime", project.write("../target/old", "").parent.resolve()
    project.write(prefix / "etc/npmrc", "_authToken=mine")
    project.write(prefix / "program", "shown")
    project.write("../hidden", "private")
    site = SandboxSite(Bubble(tmp_path, project.path, network=False))
    script = f"cat {prefix}/program {prefix}/etc/npmrc ../hidden; echo $REGISTRY_TOKEN$GIVEN; touch new {prefix}/new"
    done = site.execute(
        ["sh", "-c", script], variables={"GIVEN": "!"}, folder=target, writable=[target], readable=[prefix]
    )
    assert done.stdout == b"shown!\n"
    assert list(tmp_path.rglob("new")) == [target / "new"]
    assert not site.trusted


def test_with_no_sandbox_to_be_had_nothing_runs_and_the_other_ways_are_named(capsule, project, tmp_path):
    path = path_without("bwrap", tmp_path / "bin")
    command = ["--", "touch", tmp_path / "ran"]
    missing = project.run("replay", capsule, *command, env={"PATH": path})
    Path(path, "bwrap").write_text(f"#!{sys.executable}\nraise SystemExit('bwrap: No permissions')")
    Path(path, "bwrap").chmod(0o755)
    refusing = project.run("bisect", capsule, *command, env={"PATH": path})
    for done, advice in ((missing, "apt install bubblewrap"), (refusing, "No permissions")):
        assert done.returncode == 1
        assert all(text in done.stderr for text in (advice, "--docker-image", "--no-sandbox"))
    assert not (tmp_path / "ran").exists()


def test_in_place_is_refused(capsule):
    with pytest.raises(whybreak.InputError, match="--in-place"):
        whybreak.bisect(bad=capsule, in_place=True)
