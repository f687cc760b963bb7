import hashlib
import json
import os
import socket
import subprocess
import sys
import tarfile
import time

import pytest

from tests.project import needs
from tests.runtimes import OTHER_PYTHON, OWN_PYTHON, link, obtain, without_managers
from whybreak.builders.runtime import interpreter
from whybreak.builders.runtime.current import runtime_versions
from whybreak.errors import BuildError
from whybreak.folders import cache_folder
from whybreak.model.plan import Plan
from whybreak.runners.host import Host

FETCH = "from tests.runtimes import obtain; print(obtain('node', '17.0.0', notify=print).program)"


@pytest.fixture(autouse=True)
def no_managers(monkeypatch, tmp_path):
    without_managers(monkeypatch, tmp_path)


def output(*argv):
    return subprocess.check_output(argv, text=True).strip()


def fetching(request):
    return subprocess.Popen(
        [sys.executable, "-c", FETCH], cwd=request.config.rootpath, stdout=subprocess.PIPE, text=True
    )


@pytest.fixture
def closed_port():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        yield f"http://user:hunter2@127.0.0.1:{ours.getsockname()[1]}/"


def test_without_a_runtime_in_the_plan_the_commands_own_base_interpreter_is_given(project):
    script = project.write("tool", f"#!{sys.executable}\n")
    script.chmod(0o755)
    found = interpreter("python", Plan(), Host(), print, str(script))
    assert (found.version, found.program.is_relative_to(os.path.realpath(sys.base_prefix))) == (OWN_PYTHON, True)


@needs("npm")
def test_a_command_has_only_its_own_runtime_recorded(project):
    node = output("node", "-p", "process.versions.node")
    assert runtime_versions("python", os.environ).versions == {"python": OWN_PYTHON}
    assert runtime_versions("npm", os.environ).versions == {"node": node}
    assert runtime_versions("make", os.environ).versions == {"python": OWN_PYTHON, "node": node}
    assert runtime_versions("make", {"PATH": str(project.path)}).versions == {}


def test_a_fetched_python_works_where_it_ends_up(warm_project):
    found = obtain("python", OTHER_PYTHON)
    source = "import platform, sqlite3, ssl; print(platform.python_version(), ssl.get_default_verify_paths()[3])"
    version, certificates = output(found.bin / "python3", "-c", source).split()
    assert version == OTHER_PYTHON
    assert certificates.startswith(str(cache_folder())) and os.path.exists(certificates)


@pytest.mark.parametrize(
    ("name", "version", "place"),
    [
        ("python", OTHER_PYTHON, f"PYENV_ROOT/versions/{OTHER_PYTHON}"),
        ("python", OTHER_PYTHON, f"UV_PYTHON_INSTALL_DIR/cpython-{OTHER_PYTHON}-linux-x86_64-gnu"),
        ("python", OTHER_PYTHON, f"ASDF_DATA_DIR/installs/python/{OTHER_PYTHON}"),
        ("node", "17.0.0", "NVM_DIR/versions/node/v17.0.0"),
        ("node", "17.0.0", "ASDF_DATA_DIR/installs/nodejs/17.0.0"),
        ("node", "17.0.0", "on-path"),
    ],
)
@needs("npm")
def test_an_installed_runtime_is_used_and_nothing_is_fetched(warm_project, tmp_path, monkeypatch, name, version, place):
    real = obtain(name, version).program
    link(tmp_path / place, real.parents[1])
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{tmp_path}/on-path/bin")
    monkeypatch.setenv("WHYBREAK_CACHE", str(tmp_path / "empty"))
    events = []
    assert obtain(name, version.rpartition(".")[0], notify=events.append).program == real
    assert events == []


@needs("npm")
def test_a_folders_name_is_not_taken_for_its_version(warm_project, tmp_path):
    link(tmp_path / "NVM_DIR/versions/node/v17.0.1", obtain("node", "17.0.0").program.parents[1])
    assert output(obtain("node", "17.0.1").program, "--version") == "v17.0.1"


@pytest.mark.parametrize("version", ["../../bin", "/usr", "--registry=x", "20 || 18", "file:x", "20\n", "２０", ""])
@pytest.mark.parametrize("name", ["python", "node"])
def test_a_strangers_version_never_becomes_a_path_or_an_option(project, name, version):
    with pytest.raises(BuildError, match="not a release number"):
        obtain(name, version, Host(trusted=False))
    assert not cache_folder().exists()


@needs("npm")
def test_two_processes_share_one_fetch_after_a_third_was_killed(project, request):
    with fetching(request) as killed:
        while killed.poll() is None and not list(cache_folder().glob("runtimes/*/node/*.draft-*/unpacked")):
            time.sleep(0.005)
        killed.kill()
    assert list(cache_folder().glob("runtimes/*/node/*.draft-*"))
    outputs = [process.communicate()[0] for process in [fetching(request), fetching(request)]]
    assert "".join(outputs).count("Fetching Node 17.0.0") == 1
    assert [output(text.splitlines()[-1], "--version") for text in outputs] == ["v17.0.0"] * 2
    assert not list(cache_folder().glob("runtimes/*/node/*.draft-*"))


@pytest.mark.parametrize(
    ("name", "version", "file", "line"),
    [("node", "17.0.0", "npm_config_userconfig", "registry={}"), ("python", "3.12.0", "CONDARC", "channel_alias: {}")],
)
def test_the_users_registry_is_asked_and_never_named(project, monkeypatch, closed_port, name, version, file, line):
    monkeypatch.setenv(file, str(project.write("settings", line.format(closed_port))))
    with pytest.raises(BuildError, match=f"{version} cannot be had: (npm|conda-forge): ") as raised:
        obtain(name, version)
    told = f"{raised.value} {raised.value.output}"
    assert "hunter2" not in told and "127.0.0.1" not in told


@needs("npm")
def test_a_cached_runtime_needs_no_registry(warm_project, monkeypatch, closed_port):
    program = obtain("node", "17.0.0").program
    monkeypatch.setenv("npm_config_registry", closed_port)
    assert obtain("node", "17.0.0").program == program
    assert obtain("node", "17.0").version.startswith("17.0.")


def test_uv_supplies_python_where_conda_forge_cannot(warm_project, tmp_path, monkeypatch, closed_port):
    archive, (major, minor, patch) = tmp_path / "python.tar.gz", map(int, OTHER_PYTHON.split("."))
    with tarfile.open(archive, "w:gz", compresslevel=0) as packed:
        packed.add(obtain("python", OTHER_PYTHON).program.parents[1], "python")
    build = {
        "name": "cpython",
        "major": major,
        "minor": minor,
        "patch": patch,
        "prerelease": "",
        "variant": None,
        "arch": {"family": os.uname().machine, "variant": None},
        "os": "linux",
        "libc": "gnu",
        "url": archive.as_uri(),
        "sha256": hashlib.sha256(archive.read_bytes()).hexdigest(),
    }
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS_JSON_URL", str(warm_project.write("list.json", json.dumps({"one": build}))))
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "manual")
    monkeypatch.setenv("CONDA_CHANNEL_ALIAS", closed_port)
    monkeypatch.setenv("WHYBREAK_CACHE", str(tmp_path / "empty"))
    found = obtain("python", OTHER_PYTHON)
    assert found.program.is_relative_to(tmp_path / "empty")
    assert output(found.program, "--version") == f"Python {OTHER_PYTHON}"
