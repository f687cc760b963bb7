# ruff: noqa: F811
import itertools
import json
import sys
import tarfile

import pytest

from tests.project import Project, causes
from tests.python_index import environment, index, pins, python  # noqa: F401


def culprit(report):
    assert len(causes(report)) == 1
    [change] = report["causes"][0]["changes"]
    return change


def reasons(report):
    return {entry["name"]: entry["reason"] for entry in report["not_varied"]}


def test_an_upgrade_is_traced_to_its_first_bad_release(warm_project):
    project = warm_project
    project.write("requirements.txt", "jinja2==2.11.3\nmarkupsafe==2.0.1\nsix==1.15.0\n")
    project.commit()
    project.write("requirements.txt", "jinja2==2.11.3\nmarkupsafe==2.1.5\nsix==1.16.0\n")
    before = project.contents()
    report = project.bisect("--good", "main:requirements.txt", "--bad", "requirements.txt", *python("import jinja2"))
    change = culprit(report)
    assert (change["kind"], change["name"], change["good"], change["bad"]) == ("pypi", "markupsafe", "2.0.1", "2.1.5")
    assert (change["last_good"], change["first_bad"], change["pin"]) == ("2.0.1", "2.1.0", "markupsafe==2.0.1")
    assert project.contents() == before


def test_a_removed_package_moves_with_the_one_that_stopped_needing_it(warm_project):
    sides = pins(warm_project, "asttokens==2.4.1 six==1.16.0", "asttokens==3.0.0")
    report = warm_project.bisect(*sides, "--write-repro", "repro.txt", *python("import asttokens, six"))
    change = culprit(report)
    assert (change["name"], change["bad"], change["moved_with"]) == ("six", None, ["asttokens"])
    assert (warm_project.path / "repro.txt").read_text() == "asttokens==3.0.0\n"


def test_a_date_stands_for_the_versions_of_that_day(warm_project):
    warm_project.write("pyproject.toml", "[project]\nname = 'shop'\ndependencies = ['jinja2<3']\n")
    report = warm_project.bisect(
        "--good", "2022-01-01", "--bad", "pyproject.toml", "--no-narrow", *python("import jinja2")
    )
    assert (culprit(report)["name"], culprit(report)["good"]) == ("markupsafe", "2.0.1")


def test_a_date_takes_its_requirements_from_a_pipfile(warm_project):
    windows = """colorama = {version = "*", sys_platform = "== 'no-such-system'"}"""
    warm_project.write("Pipfile", f'[packages]\nsix = "*"\n{windows}\n[requires]\npython_version = "3"\n')
    warm_project.write("Pipfile.lock", '{"_meta": {"pipfile-spec": 6}, "default": {"six": {"version": "==1.16.0"}}}')
    changes = warm_project.json("diff", "2020-06-01", "Pipfile.lock")["changes"]
    assert changes == [{"kind": "pypi", "name": "six", "good": "1.15.0", "bad": "1.16.0"}]


def test_a_pipfile_with_a_wrong_version_is_refused_by_name(project):
    project.write("Pipfile", '[packages]\nsix = "1.15.0"\n')
    project.write("Pipfile.lock", '{"_meta": {"pipfile-spec": 6}}')
    done = project.run("diff", "2020-06-01", "Pipfile.lock")
    assert done.returncode == 1 and "Pipfile: the version or marker of six is not valid" in done.stderr


def test_a_dependency_of_the_package_that_failed_goes_first(project, index):
    index.publish("web", "1.0", "import core\ndef serve(): assert core.VERSION == '1.0'", ["core"])
    for name, version in itertools.product(("core", "a", "b", "c"), ("1.0", "1.1")):
        index.publish(name, version)
    sides = pins(project, *(f"web==1.0 core=={v} a=={v} b=={v} c=={v}" for v in ("1.0", "1.1")))
    report = project.bisect("-v", "--no-narrow", *sides, *python("import a, b, c, web; web.serve()"))
    assert "core goes early because the package that failed depends on it" in report["stderr"]


def test_two_dates_can_be_compared_without_installing_anything(warm_project):
    warm_project.write("requirements.txt", "six\n")
    changes = warm_project.json("diff", "2020-06-01", "2021-05-05")["changes"]
    assert changes == [{"kind": "pypi", "name": "six", "good": "1.15.0", "bad": "1.16.0"}]


