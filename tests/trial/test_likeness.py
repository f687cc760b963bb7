"""Telling failures apart, without running anything.

`outputs/` holds what real tools printed for one small project, with only its paths changed. One test, or step, checks
a status and then a total. The bug is a wrong total; the others fail in that same test, or before any test starts.
"""

import re
from pathlib import Path

import pytest

from whybreak.model.options import Options
from whybreak.model.outcome import Outcome
from whybreak.model.signature import FailedTest
from whybreak.trial.judge import Judge, Observation
from whybreak.trial.likeness import Comparer
from whybreak.trial.signature import reported_tests, signature_of

OUTPUTS = Path(__file__).with_name("outputs")
TOOLS = sorted(path.stem for path in OUTPUTS.iterdir())


def run(text, status=1):
    return Observation(signature_of(text, status, str))


def recorded(tool):
    parts = re.split(r"^#### (.*): exit (\d+)\n", (OUTPUTS / f"{tool}.txt").read_text("utf-8"), flags=re.MULTILINE)
    return {name: run(text, int(status)) for name, status, text in zip(*[iter(parts[1:])] * 3, strict=True)}


def judge_of(bad, *passing, **options):
    judge = Judge(Options(**options), Comparer())
    judge.learn_bad(bad)
    for one in passing:
        judge.learn_pass(one)
    return judge


@pytest.mark.parametrize("bad", ["bug", "bug with a warning"])
@pytest.mark.parametrize("tool", TOOLS)
def test_the_bug_is_told_from_other_failures_whatever_the_warnings_and_the_format(tool, bad):
    runs = recorded(tool)
    judge = judge_of(runs[bad], runs["pass"], runs["pass with a warning"])
    del runs["other assertion"]
    wanted = {name: name.partition(",")[0].split()[0].replace("no", "other") for name in runs}
    assert {name: judge.outcome(one) for name, one in runs.items()} == wanted


@pytest.mark.parametrize(
    "tool", ["pytest-q", "pytest-xdist", "unittest", "jest", "vitest", "node-test-tap", "node-test-spec", "make-gcc"]
)
def test_another_assertion_of_the_same_test_is_another_failure(tool):
    runs = recorded(tool)
    assert judge_of(runs["bug"], runs["pass"]).outcome(runs["other assertion"]) is Outcome.OTHER


@pytest.mark.parametrize(
    ("tool", "failure"),
    [
        ("pytest-q", "test_shop.py::test_total - AssertionError: assert 12 == 10"),
        ("unittest", "test_total (test_unit.Shop) - AssertionError: 12 != 10"),
        ("node-test-tap", "total - AssertionError: Expected values to be strictly equal: 12 !== 10"),
        ("jest", "shop › total - expect(received).toBe(expected) // Object.is equality Expected: 10 Received: 12"),
    ],
)
def test_only_the_failing_test_is_named_and_with_its_values(tool, failure):
    bug = recorded(tool)["bug"]
    assert judge_of(bug).failures(bug) == (failure,)


