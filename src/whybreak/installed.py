"""Find the Python packages that a command would see, without running it."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from whybreak import system
from whybreak.model.pypi import PythonPackage, PythonPackages

LAYOUTS = ("lib/python*/*-packages", "lib/pypy*/*-packages", "Lib/site-packages")
PYTHON = re.compile(r"(python|pypy)[\d.]*t?w?(\.exe)?")
PROJECT_RUNNERS = ("uv", "poetry", "pdm", "pipenv")
"""Their `run` uses the project's own environment."""
_WHICH_PYTHON = {"poetry": ("env", "info", "--executable"), "pipenv": ("--py",)}
_RUN_OPTIONS = re.compile(
    r"(?:(?:-[qv]+|--|--(?:quiet|frozen|locked|offline|no-sync|all-extras|all-groups|(?:no-)?dev)"
    r"|--(?:extra|group)[= ]\S+) )*"
)
"""Those that only say how the project's own environment is brought up to date."""
_OWN_ENVIRONMENT = re.compile(r"(?:-p|--(?:python|isolated|no-project|script|with(?:-\w+)?))[= ]")
_NOT_PYTHON = ("node", "npm", "npx", "yarn", "pnpm")
LIBRARY = re.compile(r"(?:-packages|node_modules)[/\\]")
"""Part of the path of every installed package's files."""
_HEADER = re.compile(rb"^(Name|Version): *(\S+)", re.MULTILINE)
_SHOW_PATH = "import sys; del sys.path[:sys.path[:1] == ['']]; import json; print('\\n' + json.dumps(sys.path))"


def _after_run(command: Sequence[str], runners: Sequence[str]) -> list[str]:
    """What follows one of these programs' `run`, less its harmless options. Empty for any other command."""
    if len(command) < 3 or Path(command[0]).stem not in runners or command[1] != "run":
        return []
    options = _RUN_OPTIONS.match(" ".join(command[2:]))
    return list(command[2 + len(options[0].split() if options else ()) :])


def command_run_by(command: Sequence[str]) -> list[str] | None:
    """What `uv run` or its like starts in the project's own environment."""
    inner = _after_run(command, PROJECT_RUNNERS)
    if inner and (inner[0] == "-m" or inner[0].endswith(".py")):
        return ["python", *inner]
    return inner if inner and not inner[0].startswith("-") else None


def run_in_own_environment(command: Sequence[str]) -> bool:
    """Whether `uv run` is told to use another Python, or other packages, than the project's."""
    return bool(_OWN_ENVIRONMENT.match(" ".join(_after_run(command, ["uv"]))))


def normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def site_packages(program: str, environment: Mapping[str, str]) -> list[Path]:
    """The package folders beside the command itself, beside `python` on PATH, and in VIRTUAL_ENV."""
    programs = (shutil.which(name, path=environment.get("PATH")) for name in (program, "python", "python3"))
    prefixes = [Path(found).absolute().parent.parent for found in programs if found]
    prefixes += [Path(environment["VIRTUAL_ENV"])] if environment.get("VIRTUAL_ENV") else []
    return [folder for prefix in dict.fromkeys(prefixes) for folder in folders_of(prefix)]


def folders_of(prefix: Path) -> list[Path]:
    return [folder for pattern in LAYOUTS for folder in prefix.glob(pattern)]


def python_packages(program: str, environment: Mapping[str, str], project: Path) -> PythonPackages | None:
    """What is installed for the Python that a command uses. None if it uses none.

    The interpreter is asked for its `sys.path`, so user and system folders and `PYTHONPATH` count as they would.
    """
    python = python_of(program, environment, project)
    if python is None:
        return None
    try:
        argv = [python, "-B", "-c", _SHOW_PATH]
        done = subprocess.run(argv, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=60)
        folders = [Path(entry) for entry in json.loads(done.stdout.splitlines()[-1])]
    except (OSError, ValueError, IndexError, subprocess.TimeoutExpired):
        return None
    prefix = Path(python).absolute().parent.parent.resolve()
    inside = place_of(prefix, project)[1] if (prefix / "pyvenv.cfg").exists() else None
    return PythonPackages("this machine", packages_in(folders, project), None if inside == "." else inside)


