import re
import shlex
import subprocess
import sys

import click
import pytest

from whybreak import __version__
from whybreak.cli.group import COMMANDS, group, run


@pytest.fixture(autouse=True)
def keep_signal_handlers(monkeypatch):
    monkeypatch.setattr("whybreak.system.STOP_SIGNALS", [])


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_examples_that_parse(name, capsys):
    assert run([name, "--help"]) == 0
    examples = re.findall(rf"whybreak {name}\b([^|)#>\n]*)", capsys.readouterr().out.partition("Example")[2])
    assert examples
    command = group.get_command(click.Context(group), name)
    for example in examples:
        command.make_context(name, shlex.split(example))


def test_help_lists_every_command_with_a_whole_sentence(capsys):
    assert run(["-h"]) == 0
    listing = capsys.readouterr().out.partition("Commands:")[2]
    assert re.findall(r"^  (\w+)  +[A-Z]", listing, re.MULTILINE) == list(COMMANDS)
    assert "..." not in listing


@pytest.mark.parametrize("arguments", [[], ["bisekt"], ["--god", "a.env"], ["explain"]])
def test_wrong_usage_exits_1(arguments, capsys):
    assert run(arguments) == 1
    assert "Usage: whybreak" in capsys.readouterr().err


@pytest.mark.parametrize("start", [["diagnose", "--pass", "good.env", "--fail"], ["--good", "good.env", "--bad"]])
def test_bisect_has_other_spellings(project, start):
    project.setups({"A": "0"}, {"A": "1"}, noise=1)
    done = project.run(*start, "bad.env", "--quiet", "--", *project.script('sys.exit(int(env("A")))'))
    assert (done.returncode, done.stdout) == (0, "A\n")


def test_a_bug_of_ours_exits_5_and_quotes_nothing(monkeypatch, capsys):
    monkeypatch.setattr("whybreak.report.saved.read_report", int)
    assert run(["explain", "hunter2"]) == 5
    message = capsys.readouterr().err
    assert message.startswith("whybreak: This is a bug in whybreak (ValueError at explain.py:")
    assert "hunter2" not in message


def test_the_version_is_printed_without_loading_a_library():
    code = "import sys; from whybreak.cli import main; main(); print({'click', 'msgspec'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code, "--version"], text=True).split() == [
        "whybreak",
        __version__,
        "set()",
    ]
