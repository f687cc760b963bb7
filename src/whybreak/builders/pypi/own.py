"""The project's own packages, installed as links to whichever copy of the project a trial runs in.

Nothing is built, since a build would write into the project, and would miss a trial's edits.
"""

import ast
import configparser
import io
import re
import tomllib
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from whybreak.errors import BuildError
from whybreak.model.pypi import PythonPackage

ROOT = "WHYBREAK_PROJECT"
"""The variable that tells a trial's Python where the project is."""
_SCRIPTS = {"scripts": "console_scripts", "gui-scripts": "gui_scripts"}


def link_wheel(name: str, package: PythonPackage, source: Path, project: Path) -> tuple[str, bytes]:
    """The name and the bytes of a wheel that holds a package's metadata and a `.pth` file."""
    folder = source / (package.local or "")
    if not folder.resolve().is_relative_to(source.resolve()) or not folder.is_dir():
        raise BuildError(f"{name} lies in {package.local}, which is not a folder of the project.")
    pyproject, setup = _settings(folder)
    record = Path(package.record) if package.record else None
    stated = pyproject.get("project", {}).get("version") or _at(pyproject, "tool.poetry.version")
    version = package.version or stated or setup.get("metadata", "version", fallback="")
    version = version if re.fullmatch(r"\d[\w.!+]*", str(version)) else "0"
    roots = list(_installed_roots(record, project)) if record else []
    roots = roots or [Path(package.local or "", root).as_posix() for root in _stated_roots(folder, pyproject, setup)]
    entry_points = _entry_points(pyproject, setup)
    if record and (record / "entry_points.txt").is_file():
        entry_points = (record / "entry_points.txt").read_text("utf-8", "replace")
    stem = f"{name.replace('-', '_')}-{version}"
    root = f"os.environ.get({ROOT!r}, {str(project)!a})"
    links = (f"import os, sys; sys.path.append(os.path.normpath(os.path.join({root}, {one!a})))\n" for one in roots)
    files = {
        f"_{stem}.pth": "".join(links),
        f"{stem}.dist-info/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        f"{stem}.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{stem}.dist-info/entry_points.txt": entry_points,
    }
    files[f"{stem}.dist-info/RECORD"] = "".join(f"{path},,\n" for path in (*files, f"{stem}.dist-info/RECORD"))
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as wheel:
        for path, text in files.items():
            wheel.writestr(zipfile.ZipInfo(path), text)
    return f"{stem}-py3-none-any.whl", data.getvalue()


def _settings(folder: Path) -> tuple[dict[str, Any], configparser.RawConfigParser]:
    pyproject, setup = {}, configparser.RawConfigParser()
    setup.optionxform = str  # type: ignore[assignment, method-assign]
    with suppress(OSError, ValueError):
        pyproject = tomllib.loads((folder / "pyproject.toml").read_text("utf-8-sig"))
    with suppress(configparser.Error, ValueError):
        setup.read(folder / "setup.cfg", "utf-8-sig")
    with suppress(OSError, SyntaxError, ValueError, AttributeError, TypeError, RecursionError):
        setup.read_dict(_from_script((folder / "setup.py").read_bytes()))
    return pyproject, setup


def _from_script(script: bytes) -> dict[str, dict[str, str]]:
    """The literal arguments in a `setup.py`, as `setup.cfg` would state them."""
    given = {}
    for node in ast.walk(ast.parse(script)):
        if isinstance(node, ast.keyword) and node.arg in ("package_dir", "entry_points"):
            with suppress(ValueError):
                given[node.arg] = ast.literal_eval(node.value)
    root, groups = given.get("package_dir", {}).get(""), given.get("entry_points", {})
    return {
        "options": {"package_dir": f"={root}"} if root else {},
        "options.entry_points": {
            g: lines if isinstance(lines, str) else "\n".join(lines) for g, lines in groups.items()
        },
    }


def _at(table: Any, path: str) -> Any:
    for key in path.split("."):
        table = table.get(key) if isinstance(table, Mapping) else None
    return table


def _installed_roots(record: Path, project: Path) -> Iterator[str]:
    """The folders that an editable install of it imports from."""
    project, found = project.resolve(), [record.parent] if record.suffix == ".egg-info" else []
    with suppress(OSError):
        for name in (line.partition(",")[0] for line in (record / "RECORD").read_text("utf-8").splitlines()):
            if name.endswith(".pth"):
                found += map(Path, (record.parent / name).read_text("utf-8").splitlines())
            elif name.startswith(("__editable__", "_editable_impl_")) and name.endswith(".py"):
                quoted = re.findall(r"'([^']+)'\s*[,})]", (record.parent / name).read_text("utf-8"))
                found += [Path(path.removesuffix("__init__.py")).parent for path in quoted]
    inside = (path.resolve() for path in found if path.is_absolute() and path.resolve().is_relative_to(project))
    yield from dict.fromkeys(path.relative_to(project).as_posix() for path in inside)


def _stated_roots(folder: Path, pyproject: Mapping[str, Any], setup: configparser.RawConfigParser) -> list[str]:
    """Each build backend has its own word for where the code lies."""
    tool = pyproject.get("tool", {})
    hatch = _at(tool, "hatch.build.targets.wheel.packages") or _at(tool, "hatch.build.packages") or ()
    stated = [
        _at(tool, "setuptools.package-dir."),
        *(_at(tool, "setuptools.packages.find.where") or ()),
        *(Path(package).parent.as_posix() for package in hatch),
        *(_at(package, "from") or "." for package in _at(tool, "poetry.packages") or ()),
        *(
            _at(tool, path)
            for path in ("pdm.build.package-dir", "uv.build-backend.module-root", "maturin.python-source")
        ),
        *re.findall(r"(?m)^\s*=\s*(\S+)", setup.get("options", "package_dir", fallback="")),
    ]
    roots = [root for root in stated if isinstance(root, str)]
    usual = "src" if any((folder / "src").rglob("*.py")) and not (folder / "src/__init__.py").exists() else "."
    return list(dict.fromkeys(roots)) or [usual]


def _entry_points(pyproject: Mapping[str, Any], setup: configparser.RawConfigParser) -> str:
    groups: dict[str, list[str]] = {}
    for table in (pyproject.get("project", {}), _at(pyproject, "tool.poetry") or {}):
        scripts = {group: table[key] for key, group in _SCRIPTS.items() if key in table}
        for group, entries in {**table.get("entry-points", {}), **table.get("plugins", {}), **scripts}.items():
            groups[group] = [f"{name} = {value}" for name, value in entries.items() if isinstance(value, str)]
    if setup.has_section("options.entry_points"):
        groups |= {group: lines.strip().splitlines() for group, lines in setup.items("options.entry_points")}
    return "".join("\n".join([f"[{group}]", *lines, ""]) for group, lines in groups.items())
