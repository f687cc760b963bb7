"""Weigh each difference by what the baselines showed. Hints only choose the order of trials.

Each kind of evidence multiplies a difference's weight by a rough likelihood ratio.
"""

import re
from collections.abc import Iterator, Sequence
from math import prod

from whybreak.model.difference import Difference
from whybreak.runners.runner import Job, Runner, Venue
from whybreak.trial.hints import knowledge, probe, source
from whybreak.trial.hints.source import WORD
from whybreak.trial.judge import Observation

IN_ERROR = 150.0
IN_OUTPUT = 12.0
VALUE_IN_OUTPUT = 5.0
INNERMOST = 6.0
IN_TRACEBACK = 6.0
IN_SOURCE = 15.0
READ = 6.0
OBEYED = 8.0
OBEYED_BY_ANOTHER = 0.1
LABEL = 0.15
UNUSED = 0.15
ECHO = 8
"""Output that names more differences than this, and most of them, is an echo of the setup."""
_PACKAGE_FILE = re.compile(
    r"(?:-packages|node_modules)[/\\]((?:@[\w.-]+/)?[\w.-]+?)(?:\.py)?(?=[/\\:\"'\s]|$)(?![/\\]node_modules)"
)
_OF_A_RUNTIME = {"python": ("PYTHON", "PYTEST", "DJANGO", "FLASK"), "node": ("NODE_", "BABEL_")}


def _plain(name: str) -> str:
    """`dry_run`, `dryRun` and `dry-run` are one word."""
    return re.sub(r"[^a-z0-9]", "", name.lower())


def _words(text: str) -> set[str]:
    return {_plain(word) for word in {*re.findall(r"[\w-]+", text), *re.findall(r"[^\W_]+|\w+", text)}}


