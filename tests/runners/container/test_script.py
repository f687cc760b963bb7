"""The script of a trial, in the three shells that images have as sh."""

import os

import pytest

from tests.runners.container import images
from tests.runners.container.places import APP, running
from whybreak.errors import SetupError
from whybreak.model.plan import PROJECT, TEMPORARY

VALUES = {
    "LINES": "-----BEGIN-----\nabc\r\n\n",
    "SYNTAX": """it's "$(touch ran)" `touch ran` \\c \\0101 %s $HOME; #""",
    "BYTES": os.fsdecode(bytes(range(1, 256))),
    "EMPTY": "",
    "PADDED": "  x  ",
    "LONG": "0123456789" * 7000,
    "INPUT_SOME-NAME": "a b\nc",
    "spring.profile": "-i",
    "UID": "1234",
    "OPTIND": "none",
    "IFS": "e",
    "RANDOM": "4",
    "size": "mine",
    "wb_tag": "1",
}


@pytest.fixture(params=["busybox", "dash", "bash"])
def run(request, docker, project):
    image = "local/busybox:1" if request.param == "busybox" else images.with_shell(request.param)
    with running(project, docker_image=image, docker_run_args=["--env=kept.name=1", "--env=GONE=1"]) as run:
        yield run


def test_any_value_arrives_as_it_is_and_an_absent_one_is_unset(run):
    seen = run(["cat", "/proc/self/environ"], variables={**VALUES, "GONE": None, "HOSTNAME": None}).output
    found = dict(entry.split("=", 1) for entry in os.fsdecode(seen).split("\0") if entry)
    assert {name: found.get(name) for name in VALUES} == VALUES
    assert found.keys() - VALUES.keys() - {"PWD", "SHLVL", "_"} == {"PATH", "HOME", "kept.name"}


def test_input_output_status_and_files_all_arrive(run, project):
    data = bytes(range(256)) * 2000
    command = ["sh", "-c", 'echo a; echo b >&2; echo "$1"; cat >"$0"; cat "$0"; exit 125', f"{TEMPORARY}/x", PROJECT]
    result = run(command, stdin=data, collect=[f"{TEMPORARY}/x", "never-written"])
    assert result.output == f"a\nb\n{project.path}\n".encode() + data
    assert (result.ended.status, result.ended.collected) == (125, {f"{TEMPORARY}/x": data})


def test_a_command_that_ignores_signals_is_still_stopped(run):
    result = run("trap '' INT TERM; echo before; sleep 777 & sleep 777", seconds=0.5)
    assert (result.ended.status, result.ended.void, result.text) == (None, False, "before\n")


def test_a_command_that_signals_its_whole_group_keeps_its_own_status(run):
    assert run("trap '' TERM; kill 0; exit 3").ended.status == 3


def test_a_path_never_hides_the_command_and_a_missing_one_is_no_outcome(run):
    assert run(["env"], variables={"PATH": "/elsewhere"}).ended.status == 0
    with pytest.raises(SetupError, match="Cannot start nope: executable file not found"):
        run(["nope"])


def test_a_report_from_before_the_run_is_not_taken_for_its_own(docker, project):
    project.write("out/junit.xml", "old")
    with running(project, docker_image=APP) as run:
        assert run("true", collect=["out/junit.xml"]).ended.collected == {}
        assert run("echo new >out/junit.xml", collect=["out/junit.xml"]).ended.collected == {"out/junit.xml": b"new\n"}
