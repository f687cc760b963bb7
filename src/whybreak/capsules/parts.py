"""A capsule's fields as the parts that factors compare."""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from msgspec import structs

from whybreak.capsules.machine import NOT_INSTALLED, PACKAGE_MANAGERS
from whybreak.capsules.spelling import unspell
from whybreak.errors import InputError
from whybreak.installed import command_run_by
from whybreak.model.capsule import Capsule, Hashed
from whybreak.model.fact import Facts
from whybreak.model.file import Edits
from whybreak.model.npm import NpmPackage, NpmPackages
from whybreak.model.pypi import PythonPackage, PythonPackages
from whybreak.model.report import NotVaried
from whybreak.model.runtime import Runtimes
from whybreak.model.setup import Part, Recording, Unknown, Variables
from whybreak.model.signature import FailedTest
from whybreak.sources.npm.manifest import manifest_in, table

UNKNOWN_SOURCE = "unknown"
_ELSEWHERE = re.compile(
    r"(?:/|\w:/|\0home\0/|(?:.*/)?\.\./).*"
    r"|(?:.*/)?(?:\.?(?:v|virtual)?env(?:[\d._-][^/]*)?|\.[tn]ox/[^/]+)/(?:bin|Scripts)/[^/]+",
    re.DOTALL,
)
"""A program outside the project, or in a virtual environment. Its path means nothing here."""


def parts_of(capsule: Capsule, label: str, reasons: Mapping[str, str], *, with_hashes: bool) -> Iterator[Part]:
    """`reasons` says, for each variable without a value, why it is not varied."""
    values: dict[str, str | Unknown] = {"TZ": zone} if (zone := capsule.machine.time_zone) else {}
    for name, value in capsule.variables.items():
        digest = value.hash if isinstance(value, Hashed) and with_hashes else None
        values[name] = unspell(value) if isinstance(value, str) else Unknown(reasons[name], digest)
    locale, missing, _ = (capsule.machine.locale or "").partition(NOT_INSTALLED)
    on_windows = capsule.machine.os.startswith("Windows")
    yield Variables(label, values, complete=True, ignore_case=on_windows, missing_locale=locale if missing else None)
    if capsule.runtimes:
        yield Runtimes(label, {str(name): version for name, version in capsule.runtimes.items()})
    if (python := capsule.python_packages) is not None:
        yield PythonPackages(
            label,
            {
                n: PythonPackage(p.version, None if p.from_registry else UNKNOWN_SOURCE, p.local)
                for n, p in python.items()
            },
            capsule.python_environment,
        )
    if npm := capsule.npm_packages:
        packages = {
            path: NpmPackage(
                p.name,
                p.version,
                link=p.local and posixpath.relpath(f"/{p.local}", f"/{npm.folder}"),
                origin=None if p.from_registry else UNKNOWN_SOURCE,
            )
            for path, p in npm.packages.items()
        }
        yield NpmPackages(label, npm.folder, packages)
    yield Edits(label, capsule.repository.edits if capsule.repository else {})
    yield _facts(capsule, label)


def _facts(capsule: Capsule, label: str) -> Facts:
    machine, repository = capsule.machine, capsule.repository
    system = {"OS": machine.os, "architecture": machine.architecture, "libc": machine.libc or "unknown"}
    values = {(name, "trials all run on one system"): value for name, value in system.items()}
    for name, version in machine.tools.items():
        values[name, f"{'package managers' if name in PACKAGE_MANAGERS else 'build tools'} are not rebuilt"] = version
    if repository:
        values["commit", "that is a job for git bisect"] = repository.commit[:12]
    untracked = repository.untracked if repository else ()
    gaps = [NotVaried(name, "untracked, so a capsule holds only the name") for name in untracked]
    if machine.locale and machine.locale.endswith(NOT_INSTALLED):
        gaps.append(NotVaried("installed locales", f"{machine.locale} there"))
    # A variable that was left out is listed among the variables.
    left_out = (entry for entry in capsule.left_out if entry.name not in capsule.variables)
    gaps += [NotVaried(entry.name, entry.reason) for entry in left_out]
    return Facts(label, values, tuple(gaps))


def recording_of(capsule: Capsule, project: Path, commit: str | None) -> Recording:
    def here(text: str) -> str:
        return unspell(text, project=str(project), home=str(Path.home()))

    run = capsule.run
    signature = structs.replace(
        run.signature,
        tests=tuple(FailedTest(here(test.name), here(test.error)) for test in run.signature.tests),
        **{tier: tuple(map(here, getattr(run.signature, tier))) for tier in ("raised", "errors", "lines")},
    )
    scripts = table(manifest_in(project / run.folder), "scripts")
    command = None if run.command_redacted else portable_command([unspell(word) for word in run.command], scripts)
    return Recording(signature, "\n".join(run.output), command, run.folder, commit)


def _with_npm(command: list[str], scripts: Collection[str]) -> list[str]:
    """A trial has no Yarn or pnpm. npm runs a script of package.json as they do."""
    script = command[2:] if command[1:2] == ["run"] else command[1:]
    if command[0] not in ("yarn", "pnpm") or not script or script[0] not in scripts:
        return command
    return ["npm", "run", "--silent", script[0], "--", *script[1 + (script[1:2] == ["--"]) :]]


def portable_command(command: Sequence[str], scripts: Collection[str] = ()) -> tuple[str, ...]:
    """The command, made to find its program among the runtimes and packages that a trial is given."""
    program, *arguments = command
    if _ELSEWHERE.fullmatch(path := program.replace("\\", "/")):
        program = posixpath.basename(path).removesuffix(".exe")
    program, *arguments = command_run_by([program, *arguments]) or _with_npm([program, *arguments], scripts)
    if not program or program.startswith("-"):
        raise InputError("The capsule's command does not start with a program. Ask for a fresh capture.")
    return "python" if re.fullmatch(r"python3\.\d+", program) else program, *arguments