class Hints:
    def __init__(self, venue: Venue, runner: Runner, command: Sequence[str]) -> None:
        self._runner = runner
        self._probes = bool(command) and runner.site.is_host
        folder = venue.source / venue.folder
        named = [str(folder / word) for word in command if len(word) < 300 and _is_script(word)]
        self._source = source.words_in([*named, *source.project_files(folder, venue.source)])
        self._source |= {word for argument in command for word in WORD.findall(argument)}
        self._source_plain = set(map(_plain, self._source))
        self._error = self._novel = ""
        self._error_words: set[str] = set()
        self._novel_words: set[str] = set()
        self._frames: list[str] = []
        self._loaded: set[str] = set()
        self._probed = probe.Probed()

    def observing(self, job: Job) -> Job:
        return probe.observing(job, self._runner.inherited) if self._probes else job

    def learn(self, good: Observation, bad: Observation) -> None:
        failure = bad.signature
        usual = set(good.text.splitlines())
        self._novel = "\n".join(line for line in bad.text.splitlines() if line not in usual)[-200_000:]
        stated = (
            [test.error for test in failure.tests if test.error]
            or failure.raised
            or failure.errors
            or failure.lines[-1:]
        )
        self._error = "\n".join(line for line in stated if line not in good.signature.lines)
        self._error_words, self._novel_words = _words(self._error), _words(self._novel)
        self._frames = [_plain(name) for name in _PACKAGE_FILE.findall(self._novel)]
        if "Traceback (most recent call last)" in self._novel or "\nE  " in self._novel:
            self._frames.reverse()
        self._probed = probe.read_log(good.probed + bad.probed)
        self._loaded = {_plain(name) for path in self._probed.files for name in _PACKAGE_FILE.findall(path)}

    def weights(self, differences: Sequence[Difference]) -> list[float]:
        return [
            d.prior * prod(ratio for ratio, _ in found)
            for d, found in zip(differences, self._weigh(differences), strict=True)
        ]

    def reasons(self, differences: Sequence[Difference], most: int = 5) -> Iterator[str]:
        """Why the first few suspects go first."""
        rows = zip(self.weights(differences), differences, self._weigh(differences), strict=True)
        for _, difference, found in sorted(rows, key=lambda row: -row[0])[:most]:
            if why := [reason for ratio, reason in found if ratio > 1] + ["it is a large step"] * (
                difference.prior > 1
            ):
                yield f"Hint: {difference.change.name} goes early because {', '.join(why)}."

    def _weigh(self, differences: Sequence[Difference]) -> list[list[tuple[float, str]]]:
        evidence = {
            "env": self._of_variable,
            "config": self._of_setting,
            "pypi": self._of_package,
            "npm": self._of_package,
        }
        found = [list(evidence.get(d.change.kind, self._of_other)(d)) for d in differences]
        named = sum(any(ratio == IN_OUTPUT for ratio, _ in one) for one in found)
        if named > max(ECHO, len(differences) / 3):
            found = [[item for item in one if "output" not in item[1]] for one in found]
        return found

    def _mentions(self, names: Sequence[str], weaker: Sequence[str] = ()) -> Iterator[tuple[float, str]]:
        """`weaker` are parts of a name, which may stand in a text by chance."""
        whole, parts = ({word for word in map(_plain, some) if len(word) > 1} for some in (names, weaker))
        if whole & self._error_words:
            yield IN_ERROR, "the error names it"
        elif whole & self._novel_words:
            yield IN_OUTPUT, "the failure's output names it"
        elif parts & self._novel_words:
            yield IN_OUTPUT * (2 if parts & self._error_words else 1), "the failure's output names part of it"

    def _value_mentions(self, difference: Difference) -> Iterator[tuple[float, str]]:
        value = (difference.change.bad or "").strip("\"'")
        telling = len(value) >= 4 and value.lower() not in ("true", "false", "none", "null", "test", "error")
        if telling and value in self._novel and re.search(rf"(?<![\w/.-]){re.escape(value)}(?![\w/-])", self._novel):
            yield VALUE_IN_OUTPUT * (4 if value in self._error else 1), "its value is in the failure's output"

    def _of_variable(self, difference: Difference) -> Iterator[tuple[float, str]]:
        name = difference.change.name
        if name in self._source:
            yield IN_SOURCE, "the project's source names it"
        if name in self._probed.variables:
            yield READ, "the command read it"
        if knowledge.is_obeyed(name):
            owner = next((runtime for runtime, starts in _OF_A_RUNTIME.items() if name.startswith(starts)), None)
            absent = owner and self._probed.runtimes and owner not in self._probed.runtimes
            yield (OBEYED_BY_ANOTHER, "") if absent else (OBEYED, "runtimes and libraries obey it")
        elif knowledge.is_label(name):
            yield LABEL, ""
        if self._novel:
            # Settings libraries drop a prefix: MAILER_DRY_RUN is reported as dry_run.
            steps = name.split("_")
            tails = ["_".join(steps[start:]) for start in range(1, len(steps) - 1)]
            if len(steps) > 1 or re.search(rf"\b{re.escape(name)}\b", self._novel):
                yield from self._mentions([name], tails)
            yield from self._value_mentions(difference)

    def _of_setting(self, difference: Difference) -> Iterator[tuple[float, str]]:
        steps = [step for step in difference.change.name.split("/") if step and not step.isdigit()] or [""]
        yield from self._mentions(
            [steps[-1], *difference.terms], [steps[-1].removesuffix("s"), steps[-1].rpartition(".")[2]]
        )
        yield from self._value_mentions(difference)
        if _plain(steps[-1]) in self._source_plain:
            yield READ / 2, "the project's source names it"

    def _of_package(self, difference: Difference) -> Iterator[tuple[float, str]]:
        names = {_plain(name) for name in (difference.change.name, *difference.terms)}
        if names & self._error_words:
            yield IN_ERROR / 4, "the error names it"
        if names.intersection(self._frames):
            yield IN_TRACEBACK * (INNERMOST if self._frames[0] in names else 1), "it is in the traceback"
        elif self._loaded and not names & (self._loaded | self._error_words):
            yield UNUSED, ""
        if names & self._source_plain:
            yield READ / 2, "the project's source names it"

    def _of_other(self, difference: Difference) -> Iterator[tuple[float, str]]:
        name = difference.change.name
        if difference.change.kind == "runtime":
            yield OBEYED * (IN_TRACEBACK if self._frames else 1), "everything runs on it"
        elif name.rpartition("/")[2] in self._novel:
            yield IN_OUTPUT, "the failure's output names it"
        elif any(path.endswith(name) for path in self._probed.files):
            yield READ, "the command loaded it"


def _is_script(word: str) -> bool:
    return word.endswith((".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".rb", ".pl")) and "\0" not in word
