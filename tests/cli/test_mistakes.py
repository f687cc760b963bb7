"""What new users type."""

import shlex
from datetime import date

import pytest

import whybreak
from whybreak.cli.group import run

SIDES = "--good good.env --bad bad.env"


@pytest.fixture(autouse=True)
def files(project, monkeypatch):
    monkeypatch.setattr("whybreak.system.STOP_SIGNALS", [])
    project.setups(noise=1)
    for name, text in {"app.yaml": "a: 1", "app.ini": "[a]", "app.conf": "a;", ".nvmrc": "20", "sub/a": ""}.items():
        project.write(name, text)
    project.write("check.sh", "true")
    project.commit()


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("bisct", "Choose from bisect, diff"),
        (f"bisect {SIDES} python app.py", "Put the command after --"),
        (f"bisect {SIDES} pytest -x", "Put the command after --"),
        ("bisect good.env bad.env -- true", "its own --good or --bad"),
        ("bisect --good good.env app.ini --bad bad.env app.ini -- true", "its own --good or --bad"),
        ("diff god.env bad.env", "Did you mean good.env?"),
        ("diff main HEAD", "as in main:uv.lock"),
        ("diff sub bad.env", "Name a file in it"),
        ("diff A=hunter2 bad.env", "A=… is no file"),
        ("diff 2026/11/01 bad.env", "year-month-day"),
        ("diff good.env app.yaml", "good.env was read as variables and app.yaml as config"),
        ("diff app.ini bad.env", "cannot be compared"),
        ("diff good.env app.conf", "cannot be compared"),
        ("diff .nvmrc app.yaml", "cannot be compared"),
        ("capture -- 'python app.py'", "No shell runs"),
        ("capture -- A=1 python", "No shell runs"),
        ("capture -- check.sh", "write ./check.sh"),
        ("capture -- ./check.sh", "Make it executable"),
    ],
)
def test_a_mistake_gets_advice(line, advice, capsys):
    assert run(shlex.split(line)) == 1
    assert advice in capsys.readouterr().err


def test_a_path_from_the_top_is_offered_in_a_subfolder(monkeypatch):
    monkeypatch.chdir("sub")
    with pytest.raises(whybreak.InputError, match=r"Did you mean \.\./good\.env"):
        whybreak.diff("good.env", "bad.env")


def test_a_quoted_command_is_explained_in_a_search_too():
    assert "No shell runs" in whybreak.bisect("good.env", "bad.env", ["python app.py"]).message


def test_a_shell_operator_in_a_string_is_refused_unless_quoted():
    with pytest.raises(whybreak.InputError, match="has &&, but no shell"):
        whybreak.bisect("good.env", "bad.env", "true && false")
    assert whybreak.capture("sh -c 'true && false'", echo=None).run.status == 1


def test_two_manifests_are_said_to_install_nothing(project):
    project.write("package.json", '{"dependencies": {"uuid": "3"}}')
    project.commit()
    project.write("package.json", '{"dependencies": {"uuid": "9"}}')
    assert "name two lock files" in whybreak.diff("main:package.json", "package.json").notes[0]


def test_a_command_that_reads_the_side_outside_the_project_is_refused(project):
    project.write("../theirs.yaml", "a: 2")
    with pytest.raises(whybreak.InputError, match="lies outside the project"):
        whybreak.bisect("app.yaml", "../theirs.yaml", ["cat", "../theirs.yaml"])


@pytest.mark.parametrize("options", [{"timeout": "15m"}, {"env": {"PORT": 80}}])
def test_an_option_of_the_wrong_type_is_wrong_usage(options):
    with pytest.raises(whybreak.InputError, match=r"is no (number|string)"):
        whybreak.bisect("good.env", "bad.env", "true", **options)


def test_a_date_object_is_a_date():
    with pytest.raises(whybreak.InputError, match="2999-01-02 is in the future"):
        whybreak.diff(date(2999, 1, 2))