def python_of(program: str, environment: Mapping[str, str], project: Path) -> str | None:
    """The command itself, the interpreter that its script names or lies beside, or else `python` on PATH."""

    def find(name: str | Path) -> str | None:
        return shutil.which(os.fspath(name), path=environment.get("PATH"))

    if Path(program).stem in _NOT_PYTHON:
        return None
    candidates: list[str | Path] = []
    if Path(program).stem in PROJECT_RUNNERS:
        candidates = _pythons_of_runner(program, environment, project)
    elif found := find(program):
        with suppress(OSError), open(found, "rb") as file:
            line = file.readline(1000)
            words = os.fsdecode(line[2:]).split() if line.startswith(b"#!") else []
            candidates = [word for word in (found, *words) if PYTHON.fullmatch(os.path.basename(word))]
        folder = Path(found).resolve().parent
        candidates += [folder / "python"] if (folder.parent / "pyvenv.cfg").exists() else []
    return next(filter(None, map(find, (*candidates, "python", "python3"))), None)


def _pythons_of_runner(program: str, environment: Mapping[str, str], project: Path) -> list[str | Path]:
    """Poetry and Pipenv keep an environment outside the project, so they are asked. uv passes over an active one."""
    folder = Path.cwd() if Path.cwd().is_relative_to(project) else project
    if question := _WHICH_PYTHON.get(Path(program).stem):
        with suppress(OSError, subprocess.SubprocessError):
            answer = subprocess.check_output(
                [program, *question],
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=60,
            )
            return [os.fsdecode(answer).strip()]
    nearby = [above / ".venv" for above in (folder, *folder.parents) if above.is_relative_to(project)]
    prefixes = (environment.get("UV_PROJECT_ENVIRONMENT"), *nearby, environment.get("VIRTUAL_ENV"))
    return [Path(project, prefix, system.SCRIPTS, "python") for prefix in prefixes if prefix]


def packages_in(folders: Iterable[Path], project: Path) -> dict[str, PythonPackage]:
    """By name. Of two copies, the one that would be imported."""
    packages: dict[str, PythonPackage] = {}
    project = project.resolve()
    for folder in folders:
        for record in _records(folder):
            headers = {key: value.decode(errors="replace") for key, value in _HEADER.findall(_head(record))[::-1]}
            if len(headers) == 2:
                url, local = _origin(record, project)
                package = PythonPackage(headers[b"Version"], url, local, record=record)
                packages.setdefault(normalised(headers[b"Name"]), package)
    return dict(sorted(packages.items()))


def _records(folder: Path) -> Iterator[str]:
    with suppress(OSError):
        for name in sorted(os.listdir(folder)):
            if name.endswith((".dist-info", ".egg-info")):
                yield os.path.abspath(f"{folder}/{name}")
            elif name.endswith(".egg-link"):  # `setup.py develop` leaves the record beside the source
                source = folder / (folder / name).read_text(errors="replace").partition("\n")[0]
                yield from map(os.path.abspath, source.glob("*.egg-info"))


def _head(record: str) -> bytes:
    for path in (f"{record}/METADATA", f"{record}/PKG-INFO", record):
        with suppress(OSError), open(path, "rb") as file:
            head = file.read(2000)
            return head if b"\nVersion:" in head[:1800] else head + file.read()
    return b""


def _origin(record: str, project: Path) -> tuple[str | None, str | None]:
    """A package's URL or its folder within the project, from its `direct_url.json` (PEP 610)."""
    if record.endswith(".egg-info") and not os.path.dirname(record).endswith("-packages"):
        for folder in Path(record).parents[:2]:
            if (folder / "setup.py").exists() or (folder / "pyproject.toml").exists():
                return place_of(folder, project)
    try:
        with open(f"{record}/direct_url.json", "rb") as file:
            origin = json.load(file)
        url, inner = origin["url"], origin.get("subdirectory", "")
        if vcs := origin.get("vcs_info"):
            url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
        elif url.startswith("file:"):
            path = path_of(url)
            if "dir_info" in origin and (origin["dir_info"].get("editable") or path.is_dir()):
                return place_of(path / inner, project)
            if not path.is_file():
                return None, None  # conda and Linux distributions name a file of the machine that built it
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return None, None
    return url + f"#subdirectory={inner}" * bool(inner), None


def place_of(path: Path, project: Path) -> tuple[str | None, str | None]:
    """The `url` and the `local` of a package that lies at a path."""
    path, project = path.resolve(), project.resolve()
    own = path.is_relative_to(project) and not path.name.endswith((".whl", ".tar.gz", ".zip"))
    return (None, path.relative_to(project).as_posix()) if own else (path.as_uri(), None)


def path_of(url: str) -> Path:
    from urllib.request import url2pathname

    return Path(url2pathname(urlsplit(url).path))
