"""The action's second step, started as the runner starts it."""

import json
import os
import re
import shlex
import subprocess
import sys
from types import SimpleNamespace

import pytest

import whybreak
from whybreak.action import job
from whybreak.action.inputs import arguments_of

FILES = ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY", "GITHUB_ENV", "GITHUB_PATH")
SETUPS = {"good": "good.env", "bad": "bad.env"}


@pytest.fixture
def step(project, tmp_path):
    def run(**inputs):
        files = {name: tmp_path / name for name in FILES}
        for path in files.values():
            path.write_text("")
        given = json.dumps({name.replace("_", "-"): value for name, value in inputs.items()})
        variables = {**files, "RUNNER_TEMP": tmp_path, "WHYBREAK_INPUTS": given, "WHYBREAK_PYTHON": sys.executable}
        done = subprocess.run(
            [sys.executable, "-I", "-m", "whybreak.action"],
            env=os.environ | {name: str(value) for name, value in variables.items()},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )
        assert done.stderr == ""
        texts = {name: path.read_text("utf-8") for name, path in files.items()}
        outputs = re.findall(r"^([\w-]+)<<(\w+)\n(.*?)\n\2$", texts["GITHUB_OUTPUT"], re.MULTILINE | re.DOTALL)
        return SimpleNamespace(
            exit=done.returncode,
            log=done.stdout,
            obeyed=re.sub(r"::stop-commands::(\w+)\n.*\n::\1::\n", "", done.stdout, flags=re.DOTALL).splitlines(),
            outputs={name: value for name, _, value in outputs},
            summary=texts["GITHUB_STEP_SUMMARY"],
            files=texts,
        )

    return run


def test_a_search_gives_outputs_a_summary_and_progress_but_no_secret(project, step):
    project.setups({"A": "0", "API_TOKEN": "good-3f9a1c77"}, {"A": "1", "API_TOKEN": "bad-5e2b8d41"}, noise=4)
    command = shlex.join(project.script('sys.exit(env("A") == "1" and env("API_TOKEN").startswith("bad"))'))
    before = project.contents()
    first = step(**SETUPS, command=command, contains="", parallel="")
    report = whybreak.read_report(first.outputs.pop("report-path"))
    assert first.exit == 0
    assert first.outputs == {
        "repro-path": "",
        "failure-inducing-count": "2",
        "command-executions": str(report.runs.total),
        "cache-hits": "0",
    }
    assert "| `A` | `0` | `1` |" in first.summary
    assert "[1] baseline" in first.log
    assert "5e2b8d41" not in first.log + first.summary + repr(report)
    assert project.contents() == before

    second = step(**SETUPS, command=command, write_repro="repro.env", args="--report-json 'my report.json'")
    assert int(second.outputs["cache-hits"]) > 0
    assert os.path.samefile(second.outputs["report-path"], "my report.json")
    assert "bad-5e2b8d41" in (project.path / second.outputs["repro-path"]).read_text()


def test_the_command_cannot_speak_to_the_runner(project, step):
    project.setups({"A": "0"}, {"A": "1"}, noise=0)
    command = project.script(f"""
        print("::warning::printed", "##[warning]printed", sep="\\n")
        for name in {FILES}:
            open(env(name), "a").write("written=1\\n")
        sys.exit(env("A") == "1" or "WHYBREAK_INPUTS" in os.environ)
    """)
    done = step(**SETUPS, command=shlex.join(command), args="--verbose")
    assert (done.exit, done.obeyed) == (0, [])
    assert "##[warning]printed" in done.log
    assert "written" not in "".join(done.files.values())


def test_a_search_without_a_cause_fails_the_step_and_still_reports(project, step):
    project.setups(noise=1)
    done = step(**SETUPS, command=shlex.join(project.script("")) + " && true")
    assert (done.exit, done.outputs["failure-inducing-count"]) == (2, "0")
    assert done.summary.startswith("## whybreak: Not reproduced")
    assert [line.split()[0] for line in done.obeyed] == ["::warning", "::error"]


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_a_cancelled_step_still_reports_its_suspects(project, step):
    project.setups({"A": "0"}, {"A": "1"}, noise=1)
    # The first trial that mixes the setups stands in for the runner, and cancels the step.
    command = project.script("""
        if (env("A") == "1") != (env("A_NOISE_0") == "bad0"):
            os.kill(os.getppid(), 2)
            time.sleep(60)
        sys.exit(env("A") == "1")
    """)
    done = step(**SETUPS, command=shlex.join(command), args="--in-place")
    assert done.exit == 130
    assert "2 suspects left" in done.summary
    assert done.obeyed == ["::error title=whybreak::Interrupted."]


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"command": "echo 'a"}, "`command` cannot be split"),
        ({"command": "true", "args": "-- false"}, "Put the command in `command`"),
        ({"command": "true", "timeout": "100%\n::debug::x"}, "'100%25\\n::debug::x' is no duration"),
        ({"command": "true", "bad": "missing.env"}, "missing.env does not exist"),
        ({"command": "true", "capture": "c.json"}, "cannot be used with `capture`"),
    ],
)
def test_wrong_input_is_one_annotation(project, step, inputs, message):
    project.setups()
    done = step(**SETUPS | inputs)
    (line,) = done.obeyed
    assert (done.exit, done.outputs) == (1, {})
    assert line.startswith("::error title=whybreak::")
    assert message in line


def test_lines_pair_up_and_a_value_is_never_an_option(tmp_path):
    inputs = {"good": "a\n\nb c\n", "bad": "d\n--yes\n", "format": "auto\nyaml", "contains": " --x\n"}
    arguments = arguments_of(inputs | {"command": "run \\\n'a \\\nb' \"it's\" $X\n"}, tmp_path, tmp_path)
    assert arguments[1:8] == [
        *("--good=a", "--bad=d", "--format=auto"),
        *("--good=b c", "--bad=--yes", "--format=yaml"),
        "--contains= --x",
    ]
    assert arguments[arguments.index("--") + 1 :] == ["run", "a \\\nb", "it's", "$X"]


def test_a_summary_over_the_limit_loses_whole_blocks(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary"))
    job.add_summary("\n\n".join([f"```\n{'é' * 5000}\n```"] * 200))
    data = (tmp_path / "summary").read_bytes()
    assert 10**6 < len(data) <= 2**20
    assert data.endswith(b"```\n\nThe report has the rest.\n")
