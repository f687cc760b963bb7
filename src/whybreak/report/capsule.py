"""Capsules and replays as text for a terminal. Colour is always written; whoever prints it may strip it."""

import shlex
from collections.abc import Iterable, Iterator

from click import style

from whybreak.model.capsule import Capsule, Edit, Hashed, NpmEntry, PythonEntry
from whybreak.model.replay import Replay
from whybreak.model.report import NotVaried
from whybreak.report import words
from whybreak.report.terminal import failure_lines, footer


def render_capsule(capsule: Capsule) -> str:
    """All of it: a reporter reads this to decide whether to post the file."""
    run, machine, repository = capsule.run, capsule.machine, capsule.repository
    signature, npm = run.signature, capsule.npm_packages
    python = capsule.python_packages or {}
    zone = machine.time_zone and f"{machine.time_zone} (the system's; TZ is unset)"
    sections = {
        f"A capsule of version {capsule.version}, made by {capsule.made_by}": _rows(
            ("Command", shlex.join(run.command)),
            ("Folder", run.folder),
            ("Ended", f"{_ending(capsule)} after {words.duration(run.seconds)}"),
            ("Commit", repository.commit if repository else "none: not in a git repository"),
        ),
        "Signature": _rows(
            *(("test", f"{test.name} - {test.error}" if test.error else test.name) for test in signature.tests),
            *(("raised", line) for line in signature.raised),
            *(("error", line) for line in signature.errors),
            *(("line", line) for line in signature.lines),
        ),
        "Last lines of output": [f"| {line.expandtabs()}" for line in run.output],
        "Machine": _rows(
            ("OS", machine.os),
            ("Architecture", machine.architecture),
            ("libc", machine.libc),
            ("Time zone", zone),
            ("Locale", machine.locale),
        ),
        "Runtimes": _rows(*capsule.runtimes.items()),
        "Tools": _rows(*machine.tools.items()),
        "Variables": _rows(
            *((name, _value(value)) for name, value in capsule.variables.items()), ("(salt id)", capsule.salt_id)
        ),
        "Python packages" + f" in {capsule.python_environment}" * bool(capsule.python_environment): _rows(
            *((name, _release(entry)) for name, entry in python.items())
        ),
        f"npm packages in {npm and npm.folder}": _rows(
            *((path, f"{entry.name}@{_release(entry)}") for path, entry in (npm.packages if npm else {}).items())
        ),
        "Uncommitted edits": [
            line for item in (repository.edits if repository else {}).items() for line in _edit(*item)
        ],
        "Untracked files (names only)": list(repository.untracked if repository else ()),
        "Left out": _rows(*((entry.name, entry.reason) for entry in capsule.left_out)),
    }
    return "\n\n".join(
        "\n".join([style(words.printable(title), bold=True), *(f"  {words.printable(line)}" for line in lines)])
        for title, lines in sections.items()
        if lines
    )


def render_captured(capsule: Capsule, path: str) -> str:
    """What a capture wrote, what it left out, and what that costs."""
    repository, npm = capsule.repository, capsule.npm_packages
    values = sum(isinstance(value, str) for value in capsule.variables.values())
    held = [
        *(f"{name} {version}" for name, version in capsule.runtimes.items()),
        *([words.count(len(capsule.python_packages), "Python package")] if capsule.python_packages else []),
        *([words.count(len(npm.packages), "npm package")] if npm else []),
        *([f"edits to {words.count(len(repository.edits), 'file')}"] if repository and repository.edits else []),
        f"the values of {words.count(values, 'variable')}",
    ]
    hashes = "only compared by their hashes" if capsule.salt_id else "neither compared (--salt) nor varied"
    lacking = [
        f"the values of {words.count(len(capsule.variables) - values, 'other variable')}, which are {hashes}; "
        "--include-env NAME records one"
    ]
    if repository is None:
        lacking.append("the code, since this is no git repository; a replay runs on the maintainer's own")
    elif repository.untracked:
        lacking.append(
            f"what is in {words.count(len(repository.untracked), 'untracked file')}; `git add` brings one in"
        )
    entries = [NotVaried(entry.name, entry.reason) for entry in capsule.left_out]
    lacking += [f"{words.listed(names, 8)} ({why})" for names, why in words.by_reason(entries)]
    rows = [
        ("Holds", ", ".join(held)),
        *(("Left out", text) for text in lacking),
        ("Cost", "a replay lacks what is left out, so a failure that rests on it will not be reproduced"),
    ]
    return "\n".join(
        [
            style(words.printable(f"Wrote {path}. The command {_ending(capsule)}."), bold=True),
            *footer([(label, words.printable(text)) for label, text in rows], (), ()),
            words.printable(f"Read it before you post it: whybreak inspect {shlex.quote(path)}"),
        ]
    )


def render_replay(replay: Replay) -> str:
    blocks = [[style(words.printable(replay.message), bold=True)], list(failure_lines(replay.failure, 5))]
    blocks.append([f"  {row}" for row in _rows(*((c.label, words.result_of(c, "signature")) for c in replay.checks))])
    for excerpt in replay.excerpts:
        lines = words.printable_lines(excerpt.output) if excerpt.output else []
        blocks.append([words.excerpt_title(excerpt), *(f"  | {line}" for line in lines)])
    cost = f"{words.count(replay.runs, 'run')} in {words.duration(replay.seconds)}, in {words.printable(replay.where)}"
    blocks.append([*footer([], replay.not_varied, replay.notes), *[style(cost, dim=True)] * bool(replay.runs)])
    return "\n\n".join("\n".join(block) for block in blocks if block)


def _ending(capsule: Capsule) -> str:
    return "was stopped" if capsule.run.status is None else f"exited {capsule.run.status}"


def _rows(*rows: tuple[str, str | None]) -> list[str]:
    given: Iterable[tuple[str, str]] = [(name, text) for name, text in rows if text is not None]
    width = min(max((len(name) for name, _ in given), default=0), 48)
    return [f"{name:{width}}   {text}" for name, text in given]


def _value(value: str | Hashed | None) -> str:
    if isinstance(value, Hashed):
        return f"(hashed: {value.hash})"
    return "(not captured)" if value is None else value or '""'


def _release(entry: PythonEntry | NpmEntry) -> str:
    source = f" (the project's own, in {entry.local})" if entry.local else ""
    return entry.version + source + " (not from a registry)" * (not entry.from_registry)


def _edit(path: str, edit: Edit) -> Iterator[str]:
    yield f"{path}: {edit.state}" + {None: "", True: ", executable", False: ", not executable"}[edit.executable]
    for hunk in edit.hunks:
        yield f"  at line {hunk.line}"
        for mark, lines in (("-", hunk.removed), ("+", hunk.added)):
            yield from (f"  {mark} " + line.removesuffix("\n").expandtabs() for line in lines)
