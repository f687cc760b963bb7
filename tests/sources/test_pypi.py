# ruff: noqa: E501
import codecs
import subprocess
from dataclasses import replace

import pytest
from uv import find_uv_bin

import whybreak
from tests.python_index import environment, wheel_of
from whybreak import sources
from whybreak.builders.pypi.target import assumed_target
from whybreak.errors import InputError
from whybreak.sources.document import locate

HASH = "sha256:" + "ab" * 32
COMMIT = "c" * 40
UV_LOCK = f"""
version = 1
revision = 3
requires-python = ">=3.9"

[[package]]
name = "shop"
version = "0.1.0"
source = {{ editable = "." }}
dependencies = [
    {{ name = "arrays", version = "1.0", source = {{ registry = "https://index.example/simple" }}, marker = "python_full_version < '3.11'" }},
    {{ name = "arrays", version = "2.0", source = {{ registry = "https://index.example/simple" }}, marker = "python_full_version >= '3.11'" }},
    {{ name = "web", extra = ["quick"] }},
    {{ name = "console", marker = "sys_platform == 'nowhere'" }},
]
optional-dependencies = {{ heavy = [{{ name = "tensors" }}] }}
dev-dependencies = {{ dev = [{{ name = "checker" }}] }}

[[package]]
name = "web"
version = "3.0"
source = {{ git = "https://git.example/web.git?subdirectory=py&branch=main#{COMMIT}" }}
optional-dependencies = {{ quick = [{{ name = "fast" }}] }}

[[package]]
name = "console"
version = "1.0"
source = {{ registry = "https://index.example/simple" }}
dependencies = [{{ name = "colours" }}]
""" + "".join(
    f"""
[[package]]
name = "{name}"
version = "{version}"
source = {{ registry = "https://index.example/simple" }}
wheels = [{{ url = "https://index.example/{name}.whl", hash = "{HASH}" }}]
"""
    for name, version in [
        ("arrays", "1.0"),
        ("arrays", "2.0"),
        ("fast", "1.1"),
        ("tensors", "1.2"),
        ("checker", "1.3"),
        ("colours", "1.4"),
    ]
)
POETRY_LOCK = f"""
[[package]]
name = "Web_Kit"
version = "3.0"
optional = false
python-versions = ">=3.8"
groups = ["main"]
files = [{{file = "web.whl", hash = "{HASH}"}}]

[package.dependencies]
backport = {{version = ">=1", markers = "python_version < \\"3.11\\""}}

[[package]]
name = "backport"
version = "1.0"
optional = false
python-versions = "*"
groups = ["main", "dev"]
markers = {{main = "python_version < \\"3.11\\"", dev = "python_version < \\"3.10\\""}}
files = []
"""
OLD_POETRY_LOCK = "".join(line for line in POETRY_LOCK.splitlines(True) if not line.startswith(("groups", "markers")))
PIPFILE_LOCK = f"""
{{"_meta": {{"pipfile-spec": 6, "sources": [{{"name": "own", "url": "https://index.example/simple"}}]}},
 "develop": {{"backport": {{"version": "==1.0", "markers": "python_version < '3.11'"}}}},
 "default": {{"Web_Kit": {{"version": "==3.0", "index": "own", "hashes": ["{HASH}"]}}}}}}
"""
PYLOCK = f"""
lock-version = "1.0"
created-by = "a test"
default-groups = ["default"]

[[packages]]
name = "web-kit"
version = "3.0"
marker = "'default' in dependency_groups"
wheels = [{{ url = "https://index.example/web.whl", hashes = {{ sha256 = "{HASH[7:]}" }} }}]

[[packages]]
name = "backport"
version = "1.0"
marker = "python_version < '3.11'"

[[packages]]
name = "tensors"
version = "1.0"
marker = "'heavy' in extras"
"""
REQUIREMENTS = f"""
# made by a tool
Web_Kit[quick] == 3.0 \\
    --hash={HASH}
    # via -r requirements.in
backport==1.0 ; python_version < "3.11"  # for old Pythons
"""
FORMATS = [
    ("requirements.txt", REQUIREMENTS),
    ("poetry.lock", POETRY_LOCK),
    ("poetry.lock", OLD_POETRY_LOCK),
    ("Pipfile.lock", PIPFILE_LOCK),
    ("pylock.toml", PYLOCK),
]


def read(project, name, content=None, format=None):
    if content is not None:
        project.write(name, content)
    [part] = sources.load(locate(name, project.path), format).parts
    return part


def on(part, python="3.12", extras=()):
    return {name: pin.package for name, pin in assumed_target(python).select(part.pins, extras).items()}


def versions(part, *arguments):
    return {name: package.version for name, package in on(part, *arguments).items()}


