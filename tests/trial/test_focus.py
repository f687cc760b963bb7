import os
import subprocess
import sys

import pytest

from tests.project import causes, needs

PYTEST = ["env", "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1", sys.executable, "-m", "pytest", "-q", "tests"]


def suite(project, log, failing):
    project.write(
        "tests/test_shop.py",
        f"""
        import os, time, pytest
        state = []
        def test_slow():
            open({str(log)!r}, "a").write(".")
            state.append(os.environ.get("M"))
            time.sleep(2)
        @pytest.mark.parametrize("label", ["a b"])
        def test_total(label):
            assert not {failing}
        """,
    )
    return project.setups({}, {"M": "1"}, noise=4)


def test_a_slow_suite_runs_whole_only_four_times(project, tmp_path):
    report = project.bisect(*suite(project, tmp_path / "log", "os.environ.get('M')"), "--", *PYTEST)
    assert causes(report) == [["M"]]
    assert (tmp_path / "log").read_text() == "...."
    assert report["command"] == PYTEST and "tests/test_shop.py::test_total[a b]" in report["failure"][0]
    assert "Expect about" in report["stderr"] or "failing tests" in report["stderr"]


def test_a_suite_that_stops_at_its_first_failure_is_cut_down_to_the_tests_behind_it_too(project, tmp_path):
    suite(project, tmp_path / "log", "False")
    project.write(
        "tests/test_first.py",
        """
        import os
        def test_one(): assert "M" not in os.environ
        def test_two(): assert "Z" not in os.environ
        """,
    )
    report = project.bisect(*project.setups({}, {"M": "1", "Z": "1"}, noise=0), "--verify=1", "--", *PYTEST, "-x")
    assert causes(report) == [["M"]]
    assert (report["rest"]["passed"], report["rest"]["other"]) == (0, 1)
    assert (tmp_path / "log").read_text() == "."


def test_tests_that_do_not_fail_alone_are_searched_with_the_whole_command(project, tmp_path):
    report = project.bisect(*suite(project, tmp_path / "log", "any(state)"), "--verify=1", "--", *PYTEST)
    assert causes(report) == [["M"]]
    assert "do not behave the same alone" in report["stderr"]


def test_a_member_whose_part_another_test_does_is_not_blamed(project, tmp_path):
    suite(project, tmp_path / "log", "(os.environ.get('M') and (state or os.environ.get('PRELOAD')))")
    report = project.bisect(*project.setups({}, {"M": "1", "PRELOAD": "1"}, noise=0), "--verify=1", "--", *PYTEST)
    assert causes(report) == [["M"]]


def test_the_same_tests_are_not_tried_alone_twice(project, tmp_path):
    suite(project, tmp_path / "log", "(any(state) or os.environ.get('Z'))")
    report = project.bisect(*project.setups({}, {"M": "1", "Z": "1"}, noise=0), "--verify=1", "--", *PYTEST)
    assert (causes(report), report["stderr"].count("Trying the failing tests alone")) == ([["M"], ["Z"]], 1)


@needs("npm")
@pytest.mark.parametrize(
    ("package", "script"), [("jest@29.7.0", "jest"), ("vitest@2.1.9", "vitest run --globals")], ids=["jest", "vitest"]
)
def test_jest_and_vitest_are_cut_down_to_their_failing_tests(project, tmp_path, package, script):
    project.write("package.json", f'{{"name": "shop", "scripts": {{"test": "{script}"}}}}')
    subprocess.run(["npm", "install", "--prefix", tmp_path, package], check=True, capture_output=True)
    project.write(
        "shop.test.js",
        f"""
        test("slow", async () => {{
          require("fs").appendFileSync({str(tmp_path / "log")!r}, ".");
          await new Promise((done) => setTimeout(done, 2000));
        }});
        describe("the basket", () => {{
          test("adds up (with tax)", () => expect(process.env.M).toBeUndefined());
        }});
        """,
    )
    path = {"PATH": f"{tmp_path / 'node_modules/.bin'}{os.pathsep}{os.environ['PATH']}"}
    report = project.bisect(*project.setups({}, {"M": "1"}, noise=1), "--verify=1", "--", "npm", "test", env=path)
    assert causes(report) == [["M"]]
    assert (tmp_path / "log").read_text() == "...."
