import os
import re
import subprocess
import sys

import pytest

import whybreak

GOOD, BAD = {"A": "0", "B": "0", "C": "0"}, {"A": "1", "B": "1", "C": "1"}


def names(report):
    assert (report.status, report.exit_code) == ("found", 0), report
    return [[change.name for change in cause.changes] for cause in report.causes]


def test_a_command_gives_a_typed_report(project):
    project.setups(GOOD, BAD)
    events = []
    report = whybreak.bisect(
        project.path / "good.env", "bad.env", """sh -c 'test "$A$C" != 11'""", observer=events.append
    )
    assert isinstance(report, whybreak.Report) and names(report) == [["A", "C"]]
    assert report.causes[0].changes[0] == whybreak.Change("env", "A", "0", "1")
    assert sum(hasattr(event, "outcome") for event in events) == report.runs.total


def raises(env):
    assert env["B"] == "0"


def runs(env):
    return subprocess.run([sys.executable, "-c", "import os; exit(int(os.environ['B']))"], env=env, cwd=env.cwd)


@pytest.mark.parametrize("parallel", [1, 3])
@pytest.mark.parametrize("check", [raises, runs, lambda env: env["B"] == "0", lambda env: int(env["B"])])
def test_a_callable_stands_in_for_the_command(project, check, parallel):
    before = dict(os.environ)
    assert names(whybreak.bisect(GOOD, BAD, check, parallel=parallel)) == [["B"]]
    assert os.environ == before


def test_an_interrupt_carries_the_suspects(project):
    def check(env):
        if len({env[name] for name in GOOD}) > 1:
            raise KeyboardInterrupt
        return env["A"] == "0"

    with pytest.raises(whybreak.Interrupted) as caught:
        whybreak.bisect(GOOD, BAD, check)
    assert [change.name for change in caught.value.report.suspects] == ["A", "B", "C"]


def test_wrong_usage_raises(project):
    with pytest.raises(whybreak.InputError, match="strings"):
        whybreak.bisect({"A": 1}, BAD, "true")


def test_diff_runs_nothing_and_lists_the_changes(project):
    assert whybreak.diff({"A": "1", "B": ""}, {"A": "1"}).changes == (whybreak.Change("env", "B", "", None),)


def test_a_coroutine_is_awaited(project):
    async def check(env):
        assert env["B"] == "0"

    assert names(whybreak.bisect(GOOD, BAD, check)) == [["B"]]


@pytest.mark.parametrize("options", [{"env": ["A=1"]}, {"matches": re.compile("x")}])
def test_an_option_of_the_wrong_type_is_refused(project, options):
    with pytest.raises(whybreak.InputError, match=next(iter(options))):
        whybreak.bisect(GOOD, BAD, ["true"], **options)
