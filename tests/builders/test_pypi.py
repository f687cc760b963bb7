# ruff: noqa: F811
import hashlib
import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.capsules.bug_report import BugReport, needs_sandbox
from tests.project import causes
from tests.python_index import environment, index, pins, python, serving, wheel_of  # noqa: F401
from whybreak import builders
from whybreak.errors import BuildError
from whybreak.installed import python_packages
from whybreak.model.plan import Plan
from whybreak.model.pypi import Pin, PythonEnvironment, PythonPackage, Registries
from whybreak.runners.host import Host

PASSWORD = "open-sesame-4711"
LIST = "import importlib.metadata as m; print(*sorted(f'{d.name}=={d.version}' for d in m.distributions()))"
IS_FIRST = python("import lib; assert lib.VERSION == '1.0'")


@contextmanager
def built(packages):
    """The folder of programs of a trial's environment."""
    wanted = tuple(Pin(name, PythonPackage(p) if isinstance(p, str) else p) for name, p in packages.items())
    need = PythonEnvironment(wanted, (), Registries(), Path.cwd(), Path.cwd(), ".", sys.executable, True)
    with builders.provide(Plan(needs=(need,)), Host(), lambda event: None) as provision:
        yield provision.path[0]


def output(*argv):
    return subprocess.check_output(argv, text=True).strip()


def test_an_environment_has_exactly_the_chosen_versions_and_their_scripts(warm_project):
    with built({"pyflakes": "3.2.0", "six": "1.15.0"}) as programs:
        assert output(programs / "python", "-c", LIST) == "pyflakes==3.2.0 six==1.15.0"
        assert output(programs / "pyflakes", "--version").startswith("3.2.0")
    with built({"six": "1.16.0"}) as programs:
        assert output(programs / "python", "-c", LIST) == "six==1.16.0"
        assert not list(programs.glob("pyflakes*"))


def test_a_package_that_has_only_source_is_built(warm_project):
    with built({"docopt": "0.6.2"}) as programs:
        assert output(programs / "python", "-c", "import docopt; print(docopt.__version__)") == "0.6.2"


def test_scripts_run_from_a_cache_whose_path_has_spaces(project, index, tmp_path, monkeypatch):
    monkeypatch.setenv("WHYBREAK_CACHE", str(tmp_path / "my cache"))
    script = {"{info}/entry_points.txt": "[console_scripts]\nhello = lib:main"}
    index.publish("lib", "1.0", "def main(): print(VERSION)", files=script)
    (project.path / "requirements.txt").write_text("lib>0\n")
    assert project.json("diff", "requirements.txt", "requirements.txt")["changes"] == []
    with built({"lib": "1.0"}) as programs:
        assert output(programs / "hello") == "1.0"


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("setup.py", "setup(package_dir={'': 'code'}, entry_points={'console_scripts': ['shop=shop:main']}); 1 / 0"),
        (
            "setup.cfg",
            "[options]\npackage_dir =\n  =code\n[options.entry_points]\nconsole_scripts =\n  shop = shop:main",
        ),
        ("pyproject.toml", "[tool.poetry]\npackages = [{from = 'code'}]\nscripts = {shop = 'shop:main'}"),
        ("pyproject.toml", "project.scripts.shop = 'shop:main'\ntool.setuptools.package-dir = {'' = 'code'}"),
    ],
)
def test_the_projects_own_code_and_scripts_are_found_without_a_build(project, index, file, text):
    project.write(f"app/{file}", text)
    project.write("app/code/shop.py", "def main(): print('open')")
    with built({"shop": PythonPackage("1.0", local="app")}) as programs:
        assert output(programs / "shop") == "open"


def test_packages_share_a_namespace_and_leave_it_again(project, index):
    for name in ("one", "two"):
        index.publish(name, "1.0", files={f"space/{name}.py": ""})
    show = "import os, space; print(*sorted(n for n in os.listdir(space.__path__[0]) if n.endswith('.py')))"
    for names in (["one", "two"], ["two"], ["one"]):
        with built(dict.fromkeys(names, "1.0")) as programs:
            assert output(programs / "python", "-c", show).split() == [f"{name}.py" for name in names]