@pytest.mark.parametrize("renamed", [False, True])
@pytest.mark.parametrize(("name", "content"), FORMATS, ids=[name for name, _ in FORMATS])
def test_every_format_gives_names_versions_markers_and_hashes(project, name, content, renamed):
    part = read(project, "saved" if renamed else name, content)
    assert versions(part, "3.10") == {"web-kit": "3.0", "backport": "1.0"}
    assert versions(part, "3.12") == {"web-kit": "3.0"}
    assert on(part)["web-kit"].hashes == (HASH,)


@pytest.mark.parametrize("name", ["uv.lock", "saved"])
def test_a_uv_lock_is_followed_from_the_project_through_markers_and_extras(project, name):
    part = read(project, name, UV_LOCK)
    assert versions(part, "3.10") == {"shop": "0.1.0", "arrays": "1.0", "web": "3.0", "fast": "1.1"}
    assert versions(part, "3.12", ["dev"]).items() >= {("arrays", "2.0"), ("checker", "1.3")}
    assert part.extras == {"heavy": ("tensors",), "dev": ("checker",)}
    packages = on(part)
    assert packages["shop"].local == "."
    assert packages["web"].url == f"git+https://git.example/web.git@{COMMIT}#subdirectory=py"
    assert (packages["fast"].index, packages["fast"].hashes) == ("https://index.example/simple", (HASH,))


def test_what_uv_itself_writes_reads_alike_in_each_format(project):
    project.write(
        "pyproject.toml",
        "[project]\nname = 'shop'\nversion = '1'\nrequires-python = '>=3.9'\ndependencies = ['click==8.1.7', 'asttokens==2.4.1', 'six==1.16.0']\n",
    )
    for arguments in (["lock"], ["export", "-o", "requirements.txt"], ["export", "-o", "pylock.toml"]):
        subprocess.run([find_uv_bin(), "-q", "--cache-dir=../uv", *arguments], check=True, capture_output=True)
    for name in ("uv.lock", "requirements.txt", "pylock.toml"):
        found = versions(read(project, name))
        assert found.items() >= {("click", "8.1.7"), ("asttokens", "2.4.1"), ("six", "1.16.0")}
        assert found.keys() <= {"click", "asttokens", "six", *["colorama"] * whybreak.system.WINDOWS}


@pytest.mark.parametrize(
    "data",
    [
        b"idna==3.4\r\nsix==1.16.0\r\n",
        b"idna==3.4\rsix==1.16.0",
        codecs.BOM_UTF8 + b"idna==3.4\n\n\nSIX==1.16.0  \n",
        "idna==3.4\r\nsix==1.16.0\r\n".encode("utf-16"),
        b"\x1b[32m# resolved\x1b[39m\nidna==3.4\nsix==1.16.0\n",
        b"# caf\xe9\nidna==3.4\nsix==1.16.0\n",
        b"(venv) dev@laptop:~/shop$ python -m pip freeze\nidna==3.4\nsix==1.16.0\n(venv) dev@laptop:~/shop$ ",
        b"```\nWARNING: Ignoring invalid distribution -ip\nidna==3.4\nsix==1.16.0\n```\n",
        b"Package Version\n------- -------\nidna    3.4\nsix     1.16.0\n\n[notice] A new release of pip is available\n",
    ],
)
def test_a_freeze_reads_alike_however_it_was_saved(project, data):
    part = read(project, "pasted.txt", data)
    assert (versions(part), part.loose) == ({"idna": "3.4", "six": "1.16.0"}, ())


def test_included_files_are_read_at_the_same_revision(project):
    project.write("requirements/base.txt", "six==1.15.0\nidna>=3\n")
    project.write("requirements/limits.txt", "idna<4\n")
    project.write("requirements/dev.txt", "-r base.txt\n--constraint=limits.txt\n-rbase.txt\n")
    project.commit()
    project.write("requirements/base.txt", "six==1.16.0\n")
    part = read(project, "main:requirements/dev.txt")
    assert (versions(part), part.loose, part.constraints) == ({"six": "1.15.0"}, ("idna>=3",), ("idna<4",))


@pytest.mark.parametrize(
    "line",
    [
        "-e .",
        ".",
        "-e .[test]",
        "shop==1.0",
        "-e /on/another/machine/shop",
        f"-e git+ssh://git@git.example/s.git@{COMMIT}#egg=shop",
    ],
)
def test_the_projects_own_name_never_goes_to_a_registry(project, line):
    project.write("pyproject.toml", "[project]\nname = 'Shop'\n")
    assert on(read(project, "requirements.txt", line))["shop"].local == "."