def test_the_package_that_a_person_would_pin_is_named_and_each_release_gets_its_own_core(project, index):
    for number in range(1, 7):
        agree = f"import a_core; assert a_core.VERSION == '0.{number}', 'a mix'\nBROKEN = {number >= 4}"
        index.publish("model", f"1.{number}", agree, [f"a-core==0.{number}"])
        index.publish("a-core", f"0.{number}")
    sides = pins(project, "model==1.1 a-core==0.1", "model==1.6 a-core==0.6")
    report = project.bisect(*sides, *python("import model; assert not model.BROKEN"))
    change = culprit(report)
    assert (change["name"], change["moved_with"], change["first_bad"]) == ("model", ["a-core"], "1.4")
    assert report["other_failures"] == []


def test_a_mix_that_breaks_a_declared_range_can_be_the_cause(project, index):
    index.publish("frames", "1.0", "import arrays; assert arrays.VERSION < '2'", ["arrays<2"])
    for version in ("1.0", "2.0"):
        index.publish("arrays", version)
    sides = pins(project, "frames==1.0 arrays==1.0", "frames==1.0 arrays==2.0")
    assert culprit(project.bisect(*sides, *python("import frames")))["name"] == "arrays"


def test_a_package_that_fails_without_its_companion_is_narrowed_without_it(project, index):
    index.publish("frames", "1.0", requires=["arrays<2"])
    index.publish("frames", "2.0", requires=["arrays>=2"])
    for version in ("1.0", "1.1", "2.0", "2.1", "2.2"):
        index.publish("arrays", version)
    sides = pins(project, "frames==1.0 arrays==1.0", "frames==2.0 arrays==2.2")
    check = "import arrays, frames; assert arrays.VERSION < {'1.0': '2.0', '2.0': '2.2'}[frames.VERSION]"
    change = culprit(project.bisect(*sides, *python(check)))
    assert (change["name"], change["moved_with"], change["first_bad"]) == ("arrays", [], "2.0")


def test_a_downgrade_is_narrowed_round_releases_that_cannot_be_installed(project, index):
    for version in ("1.0", "2.0", "4.0", "5.0", "3.5rc1"):
        index.publish("lib", version)
    index.publish_source("lib", "3.0", "raise SystemExit('no compiler')")
    report = project.bisect(*pins(project, "lib==5.0", "lib==1.0"), *python("import lib; assert lib.VERSION > '3'"))
    change = culprit(report)
    assert (change["last_good"], change["first_bad"]) == ("4.0", "2.0")
    assert change["note"].endswith(": 3.0.")


def test_a_version_that_is_gone_is_never_blamed_and_nor_is_what_needs_it(project, index):
    for name, version in (("base", "1.0"), ("user", "1.0"), ("other", "1.0"), ("other", "2.0")):
        index.publish(name, version)
    index.publish("user", "2.0", "from base import new", ["base>=2"])
    sides = pins(project, "base==1.0 user==1.0 other==1.0", "base==2.0 user==2.0 other==2.0")
    report = project.bisect(*sides, *python("import user, other; assert other.VERSION == '1.0'"))
    assert culprit(report)["name"] == "other"
    assert "base 2.0 cannot be had" in reasons(report)["base"]
    assert "moves with base" in reasons(report)["user"]


def test_a_package_that_neither_side_can_have_stops_the_search_until_it_is_ignored(project, index):
    for version in ("1.0", "2.0"):
        index.publish("lib", version)
    sides = pins(project, "lib==1.0 gone==1.0", "lib==2.0 gone==1.0")
    command = python("import lib; assert lib.VERSION == '1.0'")
    report = project.bisect(*sides, *command)
    assert (report["status"], report["runs"]["total"]) == ("setup_failed", 0)
    assert "--ignore gone" in report["message"]
    assert "gone" in report["excerpts"][0]["output"]
    assert culprit(project.bisect(*sides, "--ignore", "gone", *command))["name"] == "lib"


def test_a_registry_that_is_down_is_a_failed_setup(project, index):
    index.broken = True
    report = project.bisect(*pins(project, "lib==1.0", "lib==2.0"), *python(""), env={"UV_HTTP_RETRIES": "0"})
    assert report["status"] == "setup_failed"
    assert "cannot be reached" in report["message"]
    assert "127.0.0.1" not in json.dumps(report)


def test_what_a_file_does_not_pin_is_installed_as_pip_would(project, index):
    index.publish("web", "1.0", "import router, fast", ["router", "fast; extra == 'quick'"])
    index.publish("web", "2.0", "import router, fast; 1/0", ["router", "fast; extra == 'quick'"])
    for name in ("router", "fast"):
        index.publish(name, "1.0")
    report = project.bisect(*pins(project, "web[quick]==1.0", "web[quick]==2.0"), *python("import web"))
    assert (culprit(report)["name"], report["differences"]) == ("web", 1)


