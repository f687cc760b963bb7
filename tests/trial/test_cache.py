import shutil

import pytest

from tests.project import Project, causes

BAD = {"K": "1", "L": "hunter2-of-the-cause"}


@pytest.fixture
def search(project):
    command = project.script("assert not (env('K') and env('L'))")
    setups = project.setups({}, BAD, noise=30)
    return lambda *options, where=project, **how: where.bisect(*setups, "--no-hints", *options, "--", *command, **how)


def test_a_stopped_search_goes_on_where_it_stopped(search):
    whole = search("--no-cache")["runs"]
    stopped = search("--max-runs=7")
    assert (stopped["exit"], stopped["runs"]["total"]) == (4, 7)
    assert set(BAD) <= {change["name"] for change in stopped["suspects"]}
    resumed = search("--progress")
    assert causes(resumed) == [["K", "L"]]
    assert resumed["runs"] == whole | {"search": whole["search"] - 5, "total": whole["total"] - 5}
    assert resumed["cache_hits"] == resumed["stderr"].count("(cached)") == 5


@pytest.mark.parametrize(
    "change",
    [
        lambda project: project.write("data/new.txt", "") and {},
        lambda project: project.script("assert not (env('L') and env('K'))") and {},
        lambda project: project.setups({}, BAD | {"K": "2"}, noise=30) and {},
        lambda project: {"env": {"INHERITED": "new"}},
        lambda project: {"input": "piped"},
    ],
    ids=["a new file", "the script", "a setup", "an inherited variable", "the input"],
)
def test_whatever_can_change_an_outcome_changes_the_key(project, search, change):
    search()
    assert search(**change(project))["cache_hits"] == 0


@pytest.mark.parametrize("option", ["--timeout=50", "--contains=Assert", "--any-failure", "--env=A=1"])
def test_the_matcher_and_timeout_are_in_the_key(search, option):
    search()
    assert search(option)["cache_hits"] == 0


def test_a_cache_file_holds_no_values_and_works_in_a_fresh_clone_on_another_job(project, search, tmp_path):
    outputs = ["--cache-file=runs.cache", "--report-json=report.json", "--write-repro=repro.env"]
    search(*outputs, env={"GITHUB_RUN_ID": "1"})
    assert "hunter2" not in (project.path / "runs.cache").read_text()
    clone = Project(shutil.copytree(project.path, tmp_path / "clone", copy_function=shutil.copy))
    again = search(*outputs, where=clone, env={"GITHUB_RUN_ID": "2"})
    assert (again["runs"]["search"], again["runs"]["baseline"], again["runs"]["verification"]) == (0, 2, 10)


def test_a_damaged_cache_is_set_aside(project, search):
    project.write("runs.cache", b"\xffnot ours\n")
    report = search("--cache-file=runs.cache")
    assert causes(report) == [["K", "L"]]
    assert "set aside" in report["stderr"]
    assert (project.path / "runs.cache.damaged").read_bytes() == b"\xffnot ours\n"


def test_no_cache_reads_and_writes_nothing(search, tmp_path):
    search("--no-cache")
    assert not (tmp_path / "cache").exists()
    search()
    assert search("--no-cache")["cache_hits"] == 0


def test_outcomes_that_the_key_could_not_foresee_are_caught_by_verification(project, tmp_path):
    culprit = tmp_path / "culprit"
    command = project.script(f"assert not env(open({str(culprit)!r}).read())")
    setups = project.setups({}, {"A": "1", "Z": "1"})
    for name in "AZ":
        culprit.write_text(name)
        report = project.bisect(*setups, "--", *command)
        assert causes(report) == [[name]] and report["flakiness"] is None


def test_the_cache_command_shows_the_size_and_clears_it(project, search):
    search()
    assert project.json("cache")["bytes"] > 0
    assert project.run("cache", "clear").stdout.startswith("Cleared")
    assert project.json("cache")["bytes"] == 0