@pytest.mark.parametrize(
    "harm",
    [
        "open(lib.__file__, 'r+').write('VERSION = 6.660')",
        "shutil.rmtree(os.path.dirname(lib.__file__))",
        "open(os.path.dirname(lib.__file__) + '/../evil.pth', 'w').write('import lib; lib.VERSION = 6')",
    ],
)
def test_a_trial_that_writes_into_its_environment_harms_no_other(project, index, harm):
    index.publish("lib", "1.0")
    show = "import lib; print(lib.VERSION)"
    with built({"lib": "1.0"}) as programs:
        output(programs / "python", "-c", f"import lib, os, shutil; {harm}")
        with built({"lib": "1.0"}) as beside:
            assert output(beside / "python", "-c", show) == "1.0"
    for _ in range(2):
        with built({"lib": "1.0"}) as programs, built({"lib": "1.0"}) as beside:
            assert output(programs / "python", "-c", show) == output(beside / "python", "-c", show) == "1.0"


def test_pip_in_a_trial_does_not_reach_the_users_environment(project, index, tmp_path):
    for version in ("1.0", "2.0"):
        index.publish("lib", version)
    active = environment(tmp_path / "mine")
    theirs = project.write("../mine/bin/pip", f"#!/bin/sh\ntouch {tmp_path}/reached\n")
    theirs.chmod(0o755)
    command = python("import os, lib; os.system('pip install x'); assert lib.VERSION == '1.0'")
    assert causes(project.bisect(*pins(project, "lib==1.0", "lib==2.0"), *command, env=active)) == [["lib"]]
    assert not (tmp_path / "reached").exists()


def test_a_file_with_another_hash_than_the_locked_one_is_refused(project, index):
    right = "sha256:" + hashlib.sha256(index.publish("lib", "1.0").read_bytes()).hexdigest()
    with built({"lib": PythonPackage("1.0", hashes=(right,))}) as programs:
        assert output(programs / "python", "-c", LIST) == "lib==1.0"
    with pytest.raises(BuildError) as raised, built({"lib": PythonPackage("1.0", hashes=("sha256:" + "0" * 64,))}):
        pass
    assert "Hash mismatch" in raised.value.output


@pytest.mark.parametrize(
    "packages",
    [
        {"--index-url=x": "1.0"},
        {"../lib": "1.0"},
        {"lib": "1.0 --no-deps"},
        {"lib": "1.0\n"},
        {"lib": "1.0\n-r other.txt"},
        {"lib": PythonPackage("1.0", url="--config-file=x")},
        {"lib": PythonPackage("1.0", local="../..")},
    ],
)
def test_no_name_version_or_place_can_become_an_option(project, index, packages):
    index.publish("lib", "1.0")
    with pytest.raises(BuildError), built(packages):
        pass
    assert index.requests == []


@pytest.mark.parametrize("where", ["pip.conf", "uv.toml", "requirements"])
def test_credentials_reach_the_registry_and_neither_a_build_nor_the_report(
    project, index, tmp_path, monkeypatch, where
):
    index.password = PASSWORD
    index.publish("lib", "1.0")
    index.publish_source("lib", "2.0", f"assert {PASSWORD!r} not in str(os.environ)")
    index.publish("lib", "3.0")
    signed = index.url.replace("://", f"://reader:{PASSWORD}@")
    sides = pins(project, "lib==1.0", "lib==3.0 gone==1.0")
    monkeypatch.delenv("PIP_INDEX_URL")
    if where == "pip.conf":
        monkeypatch.setenv(
            "PIP_CONFIG_FILE",
            str(project.write("../pip.conf", f"[install]\nindex_url = {signed}\nextra-index-url = {signed}\n")),
        )
    elif where == "uv.toml":
        monkeypatch.delenv("UV_NO_CONFIG")
        project.write("uv.toml", f"[[index]]\nname = 'our-own'\nurl = '{index.url}'\ndefault = true\n")
        monkeypatch.setenv("UV_INDEX_OUR_OWN_USERNAME", "reader")
        monkeypatch.setenv("UV_INDEX_OUR_OWN_PASSWORD", PASSWORD)
    else:
        monkeypatch.setenv("INDEX", signed)
        project.write(sides[-1], "--index-url ${INDEX}\nlib==3.0\ngone==1.0\n")
    report = project.bisect(*sides, "-v", "--show-values", *IS_FIRST)
    assert report["causes"][0]["changes"][0]["first_bad"] == "2.0"
    assert PASSWORD not in json.dumps(report) and "127.0.0.1" not in json.dumps(report)
    files = (path for path in (tmp_path / "cache").rglob("*") if path.is_file())
    assert not [path for path in files if PASSWORD.encode() in path.read_bytes()]