def test_a_pyproject_states_extras_groups_and_poetrys_ranges(project):
    part = read(
        project,
        "pyproject.toml",
        """
        [project]
        name = "shop"
        dependencies = ["web>=2"]
        optional-dependencies = {quick = ["fast"], all = ["shop[quick]"]}
        [dependency-groups]
        dev = [{include-group = "test"}]
        test = ["checker"]
        [tool.poetry.group.more.dependencies]
        a = "^0.3.1"
        b = {version = "~1.2", python = "<3.11"}
        """,
        "pyproject",
    )
    assert part.extras == {"quick": ("fast",), "all": ("fast",), "dev": ("checker",), "test": ("checker",)}
    assert {"web>=2", "a<0.4,>=0.3.1", 'b<1.3,>=1.2; python_version < "3.11"', "fast; extra == 'all'"} <= {*part.loose}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("requirements.txt", "six==1.0\nidna=3.4\n", "requirements.txt, line 2: expected a requirement"),
        ("requirements.txt", "six==1.0\nSix==2.0\n", "line 2: six is pinned to both 1.0 and 2.0"),
        ("requirements.txt", "-r other.txt\n", "line 1: other.txt does not exist"),
        ("requirements.txt", "-r requirements.txt\n", "includes itself"),
        ("requirements.txt", "--target /elsewhere\n", "--target is not an option"),
        ("requirements.txt", "git+https://git.example/web\n", "does not say which package"),
        ("uv.lock", "version = 1\n<<<<<<< HEAD\n", "uv.lock, line 2: a merge conflict"),
        ("requirements.txt", "flask>\n", "line 1: expected a requirement"),
        ("requirements.txt", b"\n", "is empty"),
        ("pylock.toml", "lock-version = '1.0'\n[[packages]]\nname = ''\nversion = '1'", "not the name of a Python"),
        ("uv.lock", "version = 2\n", "Only 1 is known"),
        ("uv.lock", "version = 1\n[[package]]\nname = ", "uv.lock is not valid TOML"),
        ("poetry.lock", "[[package]]\nname = 'web'\n", "it lacks 'version'"),
        ("pylock.toml", "lock-version = '1.0'\npackages = 3\n", "not laid out as expected"),
        (
            "pylock.toml",
            "lock-version = '1.0'\n[[packages]]\nname='a'\nversion='1'\nmarker='os is linux'",
            "marker of a",
        ),
        ("Pipfile.lock", '{"default":\n{', "Pipfile.lock, line 2: not valid JSON"),
        ("2020-13-01", None, "neither a file nor a date"),
        ("9999-01-01", None, "in the future"),
        ("2020-01-01", None, "needs the project's own requirements"),
    ],
)
def test_bad_input_is_refused_with_its_place_and_cause(project, name, content, message):
    with pytest.raises(InputError, match=message):
        read(project, name, content)


def test_an_environments_folder_is_compared_with_a_freeze_apart_from_what_freeze_hides(project, tmp_path):
    wheels = [project.write(*wheel_of(*wheel)) for wheel in (("lib", "1.0"), ("extra", "1.0"), ("setuptools", "70.0"))]
    environment(tmp_path / "old", "--find-links", wheels[0].parent, "--no-index", "lib", "extra", "setuptools")
    project.write("freeze.txt", "lib==2.0\n")
    found = whybreak.diff(good=tmp_path / "old", bad="freeze.txt")
    packages = {(c.name, c.good, c.bad) for c in found.changes if c.kind == "pypi"}  # PATH may have another Python
    assert packages == {("lib", "1.0", "2.0"), ("extra", "1.0", None)}
    assert [entry.name for entry in found.not_varied] == ["setuptools"]


@pytest.mark.parametrize(
    ("files", "wanted"),
    [
        ({"requirements.txt": "web>=1\n"}, "web>=1"),
        ({"requirements.txt": "web==3.0\n", "requirements.in": "web>=2\n"}, "web>=2"),
        ({"requirements.txt": "# uv pip compile pyproject.toml\nweb==3.0\n"}, "web>=3"),
        ({"pylock.toml": PYLOCK}, "web>=3"),
    ],
)
def test_a_date_takes_the_requirements_that_the_other_side_was_made_from(project, files, wanted):
    for name, text in {**files, "pyproject.toml": "[project]\ndependencies = ['web>=3']\n"}.items():
        project.write(name, text)
    day = replace(locate("2024-02-29", project.path), partner=locate(next(iter(files)), project.path))
    [part] = sources.load(day).parts
    assert (part.loose, part.until.isoformat()) == ((wanted,), "2024-02-29T23:59:59+00:00")


def test_a_dotenv_file_with_double_signs_is_no_freeze(project):
    assert read(project, "values", "A==1\nB=2\nC=3\n").kind == "env"


def test_the_groups_that_uv_installs_by_default_are_installed(project):
    for side, version in (("old", "1.3"), ("new", "1.4")):
        project.write(f"{side}/pyproject.toml", '[tool.uv]\ndefault-groups = ["qa"]')
        project.write(f"{side}/uv.lock", UV_LOCK.replace("{ dev =", "{ qa =").replace("1.3", version))
    assert "checker" in [change.name for change in whybreak.diff("old/uv.lock", "new/uv.lock").changes]
