"""A capsule: one run and its setup, as a file to post in public.

A capsule is a stranger's data, so the type of each field says all that the field may hold.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from whybreak.model.signature import Signature

FORMAT = "whybreak-capsule"
VERSION = 1
MOST_BYTES = 16 * 2**20
AN_EDIT = "uncommitted edit"
"""How the reason for a left-out edit begins."""
USER = "user"
"""What a capsule calls its maker. The sandbox's user has this name too, so a failure that repeats it is the same."""


def _whole(pattern: str, longest: int) -> Meta:
    return Meta(pattern=rf"^(?:{pattern})$(?!\n)", max_length=longest)  # Python's $ lets a last newline through


_STEP = r"(?!-|\.\.?(?:/|$)|\.[Gg][Ii][Tt][. ]*(?:/|$))(?:(?!<<)[^\x00-\x1f\x7f/\\:])+"
_NPM_NAME = r"(?:@[A-Za-z0-9][A-Za-z0-9._~-]*/)?[A-Za-z0-9_][A-Za-z0-9._~-]*"

Text = Annotated[str, _whole(r"[^\x00]*", 100_000)]
"""Spelled with placeholders: see `capsules.spelling`."""
Label = Annotated[str, _whole(r"[^\x00]*", 4096)]
"""Only ever shown."""
FilePath = Annotated[str, _whole(rf"{_STEP}(?:/{_STEP})*", 1024)]
Folder = Annotated[str, _whole(rf"\.|{_STEP}(?:/{_STEP})*", 1024)]
Commit = Annotated[str, _whole(r"[0-9a-f]{40}|[0-9a-f]{64}", 64)]
Digest = Annotated[str, _whole(r"[0-9a-f]{32}", 32)]
VariableName = Annotated[str, _whole(r"[^\x00-\x1f\x7f=-][^\x00-\x1f\x7f=]*", 256)]
TimeZone = Annotated[str, _whole(r"[A-Za-z][A-Za-z0-9_+:-]*(?:/[A-Za-z0-9_+-]+)*", 64)]
RuntimeVersion = Annotated[str, _whole(r"(?:pypy|graalpy)?[0-9]+(?:\.[0-9]+){0,2}(?:-?[a-z]+\.?[0-9]*)?t?", 32)]
PythonName = Annotated[str, _whole(r"[a-z0-9]+(?:-[a-z0-9]+)*", 214)]
PythonVersion = Annotated[str, _whole(r"(?:[0-9]+!)?[0-9][A-Za-z0-9.+_-]*", 128)]
NpmName = Annotated[str, _whole(_NPM_NAME, 214)]
NpmVersion = Annotated[str, _whole(r"[0-9]+\.[0-9]+\.[0-9]+(?:-[A-Za-z0-9.-]+)?(?:\+[A-Za-z0-9.-]+)?", 128)]
NpmPath = Annotated[str, _whole(rf"(?:{_STEP}/)*node_modules/{_NPM_NAME}", 1024)]


class _Strict(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Run(_Strict, frozen=True):
    """The command, and how it ended."""

    command: Annotated[tuple[Text, ...], Meta(min_length=1, max_length=4000)]
    folder: Folder
    """Within the project."""
    status: Annotated[int, Meta(ge=0, lt=2**32)] | None
    """None if it was stopped."""
    seconds: Annotated[float, Meta(ge=0, le=1e9)]
    signature: Signature
    output: tuple[Text, ...]
    """The last lines."""
    command_redacted: bool = False


class Hunk(_Strict, frozen=True):
    """Lines of the commit's file, counted from 1, and those that replace them. Each has its line end."""

    line: Annotated[int, Meta(ge=1, lt=2**31)]
    removed: tuple[Text, ...] = ()
    added: tuple[Text, ...] = ()


class Edit(_Strict, frozen=True):
    """How a file differs from the commit's."""

    state: Literal["added", "changed", "deleted"]
    hunks: tuple[Hunk, ...] = ()
    executable: bool | None = None
    """Given where it is not as in the commit."""


class Repository(_Strict, frozen=True):
    """The commit, and how the working tree differs from it."""

    commit: Commit
    edits: dict[FilePath, Edit] = field(default_factory=dict)
    untracked: tuple[Label, ...] = ()


class Machine(_Strict, frozen=True):
    """What is shown and compared, but not rebuilt. The time zone is rebuilt through TZ."""

    os: Label
    architecture: Label
    libc: Label | None = None
    time_zone: TimeZone | None = None
    """The system's, if TZ is unset."""
    locale: Label | None = None
    tools: Annotated[dict[Label, Label], Meta(max_length=100)] = field(default_factory=dict)


class Hashed(_Strict, frozen=True):
    """A keyed hash in place of a value."""

    hash: Digest


class PythonEntry(_Strict, frozen=True):
    """An installed Python package."""

    version: PythonVersion
    local: Folder | None = None
    """Its folder within the project, if it is the project's own code."""
    from_registry: bool = True
    """False if it came from a URL or another folder. Those may be private, so a capsule does not name them."""


class NpmEntry(_Strict, frozen=True):
    """An installed npm package, or a link to a workspace. The last two fields are as for Python."""

    name: NpmName
    version: NpmVersion
    local: Folder | None = None
    from_registry: bool = True


class NpmTree(_Strict, frozen=True):
    """The packages below the folder of a package.json, by path."""

    folder: Folder
    packages: Annotated[dict[NpmPath, NpmEntry], Meta(max_length=50_000)]


class LeftOut(_Strict, frozen=True):
    """Something that the capsule lacks, and why."""

    name: Label
    reason: Label


class Capsule(_Strict, frozen=True, kw_only=True):
    """One run of a command, and the setup that it ran in."""

    format: Literal["whybreak-capsule"]
    version: Literal[1]
    made_by: Label
    run: Run
    repository: Repository | None = None
    machine: Machine
    runtimes: dict[Literal["python", "node"], RuntimeVersion] = field(default_factory=dict)
    variables: Annotated[dict[VariableName, Text | Hashed | None], Meta(max_length=2000)]
    """None where the value was not captured."""
    salt_id: Digest | None = None
    """Equal in capsules whose hashes can be compared."""
    python_packages: Annotated[dict[PythonName, PythonEntry], Meta(max_length=20_000)] | None = None
    python_environment: FilePath | None = None
    """The virtual environment's folder, if it lies within the project."""
    npm_packages: NpmTree | None = None
    left_out: tuple[LeftOut, ...] = ()