def test_a_freeze_that_lacks_a_dependency_is_taken_at_its_word_if_nothing_else_fails(project, index):
    index.publish("web", "1.0", "import router", ["router"])
    index.publish("router", "1.0")
    change = culprit(project.bisect(*pins(project, "web==1.0 router==1.0", "web==1.0"), *python("import web")))
    assert (change["name"], change["bad"]) == ("router", None)


def test_setuptools_counts_like_any_other_package(project, index):
    index.publish("setuptools", "1.0", files={"pkg_resources.py": ""})
    index.publish("lib", "1.0")
    report = project.bisect(*pins(project, "lib==1.0 setuptools==1.0", "lib==1.0"), *python("import pkg_resources"))
    assert culprit(report)["name"] == "setuptools"


def test_a_side_that_is_left_out_is_what_is_installed_for_the_command(project, index, tmp_path):
    helper, old = index.publish("helper", "1.0"), index.publish("lib", "1.0")
    index.publish("lib", "2.0")
    active = environment(
        tmp_path / "mine", "--find-links", helper.parent, "helper", "--find-links", old.parent, "lib==1.0"
    )
    helper.unlink()  # only the user's environment has it now
    project.write("requirements.txt", "lib==2.0\n")
    command = python("import helper, lib; assert lib.VERSION == '1.0'")
    report = project.bisect("--bad", "requirements.txt", *command, env=active)
    assert (culprit(report)["name"], culprit(report)["good"]) == ("lib", "1.0")
    assert "does not name it" in reasons(report)["helper"]


@pytest.mark.parametrize("first_word", ["check", ".venv/bin/check", "sh"])
def test_a_tool_that_no_file_names_runs_with_the_trials_packages(project, index, first_word):
    code = "def main():\n import lib; assert lib.VERSION == '1.0'"
    tool = index.publish(
        "checker", "1.0", code, files={"{info}/entry_points.txt": "[console_scripts]\ncheck=checker:main"}
    )
    index.publish("lib", "2.0")
    active = environment(project.path / ".venv", tool, index.publish("lib", "1.0"))
    named = " checker==1.0" * (first_word == "sh")
    command = [first_word, *(["-c", ".venv/bin/check"] if first_word == "sh" else [])]
    sides = pins(project, "lib==1.0" + named, "lib==2.0" + named)
    before = project.contents()
    report = project.bisect(*sides, "--", *command, env=active)
    assert culprit(report)["name"] == "lib"
    assert project.contents() == before


@pytest.mark.parametrize("workspace", ["", "copy"])
def test_the_project_is_importable_from_the_trials_own_view_of_it(project, index, workspace):
    for version in ("1.0", "2.0"):
        index.publish("lib", version)
    project.write("pyproject.toml", "[project]\nname = 'shop'\nversion = '3.1'\nscripts = {shop = 'shop:main'}\n")
    project.write(
        "src/shop/__init__.py",
        """
        import importlib.metadata, os, lib
        def main():
            assert __file__.startswith(os.getcwd()) and importlib.metadata.version("shop") == "3.1"
            assert lib.VERSION == "1.0"
        """,
    )
    before = {**project.contents()}
    sides = pins(project, "-e. lib==1.0", "-e. lib==2.0")
    assert culprit(project.bisect(*sides, "--", "shop", env={"WHYBREAK_WORKSPACE": workspace}))["name"] == "lib"
    assert project.contents().keys() - before.keys() == {"good-requirements.txt", "bad-requirements.txt"}


def test_a_package_and_a_variable_can_be_one_cause_and_no_variable_reaches_the_installer(project, index):
    for version in ("1.0", "2.0", "3.0"):
        index.publish("lib", version)
    hostile = {"UV_OFFLINE": "1", "PIP_NO_INDEX": "1", "UV_DEFAULT_INDEX": "file:///nowhere"}
    variables = project.setups(hostile, {**hostile, "STRICT": "1"}, noise=3)
    command = python("import os, lib; assert lib.VERSION == '1.0' or 'STRICT' not in os.environ")
    report = project.bisect(*variables, *pins(project, "lib==1.0", "lib==3.0"), "--write-repro", "r.txt", *command)
    assert (project.path / "r.txt").read_text() == "lib==3.0\n"
    assert "STRICT" in (project.path / "r.txt.env").read_text()
    assert causes(report) == [["STRICT", "lib"]]
    assert "2.0" in [change.get("first_bad") for change in report["causes"][0]["changes"]]


