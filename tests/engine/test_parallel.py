import socket

import pytest

from tests.project import causes

BAD = dict.fromkeys(["K", "L", "Z"], "1")
CHECK = "assert not (env('K') and env('L') or env('Z'))"


@pytest.mark.parametrize("way", ["overlay", "copy"])
def test_the_causes_are_those_of_a_sequential_run(project, workspace, tmp_path):
    command = project.script(f"""
        open("lock", "x").close()
        with open({str(tmp_path / "log")!r}, "a", buffering=1) as log:
            log.write("start\\n"); time.sleep(0.2); log.write("end\\n")
        {CHECK}
    """)
    report = project.bisect(*project.setups({}, BAD), "--no-hints", "--parallel=4", "--", *command)
    assert causes(report) == [["K", "L"], ["Z"]]
    assert "start\nstart\nstart\n" in (tmp_path / "log").read_text()
    assert report["notes"] == []


def test_junit_reports_of_parallel_trials_are_kept_apart(project):
    command = project.script("""
        failure = "<failure/>" * bool(env("K") and env("L"))
        open("r.xml", "w").write(f"<testsuite><testcase name='t'>{failure}</testcase></testsuite>")
        time.sleep(0.1)
    """)
    report = project.bisect(*project.setups({}, BAD), "--junit=r.xml", "--parallel=4", "--", *command)
    assert causes(report) == [["K", "L"]]
    assert "one at a time" not in report["stderr"]


def test_a_junit_report_outside_the_project_makes_trials_take_turns(project, tmp_path):
    command = project.script("""
        failure = "<failure/>" * bool(env("Z"))
        open(sys.argv[1], "w").write(f"<testsuite><testcase name='t'>{failure}</testcase></testsuite>")
    """)
    shared = tmp_path / "r.xml"
    report = project.bisect(*project.setups({}, BAD), "--junit", shared, "--parallel=4", "--", *command, shared)
    assert causes(report) == [["Z"]]
    assert "one at a time: they share the --junit file" in report["stderr"]


@pytest.mark.parametrize("clash", ["raise", "sys.exit(1)", "sys.exit(0)"], ids=["loud", "as the bug", "as a pass"])
def test_trials_that_share_a_port_go_on_one_at_a_time(project, clash):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    command = project.script(f"""
        import socket
        try:
            server = socket.create_server(("127.0.0.1", {port}))
        except OSError:
            {clash}
        time.sleep(0.15)
        sys.exit(bool(env("K") and env("L")))
    """)
    report = project.bisect(*project.setups({}, BAD, noise=5), "--parallel=4", "--", *command)
    assert causes(report) == [["K", "L"]]
    assert "one at a time" in report["stderr"]
    assert report["flakiness"] is None and report["other_failures"] == []


def test_a_difference_that_only_clashes_with_itself_is_no_cause(project, tmp_path):
    command = project.script(f"""
        shared = open({str(tmp_path / "log")!r}, "a+", buffering=1)
        before = os.path.getsize(shared.name)
        shared.write("row\\n" * bool(env("STORE")))
        time.sleep(0.3)
        sys.exit(bool(env("Z") or env("STORE") and os.path.getsize(shared.name) > before + 4))
    """)
    setups = project.setups({}, {"STORE": "1", "Z": "1"}, noise=6)
    assert causes(project.bisect(*setups, "--parallel=8", "--", *command)) == [["Z"]]