SAME = {
    "a minifier renames a variable": ("TypeError: tag.trim is not a function", "TypeError: t.trim is not a function"),
    "a log level hides the error": ("error: the ledger is off", ""),
    "a traceback or one line": (
        'Traceback (most recent call last):\n  File "a.py", line 1\nValueError: the ledger is off\n',
        "error: the ledger is off",
    ),
    "a newer Python adds a suggestion": (
        "FAILED t.py::test_a - NameError: name 'totl' is not defined",
        "FAILED t.py::test_a - NameError: name 'totl' is not defined. Did you mean: 'total'?",
    ),
    "a newer unittest repeats the method": ("FAIL: test_a (t.Shop)", "FAIL: test_a (t.Shop.test_a)"),
    "another test meets the exception first": (
        "FAILED t.py::test_a - OSError: the ledger is locked",
        "FAILED t.py::test_b - OSError: the ledger is locked",
    ),
    "a parameter holds a number": ("FAILED t.py::test_a[8080] - assert 0", "FAILED t.py::test_a[9090] - assert 0"),
    "a tool's heading is reworded": (
        "Build error!\nDetails:\n  TypeError: the ledger is off\nReport this error to us.",
        "Exception occurred:\nTypeError: the ledger is off",
    ),
    "a tool prints the last frame its own way": (
        'Trace\n      File "a.py", line 1, in f\n        f()\n    KeyError: 1\nReport this error.',
        'Traceback (most recent call last):\n  File "a.py", line 1, in f\n    f()\nKeyError: 1',
    ),
    "another total": ("FAILED t.py::test_a - assert 413 == 10", "FAILED t.py::test_a - assert 403 == 10"),
    "the summary is cut": ("FAILED t.py::test_a - OSError: the l...", "FAILED t.py::test_a - OSError: the ledger"),
}
DIFFERENT = {
    "another module lacks it": ("TypeError: yaml.load is not a function", "TypeError: toml.load is not a function"),
    "another method is missing": ("TypeError: tag.trim is not a function", "TypeError: tag.split is not a function"),
    "another key in one test": ("FAILED t.py::test_a - KeyError: 'rate'", "FAILED t.py::test_a - KeyError: 'host'"),
    "another module": ("error: No module named psycopg2", "error: No module named yaml"),
    "another test": ("FAILED t.py::test_a - assert x is None", "FAILED t.py::test_b - assert x is None"),
    "another parameter": ("FAILED t.py::test_a[eur] - assert 0", "FAILED t.py::test_a[usd] - assert 0"),
    "the same last word": ("error: the ledger is off\nbuild failed", "error: the disk is full\nbuild failed"),
    "a wrapper's exception after another": (
        "OSError: the ledger is off\nBuildError: a step did not succeed",
        "KeyError: 'host'\nBuildError: a step did not succeed",
    ),
    "the first of a chain of exceptions": tuple(
        f'  File "a", line 1\nKeyError: 1\n\nDuring handling of the above exception:\n\n  File "a", line 3\n{error}'
        for error in ("OSError: the disk is full", "ValueError: no ledger")
    ),
    "another missing variable": ("Error: missing variable S3_REGION", "Error: missing variable S3_BUCKET"),
    "another module with a digit": ("error: No module named 'psycopg2'", "error: No module named 'boto3'"),
    "another status in one test": (
        "FAILED t.py::test_a - assert 413 == 200",
        "FAILED t.py::test_a - assert 403 == 200",
    ),
    "another status": ("error: upload failed with status 413", "error: upload failed with status 403"),
    "another root in Java": tuple(
        f'Exception in thread "main" a.StartException: no context\n\tat A.main\nCaused by: a.{root}\n\tat A.main'
        for root in ("IOException: the disk is full", "IOException: no ledger")
    ),
    "another panic at one place": tuple(
        f"thread 'main' panicked at m.rs:2:9:\ncalled `Result::unwrap()` on an `Err` value: {why}"
        for why in ("no bucket", "too large")
    ),
    "silence and an exception": ("", 'Traceback (most recent call last):\n  File "a.py", line 1\nOSError: full\n'),
}


@pytest.mark.parametrize("case", [*SAME, *DIFFERENT])
def test_words_added_leave_a_failure_the_same_and_words_replaced_do_not(case):
    one, other = map(run, (SAME | DIFFERENT)[case])
    wanted = Outcome.BUG if case in SAME else Outcome.OTHER
    assert (judge_of(one).outcome(other), judge_of(other).outcome(one)) == (wanted, wanted)


@pytest.mark.parametrize("message", ["error: no such table: orders_{0}", "error: [{1}] the ledger is off"])
def test_an_echo_of_the_setup_is_seen_within_a_name_and_in_capitals(message):
    bad, mix = (run(message.format(stage, stage.upper())) for stage in ("staging", "dev"))
    assert Comparer(["STAGE"], ["dev", "staging"]).shown(bad.signature, mix.signature)
    assert not Comparer().shown(bad.signature, mix.signature)


def test_a_vague_last_error_is_shown_with_the_line_before_it():
    runs = recorded("logging")
    failures = judge_of(runs["bug"], runs["pass"]).failures(runs["bug"])
    assert failures == ("<time> WARNING the ledger is off: total is 12", "<time> ERROR job failed")


def test_a_silent_failure_does_not_reproduce_a_recorded_error():
    judge = Judge(Options(), Comparer(), run("error: the ledger is off").signature)
    assert judge.outcome(run("")) is Outcome.OTHER


def test_two_runs_of_the_bad_setup_outvote_a_stray_one():
    stray, bug = run("error: the mirror timed out", 7), run("fatal: no ledger for this week")
    judge = judge_of(stray)
    judge.learn_bad(bug)
    judge.learn_bad(bug)
    assert (judge.outcome(stray), judge.outcome(bug)) == (Outcome.OTHER, Outcome.BUG)


def test_a_junit_report_gives_each_tests_error_without_its_secrets():
    report = b"""<testsuite><testcase classname="t" name="a[hunter2]">
        <failure message="KeyError: 'hunter2'">test_t.py:4: KeyError</failure></testcase></testsuite>"""
    tests = reported_tests(report, lambda text: text.replace("hunter2", "?"))
    assert tests == [FailedTest("t::a[?]", "KeyError: '?'", 4)]


@pytest.mark.parametrize("form", ["error: no quota with {}=1", "error: no quota with {{'{}': 1}}"])
def test_a_name_that_is_echoed_with_its_value_is_not_what_an_error_is_about(form):
    one, other = (run(form.format(name)).signature for name in ("OLD_NAME", "NEW_NAME"))
    assert Comparer(["OLD_NAME", "NEW_NAME"]).shown(one, other)


def test_lines_that_passing_runs_print_too_do_not_part_a_brief_error():
    judge = judge_of(run("fancy banner\nerror: boom"), run("plain start of 3 jobs", 0))
    assert judge.outcome(run("plain start of 4 jobs\nerror: boom")) is Outcome.BUG