def test_a_git_dependency_is_varied_by_commit_and_one_that_cannot_be_fetched_is_not(project, index, tmp_path):
    upstream, commits = Project(tmp_path / "upstream"), []
    for version in ("1.0", "2.0"):
        for wheel in upstream.path.glob("*.whl"):
            wheel.unlink()
        with tarfile.open(index.publish_source("lib", version)) as archive:
            for member in archive:
                upstream.write(member.name.partition("/")[2], archive.extractfile(member).read())
        commits.append(upstream.commit())
    url = f"git+{upstream.path.as_uri()}"
    sides = pins(project, f"lib@{url}@{commits[0]}", f"lib@{url}@{commits[1]} lost@{url}-lost@{commits[1]}")
    report = project.bisect(*sides, *python("import lib; assert lib.VERSION == '1.0'"))
    assert culprit(report)["bad"].endswith(commits[1][:12])
    assert "cannot be fetched" in reasons(report)["lost"]


def test_packages_follow_the_python_that_a_trial_runs_on(project, index):
    ours = "{}.{}".format(*sys.version_info)
    other = "3.12" if ours != "3.12" else "3.11"
    only_ours = f"python_version == '{ours}'"
    index.publish("backport", "1.0")
    index.publish("tool", "1.0", requires=[f"backport; {only_ours}"])
    index.publish("arrays", "1.0", tag=f"cp{ours.replace('.', '')}-none-any")
    index.publish("arrays", "2.0")
    project.write("good/.python-version", ours)
    project.write("bad/.python-version", other)
    sides = pins(project, "tool==1.0 backport==1.0 arrays==1.0", "tool==1.0 arrays==2.0")
    sides += ["--good", "good/.python-version", "--bad", "bad/.python-version", "--no-narrow"]
    report = project.bisect(*sides, *python("import arrays, backport"))
    assert (culprit(report)["name"], culprit(report)["moved_with"]) == ("python", ["arrays"])
    assert sorted(report["varied"]) == ["arrays", "python"]


def test_releases_at_the_boundary_that_fail_differently_are_named_with_their_failure(project, index):
    for version, code in (("1.0", ""), ("2.0", "raise OSError('no disk')"), ("3.0", "raise KeyError('rate')")):
        index.publish("lib", version, code)
    change = culprit(project.bisect(*pins(project, "lib==1.0", "lib==3.0"), *python("import lib")))
    assert change["note"] == "Releases between them fail differently (OSError: no disk): 2.0."


def test_a_pin_that_is_later_than_the_date_is_not_put_down_to_the_registry(warm_project):
    warm_project.write(
        "pyproject.toml", '[project]\nname = "a"\nversion = "1"\ndependencies = ["packaging==23.1", "six"]'
    )
    report = warm_project.bisect("--good", "2022-06-01", "--bad", "2023-06-01", *python(""))
    assert "It requires a later release" in report["message"]


def test_a_package_is_not_blamed_for_the_dependency_that_it_brings_in(project, index):
    for version, needs in (("1.0", "core>=1"), ("1.1", "core>=1"), ("2.0", "core>=2"), ("3.0", "core>=4")):
        index.publish("web", version, f"import core\nif {version == '1.0'}: core.OLD", [needs, f"extra>={version[0]}"])
    for version in range(1, 5):
        index.publish("core", f"{version}.0", "OLD = DECODE = 1" if version < 3 else "")
        index.publish("extra", f"{version}.0")
    sides = pins(project, "web==1.0 core==1.0 extra==1.0", "web==3.0 core==4.0 extra==4.0")
    change = culprit(project.bisect(*sides, *python("import web; from core import DECODE")))
    assert (change["name"], change["first_bad"], change["pin"]) == ("core", "3.0", "core==2.0")
    assert change["moved_with"] == ["extra", "web"]


def test_the_environment_beside_a_lock_file_in_a_subfolder_is_replaced(project, index):
    for version in ("1.0", "2.0"):
        index.publish("lib", version)
    project.write("api/old.txt", "lib==1.0")
    project.write("api/requirements.txt", "lib==2.0")
    project.write("api/.venv/pyvenv.cfg", "")
    command = ["sh", "-c", """api/.venv/bin/python -c 'import lib; assert lib.VERSION == "1.0"'"""]
    report = project.bisect("--good", "api/old.txt", "--bad", "api/requirements.txt", "--", *command)
    assert culprit(report)["name"] == "lib"
