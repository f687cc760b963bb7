"""Requirements files as pip reads them, and the output of `pip freeze` and `pip list`."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_version

from whybreak.errors import InputError
from whybreak.installed import normalised, path_of, place_of
from whybreak.model.pypi import Pin, PythonPackage, PythonRequirements, Registries
from whybreak.sources.document import Document
from whybreak.sources.pypi import pyproject
from whybreak.sources.pypi.reading import index_of, text_of, vcs_url, working_folder

MOST_DEPTH = 20
_OPTION = re.compile(r"(--[\w-]+|-\w)[\s=]*(.*)")
_SHORT = {"-r": "--requirement", "-c": "--constraint", "-e": "--editable", "-i": "--index-url", "-f": "--find-links"}
_WITHOUT_EFFECT = (
    "--no-binary --only-binary --prefer-binary --require-hashes --pre --use-feature --all-releases --only-final"
).split()
_AROUND = re.compile(
    r"(?:.*[$%>#❯] +)?(?:\S*[/\\])?(?:python\S* -m |uv )?pip[\d.]* +(?:freeze|list)\b.*|.*[@:~].*[$%>] *|[$%❯]"
    r"|(?:WARNING|DEPRECATION):.*|\[notice\].*|Using Python .*|```\w*|Package +Version\b.*|-+( +-+)+"
)
"""What a terminal, an installer or a bug report puts around a list."""
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_ROW = re.compile(r"([\w.-]+)\s+(\d\S*)(\s+\S.*)?")
_PLACE = re.compile(r"(?:([\w.-]+) *(\[[^]]*\])? *@ *)?((?:[a-z+]{3,}:|[./~]|\w:\\|[\w.-]+[/\\]|\S+\.whl).*)")


def read(document: Document) -> PythonRequirements:
    if not text_of(document).strip():
        raise InputError(f"{document.label} is empty. Did its export fail? For no packages, write a comment.")
    found = _Collected(document)
    found.add_file(document, constraints=False, above=())
    return PythonRequirements(
        document.label, tuple(found.pins), tuple(found.loose), tuple(found.constraints), False, {}, found.registries
    )


def expanded(text: str) -> str:
    return re.sub(r"\$\{([A-Z0-9_]+)\}", lambda found: os.environ.get(found[1], found[0]), text)


def _lines(document: Document) -> Iterator[tuple[int, str]]:
    """Without comments, and with continued lines joined."""
    start, begun, table = 0, "", False
    for number, line in enumerate([*text_of(document).split("\n"), ""], 1):
        line = re.sub(r"(^|\s)#.*", "", _COLOUR.sub("", line)).strip()
        start = start if begun else number
        if line.endswith("\\"):
            begun += line[:-1] + " "
            continue
        line, begun = expanded(begun + line).strip(), ""
        table |= line.startswith("Package ")
        if line and not (len(line) < 300 and _AROUND.fullmatch(line)):
            yield start, f"{row[1]}=={row[2]}" if table and (row := _ROW.fullmatch(line)) else line


class _Collected:
    def __init__(self, document: Document) -> None:
        self._document, self._folder = document, working_folder(document)
        folders = dict.fromkeys((document.project, self._folder))
        self._own = {name: folder for folder in folders if (name := pyproject.name_in(folder))}
        self._versions: dict[tuple[str, str], PythonPackage] = {}
        self._read: set[tuple[Path | None, bool]] = set()
        self.pins: list[Pin] = []
        self.loose: list[str] = []
        self.constraints: list[str] = []
        self.registries = Registries()

    def add_file(self, document: Document, *, constraints: bool, above: Sequence[Path | None]) -> None:
        self._read.add((document.path, constraints))
        for number, line in _lines(document):
            try:
                if option := _OPTION.fullmatch(line):
                    name, value = _SHORT.get(option[1], option[1]), option[2].strip("\"'")
                    self._add_option(name, value, document, constraints, (*above, document.path))
                elif constraints:
                    self.constraints.append(str(Requirement(re.split(r"\s--", line)[0])))
                else:
                    self._add_requirement(line)
            except InvalidRequirement:
                raise InputError(
                    f"{document.label}, line {number}: expected a requirement such as name==1.0, "
                    f"and found {line[:60]!r}."
                ) from None
            except ValueError as error:
                raise InputError(f"{document.label}, line {number}: {error}.") from None

    def _add_option(
        self, name: str, value: str, document: Document, constraints: bool, above: Sequence[Path | None]
    ) -> None:
        known = self.registries
        if name in ("--requirement", "--constraint"):
            included, constraints = document.sibling(value), constraints or name == "--constraint"
            if included is None:
                raise ValueError(
                    "a file cannot be included by its URL" if "://" in value else f"{value} does not exist"
                )
            if included.path in above or len(above) > MOST_DEPTH:
                raise ValueError(f"{value} includes itself, or files are nested more than {MOST_DEPTH} deep")
            if (included.path, constraints) not in self._read:
                self.add_file(included, constraints=constraints, above=above)
        elif name == "--editable":
            self._add_requirement(value if _PLACE.fullmatch(value) else f"./{value}", editable=True)
        elif name == "--index-url":
            self.registries = replace(known, index=index_of(value))
        elif name == "--extra-index-url":
            self.registries = replace(known, extra_indexes=(*known.extra_indexes, value))
        elif name == "--find-links":
            beside = document.path.parent / value if document.path else Path(value)
            self.registries = replace(known, find_links=(*known.find_links, str(beside) if beside.exists() else value))
        elif name == "--trusted-host":
            self.registries = replace(known, trusted_hosts=(*known.trusted_hosts, value))
        elif name == "--no-index":
            self.registries = replace(known, no_index=True)
        elif name not in _WITHOUT_EFFECT:
            raise ValueError(f"{name} is not an option of a requirements file")

    def _add_requirement(self, line: str, *, editable: bool = False) -> None:
        hashes = tuple(re.findall(r"\s--hash[= ]\s*(\w+:[0-9a-fA-F]+)", line))
        line = re.split(r"\s--", line)[0].strip()
        if place := _PLACE.fullmatch(line):
            self._add_place(place[1], place[2] or "", place[3], hashes, editable)
            return
        wanted = Requirement(line)
        name, clauses = normalised(wanted.name), list(wanted.specifier)
        exact = [one.version for one in clauses if one.operator in ("==", "===") and "*" not in one.version]
        if name in self._own:  # a registry's package of that name may be a stranger's
            package = PythonPackage(exact[0] if exact else "", *place_of(self._own[name], self._document.project))
        elif exact:
            package = PythonPackage(exact[0], hashes=hashes)
        else:
            self.loose.append(str(wanted))
            return
        self._pin(Pin(name, package, str(wanted.marker or ""), tuple(sorted(wanted.extras))))

    def _add_place(self, name: str | None, extras: str, place: str, hashes: tuple[str, ...], editable: bool) -> None:
        """A URL or a path, which need not say whose it is."""
        place, *rest = re.split(r"\s+;|;\s+", place, maxsplit=1)
        marker = str(Requirement(f"any; {rest[0]}").marker) if rest else ""
        if bracket := re.search(r"\[[\w, .-]*\]$", place):
            place, extras = place[: bracket.start()], bracket[0]
        place, _, fragment = place.partition("#")
        stated = {key: values[0] for key, values in parse_qs(fragment).items()}
        inner, asked = stated.get("subdirectory", ""), tuple(re.findall(r"[\w.-]+", extras))
        file = re.fullmatch(r"([\w.-]+?)-\d.*\.(whl|tar\.gz|zip)", unquote(place.rpartition("/")[2]))
        name = normalised(name or stated.get("egg") or (file[1] if file else ""))
        folder = None
        if editable and name in self._own:  # `pip freeze` names the project by its git remote
            folder = self._own[name]
        elif place.startswith("file:") or not re.match(r"[a-z+]{3,}:", place):
            folder = self._folder / (path_of(place) if place.startswith("file:") else os.path.expanduser(place)) / inner
            name = name or pyproject.name_in(folder) or normalised(folder.resolve().name)
            folder = folder if folder.exists() else self._own.get(name, folder)  # frozen on another machine
        elif not name:
            raise ValueError("this URL does not say which package it is. Write it as `name @ URL`")
        if folder:
            package = PythonPackage("", *place_of(folder, self._document.project))
            self._add_needs_of(folder, asked)
        elif "+" in urlsplit(place).scheme:
            package = PythonPackage("", vcs_url(place.partition("+")[0], place, None, inner))
        else:
            hashes += tuple(f"{kind}:{stated[kind]}" for kind in ("sha256", "sha512") if kind in stated)
            package = PythonPackage("", place + f"#subdirectory={inner}" * bool(inner), hashes=hashes)
        self._pin(Pin(name, package, marker, asked))

    def _add_needs_of(self, folder: Path, extras: Sequence[str]) -> None:
        """As that side's revision states them."""
        document = self._document
        beside = document.path and document.sibling(os.path.relpath(folder / "pyproject.toml", document.path.parent))
        if beside:
            stated = pyproject.read(beside, extras)
            self.loose += stated.loose
            self.pins += stated.pins[1:]

    def _pin(self, pin: Pin) -> None:
        first = self._versions.setdefault((pin.name, pin.marker), pin.package)
        versions = [package.version for package in (first, pin.package) if package.version]
        if len(set(map(canonicalize_version, versions))) > 1:
            raise ValueError(f"{pin.name} is pinned to both {versions[0]} and {versions[1]}")
        self.pins.append(pin)