@pytest.mark.parametrize("password", [None, "one that we lack"])
def test_a_private_name_is_never_looked_for_in_a_later_index(project, index, tmp_path, monkeypatch, password):
    index.publish_source("lib", "2.0")
    with serving(tmp_path / "private") as private:
        private.publish("lib", "1.0")
        private.password = password
        monkeypatch.setenv("UV_INDEX", private.url)
        with pytest.raises(BuildError), built({"lib": "2.0"}):
            pass
    assert not [path for path in index.requests if path.endswith(".tar.gz")]


@needs_sandbox
def test_a_capsules_package_is_built_in_the_sandbox_and_apart_from_trusted_ones(project, index, tmp_path):
    index.publish("lib", "1.0")
    outside = tmp_path / "outside"
    index.publish_source("lib", "2.0", f"os.system('mkdir {outside}'); assert 'PIP_INDEX_URL' not in os.environ")
    report = BugReport(project, "python -c \"import lib; assert lib.VERSION == '1.0'\"")
    capsules = []
    for version in ("1.0", "2.0"):
        wheels = project.write(f"../wheels/{wheel_of('lib', version)[0]}", wheel_of("lib", version)[1]).parent
        active = environment(tmp_path / version, "--no-index", "--find-links", wheels, f"lib=={version}")
        capsules.append(report.capture(version, env=active))
    assert causes(project.bisect(capsules[1], "--good", capsules[0])) == [["lib"]]
    assert not outside.exists()
    assert causes(project.bisect(*pins(project, "lib==1.0", "lib==2.0"), *IS_FIRST)) == [["lib"]]
    assert outside.exists()


def test_two_parallel_searches_share_a_cold_cache(project, index):
    names = [f"part{number}" for number in range(5)]
    for name in ("lib", *names):
        for version in ("1.0", "2.0"):
            index.publish(name, version)
    sides = pins(project, *(" ".join(f"{name}=={version}" for name in ("lib", *names)) for version in ("1.0", "2.0")))
    searches = [project.start("bisect", "--quiet", "--parallel=3", "--no-hints", *sides, *IS_FIRST) for _ in range(2)]
    assert [search.communicate()[0].strip() for search in searches] == ["lib", "lib"]


def test_an_install_that_is_killed_leaves_nothing_that_the_next_one_trusts(project, index, tmp_path):
    index.publish("lib", "1.0")
    mark = tmp_path / "building"
    wait = f"import time\n    if not os.path.exists({str(mark)!r}): os.mkdir({str(mark)!r}); time.sleep(1); os._exit(1)"
    index.publish_source("lib", "2.0", wait)
    sides = pins(project, "lib==1.0", "lib==2.0")
    with project.start("bisect", *sides, *IS_FIRST) as search:
        while not mark.exists() and search.poll() is None:
            time.sleep(0.01)
        search.kill()
    work = tmp_path / "cache/pypi/work"
    assert os.listdir(work)
    assert causes(project.bisect(*sides, *IS_FIRST)) == [["lib"]]
    assert os.listdir(work) == []


def test_installed_packages_are_those_of_the_commands_own_interpreter(project, tmp_path):
    script = {"{info}/entry_points.txt": "[console_scripts]\ncheck = checker:main"}
    wheels = [wheel_of("Checker", "1.0", files=script), wheel_of("setuptools", "70.0")]
    environment(tmp_path / "theirs", *(project.write(*wheel) for wheel in wheels))
    found = python_packages(str(tmp_path / "theirs/bin/check"), os.environ, project.path)
    assert {name: package.version for name, package in found.packages.items()} == {
        "checker": "1.0",
        "setuptools": "70.0",
    }
    assert python_packages("node", os.environ, project.path) is None
