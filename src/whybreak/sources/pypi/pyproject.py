"""What a project says that it requires: `[project]`, dependency groups, and Poetry's own tables."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement

from whybreak.errors import InputError
from whybreak.installed import normalised
from whybreak.model.pypi import Pin, PythonPackage, PythonRequirements, Registries
from whybreak.sources.document import Document
from whybreak.sources.pypi.reading import both, either, index_of, package_at, text_of, toml_of, vcs_url

_POETRY_CLAUSE = re.compile(r"(\^|~=|~|[<>!=]=|[<>=])? *(\d[\w.*+!]*)")


def in_folder(folder: Path, near: Document) -> Document | None:
    path = folder / "pyproject.toml"
    return Document(path.name, near.project, path) if path.is_file() else None


def name_in(folder: Path) -> str | None:
    """The name of the package that a folder holds."""
    for file, table in (("pyproject.toml", r"\[(?:project|tool\.poetry)\]"), ("setup.cfg", r"\[metadata\]")):
        text = (folder / file).read_text("utf-8", "replace") if (folder / file).is_file() else ""
        if found := re.search(rf"""{table}(?:(?!\n\[).)*?\nname *= *["']?([\w.-]+)""", text, re.DOTALL):
            return normalised(found[1])
    script = (folder / "setup.py").read_text("utf-8", "replace") if (folder / "setup.py").is_file() else ""
    found = re.search(r"""setup\(.*?\bname *= *["']([\w.-]+)""", script, re.DOTALL)
    return found and normalised(found[1])


def read(document: Document, asked: Sequence[str] | None = None, above: Sequence[Path] = ()) -> PythonRequirements:
    """With the extras that are `asked` for, or else with every extra and group behind a marker."""
    assert document.path
    table = toml_of(document)
    project, tool = table.get("project", {}), table.get("tool", {})
    own = normalised(project.get("name") or tool.get("poetry", {}).get("name") or "")
    groups, sources = _groups(table, document), _sources(tool)
    installable = "build-system" in table or asked is not None or tool.get("uv", {}).get("package")
    pins: list[Pin] = []
    loose: list[str] = []
    extras = {}
    if own and installable and tool.get("poetry", {}).get("package-mode", True):
        pins.append(Pin(own, package_at(str(document.path.parent), project.get("version", ""), document)))
    for group in groups if asked is None else ("", *map(normalised, asked)):
        requirements = list(_flattened(group, groups, own, set()))
        extras[group] = tuple(normalised(one.name) for one in requirements if not one.marker)
        for one in requirements:
            name, source = normalised(one.name), sources.get(normalised(one.name), {})
            marker = both(str(one.marker or ""), f"extra == {group!r}" if group and asked is None else "")
            if package := _direct(name, one, source, tool, document):
                pins.append(Pin(name, package, marker, tuple(sorted(one.extras))))
                inner = package.local is not None and in_folder(document.project / package.local, document)
                if inner and inner.path not in (*above, document.path):
                    nested = read(inner, sorted(one.extras), (*above, document.path))
                    pins, loose = [*pins, *nested.pins], [*loose, *nested.loose]
            else:
                one.marker = None
                loose.append(f"{one}; {marker}" if marker else str(one))
    del extras[""]
    constraints = tuple(tool.get("uv", {}).get("constraint-dependencies", ()))
    registries = Registries(extra_indexes=tuple(_indexes(tool, sources)))
    return PythonRequirements(document.label, tuple(pins), tuple(loose), constraints, False, extras, registries)


def _groups(table: dict[str, Any], document: Document) -> dict[str, list[Requirement | str]]:
    """By extra or group, and by "" what is always required. A plain string includes another group."""
    project, tool = table.get("project", {}), table.get("tool", {})
    poetry = tool.get("poetry", {})
    listed = [("", project.get("dependencies", [])), *project.get("optional-dependencies", {}).items()]
    listed += [*table.get("dependency-groups", {}).items(), ("dev", tool.get("uv", {}).get("dev-dependencies", []))]
    files = tool.get("setuptools", {}).get("dynamic", {}).get("dependencies", {}).get("file", [])
    for file in filter(None, map(document.sibling, [files] if isinstance(files, str) else files)):
        listed.append(("", list(filter(None, (line.partition("#")[0].strip() for line in text_of(file).split("\n"))))))
    for name, wanted in _poetry_dependencies(poetry, only_groups="dependencies" in project):
        optional = [extra for extra, names in poetry.get("extras", {}).items() if name in names]
        listed += [(extra, [_from_poetry(name, wanted)]) for extra in (optional if wanted.get("optional") else [""])]
    groups: dict[str, list[Requirement | str]] = {}
    for group, lines in listed:
        for line in lines:
            try:
                item = Requirement(line) if isinstance(line, str) else normalised(line["include-group"])
            except InvalidRequirement as error:
                raise InputError(f"{document.label}: {line} is no requirement. {str(error).splitlines()[0]}.") from None
            groups.setdefault(normalised(group), []).append(item)
    return {"": []} | groups


def _flattened(
    group: str, groups: dict[str, list[Requirement | str]], own: str, seen: set[str]
) -> Iterator[Requirement]:
    """A project may require its own extras."""
    for item in groups.get(group, ()) if group not in seen else ():
        if isinstance(item, str) or normalised(item.name) == own:
            for other in [item] if isinstance(item, str) else sorted(item.extras):
                yield from _flattened(normalised(other), groups, own, seen | {group})
        else:
            yield Requirement(str(item))


def _sources(tool: dict[str, Any]) -> dict[str, dict[str, Any]]:
    stated = [*tool.get("uv", {}).get("sources", {}).items(), *_poetry_dependencies(tool.get("poetry", {}))]
    return {normalised(name): source[0] if isinstance(source, list) else source for name, source in stated}


def _direct(
    name: str, wanted: Requirement, source: dict[str, Any], tool: dict[str, Any], document: Document
) -> PythonPackage | None:
    """A package that is not to be looked for in a registry, where its name may be someone else's."""
    assert document.path
    folder = document.path.parent
    if "git" in source:
        revision = source.get("rev") or source.get("tag") or source.get("branch")
        return PythonPackage("", vcs_url("git", source["git"], revision, source.get("subdirectory")))
    if "path" in source:
        return package_at(str(folder / source["path"]), "", document)
    if source.get("workspace"):
        globs = tool.get("uv", {}).get("workspace", {}).get("members", ())
        members = [*(member for glob in globs for member in folder.glob(glob)), *folder.parent.glob("*/")]
        for member in (*members, *folder.parents):
            if member.is_relative_to(document.project) and name_in(member) == name:
                return package_at(str(member), "", document)
        raise InputError(f"{document.label}: its workspace has no member named {name}.")
    url = source.get("url") or wanted.url
    return PythonPackage("", url) if url else None


def _indexes(tool: dict[str, Any], sources: dict[str, dict[str, Any]]) -> Iterator[str]:
    named = {source.get("index") for source in sources.values()} - {None}
    indexes = [index for index in tool.get("uv", {}).get("index", ()) if index.get("name") in named]
    return filter(None, (index_of(index.get("url")) for index in (*indexes, *tool.get("poetry", {}).get("source", ()))))


def _poetry_dependencies(poetry: dict[str, Any], only_groups: bool = False) -> Iterator[tuple[str, dict[str, Any]]]:
    tables: list[Any] = [{} if only_groups else poetry.get("dependencies", {}), poetry.get("dev-dependencies", {})]
    tables += [group.get("dependencies", {}) for group in poetry.get("group", {}).values() if not group.get("optional")]
    for name, wanted in (item for table in tables for item in table.items() if item[0] != "python"):
        for one in wanted if isinstance(wanted, list) else [wanted]:
            yield name, {"version": one} if isinstance(one, str) else one


def _from_poetry(name: str, wanted: dict[str, Any]) -> str:
    platform = f"sys_platform == {wanted['platform']!r}" if "platform" in wanted else ""
    marker = both(wanted.get("markers", ""), python_marker(wanted.get("python", "*")), platform)
    newest = wanted.get("version", "*").rpartition("|")[2]
    specifier = ",".join(operator + version for operator, version in _clauses(newest))
    return f"{name}[{','.join(wanted.get('extras', ()))}]{specifier}" + f"; {marker}" * bool(marker)


def python_marker(constraint: str) -> str:
    """From a range of Python versions as Poetry writes it."""
    return either(
        both(*(f"python{'_full' * (text.count('.') > 1)}_version {sign} {text!r}" for sign, text in _clauses(way)))
        for way in re.split(r"\|+", constraint)
    )


def _clauses(constraint: str) -> Iterator[tuple[str, str]]:
    """`^1.2` is `>=1.2,<2`, `^0.3` is `>=0.3,<0.4`, and `~1.2.3` is `>=1.2.3,<1.3`."""
    for sign, version in _POETRY_CLAUSE.findall(constraint):
        if sign in ("^", "~"):
            numbers = [int(number) for number in re.findall(r"\d+", re.split(r"[^\d.]", version)[0])]
            first = next((i for i, number in enumerate(numbers) if number), len(numbers) - 1)
            at = first if sign == "^" else min(1, len(numbers) - 1)
            yield ">=", version
            yield "<", ".".join(map(str, [*numbers[:at], numbers[at] + 1]))
        else:
            yield sign if sign not in ("", "=") else "==", version
