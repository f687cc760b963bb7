"""Weigh each difference by what the baselines showed. Hints only choose the order of trials.

Each kind of evidence multiplies a difference's weight by a rough likelihood ratio.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from math import prod
from typing import TypeAlias

from whybreak.model.difference import Difference
from whybreak.report.secret_names import words_in
from whybreak.runners.runner import Job, Runner, Venue
from whybreak.trial.hints import knowledge, probe, source
from whybreak.trial.hints.clues import Clues, packages_in, plain, stems
from whybreak.trial.judge import Observation

IN_ERROR = 150.0
IN_OUTPUT = 6.0
VALUE_IN_ERROR = 40.0
VALUE_IN_OUTPUT = 4.0
ON_TOPIC = 12.0
WORDS_IN_ERROR = 50.0
"""For all the words of a name. Fewer count by their share."""
ON_THE_WAY = 8.0
INNERMOST = 4.0
IN_TRACEBACK = 8.0
IN_SOURCE = 15.0
READ = 12.0
SWITCH = 24.0
USUAL = 3.0
SLIGHT = 2.0
UNUSED = 0.12
ECHO = 8
"""Output that names more differences than this, and a third of all, is an echo of the setup."""
_VALUE_PIECE = re.compile(r"[^\s,;:'\"\[\]{}]{4,200}")
_COMMON_VALUES = frozenset({"true", "false", "none", "null", "test", "error", "http", "https", "default"})

Evidence: TypeAlias = Iterator[tuple[float, str]]
"""Ratios, each with its reason if that is worth telling."""


class Hints:
    def __init__(self, venue: Venue, runner: Runner, command: Sequence[str]) -> None:
        self._runner = runner
        self.observes = bool(command) and runner.site.is_host
        self._command = {plain(word) for argument in command for word in source.WORD.findall(argument)}
        self._source = source.words_of(command, venue.source / venue.folder, venue.source)
        self._source_plain = set(map(plain, self._source))
        self._compiled = source.names_in_program(command[0], runner.inherited) if self.observes else set()
        self._project = venue.source / venue.folder
        self._clues = Clues(self._project)

    @cached_property
    def _source_stems(self) -> set[str]:
        return stems(" ".join(self._source))

    def observing(self, job: Job) -> Job:
        return probe.observing(job, self._runner.inherited) if self.observes else job

    def learn(self, good: Observation, bad: Observation) -> None:
        self._clues = Clues(self._project, good, bad)

    def may_read(self, variable: str) -> bool:
        known = (self._clues.probed.readers, self._source, self._compiled)
        return knowledge.is_switch(variable) or any(variable in names for names in known)

    def weights(self, differences: Sequence[Difference]) -> list[float]:
        return [prod(ratio for ratio, _ in found) for found in self._weigh(differences)]

    def reasons(self, differences: Sequence[Difference], most: int = 5) -> Iterator[str]:
        """Why the first few suspects go first."""
        rows = zip(differences, self._weigh(differences), strict=True)
        for difference, found in sorted(rows, key=lambda row: -prod(ratio for ratio, _ in row[1]))[:most]:
            if why := [reason for ratio, reason in found if ratio > 1 and reason]:
                yield f"Hint: {difference.change.name} goes early because {', '.join(why)}."

    def _weigh(self, differences: Sequence[Difference]) -> list[list[tuple[float, str]]]:
        kinds = {"env": self._variable, "config": self._setting, "pypi": self._package, "npm": self._package}
        found = [[*kinds.get(d.change.kind, self._other)(d), (d.prior, "it is a large step")] for d in differences]
        named = sum(any("output" in reason for _, reason in one) for one in found)
        if named > max(ECHO, len(differences) / 3):
            found = [[item for item in one if "output" not in item[1]] for one in found]
        return found

    def _mentions(self, names: Sequence[str], weaker: Sequence[str] = ()) -> Evidence:
        """`weaker` are parts of a name, which may stand in a text by chance."""
        whole, parts = ({word for word in map(plain, some) if len(word) > 1} for some in (names, weaker))
        if whole & self._clues.error_words:
            yield IN_ERROR, "the error names it"
        elif parts & self._clues.error_words:
            yield IN_ERROR / 3, "the error names part of it"
        else:
            if (whole | parts) & self._clues.novel_words:
                yield IN_OUTPUT, "the failure's output names it"
            if shared := stems(names[0]) & self._clues.error_stems:
                share = len(shared) / len(words_in(names[0]))
                yield WORDS_IN_ERROR ** min(share + 0.2 * (len(shared) - 1), 1), "the error has words of its name"

    def _value_and_topic(self, difference: Difference) -> Evidence:
        change, clues = difference.change, self._clues
        pieces = [piece for piece in _values_of(difference) if piece in clues.novel]
        pieces = [piece for piece in pieces if not (piece.isalpha() and piece.islower()) or piece in clues.error]
        pattern = pieces and rf"(?<![\w/.-])(?:{'|'.join(map(re.escape, pieces))})(?![\w/-])"
        if pattern and re.search(pattern, clues.error):
            yield VALUE_IN_ERROR, "the error holds its value"
        elif pattern and re.search(pattern, clues.novel):
            yield VALUE_IN_OUTPUT, "the failure's output holds its value"
        if topic := next((topic for topic, names in clues.topics if names.search(change.name)), None):
            yield ON_TOPIC, f"the error is about {topic}"

    def _variable(self, difference: Difference) -> Evidence:
        name, probed = difference.change.name, self._clues.probed
        if (difference.change.bad or difference.change.good or "").lower() in ("0", "1", "true", "false"):
            yield SLIGHT, ""
        if difference.change.bad is None:  # most are the trappings of another machine
            yield 0.6, ""
        if name in self._source:
            yield IN_SOURCE, "the project's source names it"
        elif probed.in_bulk and "_" in name and {prefix := name.split("_")[0], f"{prefix}_"} & self._source:
            yield IN_SOURCE, "the project's source names its prefix"
        if plain(name) in self._clues.used:
            yield ON_THE_WAY, "the failing line uses it"
        if name in probed.readers:
            readers = set(packages_in("\n".join(probed.readers[name])))
            if not readers.isdisjoint((*self._clues.frames, *self._clues.used)):
                yield ON_THE_WAY, "a package on the way to the error read it"
            if readers or not (knowledge.is_ambient(name) or knowledge.is_switch(name)):  # else the runtime itself did
                in_every_run = knowledge.is_personal(name) or (readers and all(map(knowledge.is_test_tool, readers)))
                yield (SLIGHT if in_every_run else READ), "the command read it"
        elif name in self._compiled and not probed.runtimes:
            yield READ, "the program has its name compiled in"
        if knowledge.is_switch(name):
            owner = knowledge.owner_of(name)
            if owner and probed.runtimes and owner not in probed.runtimes:
                yield (1.0 if owner == "another" else UNUSED), ""  # only Python and Node are seen to start
            else:
                yield (USUAL * 2 if knowledge.is_habit(name, difference.change.bad) else SWITCH), "runtimes obey it"
        elif knowledge.is_ambient(name):
            yield USUAL, "the C library obeys it"
        else:
            if knowledge.is_convention(name):
                yield USUAL, "many libraries obey it"
            elif knowledge.is_label(name):
                yield UNUSED, ""
            if probed.runtimes and name not in probed.readers:
                yield UNUSED * (3 if probed.in_bulk else 1), ""
        if self._clues.novel:
            # Settings libraries drop a prefix: SHOP_PAGE_SIZE is reported as page_size.
            steps = name.split("_")
            if len(steps) > 1 or (
                name in self._clues.novel and re.search(rf"\b{re.escape(name)}\b", self._clues.novel)
            ):
                yield from self._mentions([name], ["_".join(steps[start:]) for start in range(1, len(steps) - 1)])
            yield from self._value_and_topic(difference)

    def _setting(self, difference: Difference) -> Evidence:
        steps = [step for step in difference.change.name.split("/") if step and not step.isdigit()] or [""]
        *sections, key = steps
        if knowledge.is_metadata(difference.change.name):
            yield UNUSED, ""
        elif knowledge.is_cosmetic(key):
            yield UNUSED * 2, ""
        if plain(key) in self._clues.used:
            yield ON_THE_WAY, "the failing line uses it"
        yield from self._mentions([key, *difference.terms], [key.removesuffix("s"), key.rpartition(".")[2]])
        yield from self._value_and_topic(difference)
        if plain(key) in self._source_plain or stems(key) & self._source_stems:
            yield USUAL, "the project's source has words of its name"
        if any(value.isalpha() and value in self._source for value in _values_of(difference)):
            yield USUAL, "the project's source holds its value"
        if {plain(word) for section in sections for word in re.split("[:.]", section)} & self._command:
            yield READ, "its section is the command's own"
        elif sections and plain(sections[-1]) in self._source_plain:
            yield USUAL, "the project's source names its section"

    def _package(self, difference: Difference) -> Evidence:
        names, clues = {plain(name) for name in (difference.change.name, *difference.terms)}, self._clues
        users = set(map(plain, difference.users))
        if names & (clues.error_words | clues.error_packages):
            yield IN_ERROR / 4, "the error names it"
        if not all(map(clues.may_tell, names)):
            return
        if names.intersection(clues.frames):
            yield IN_TRACEBACK * (INNERMOST if clues.frames[0] in names else 1), "it is in the traceback"
        else:
            if clues.loaded and not names & (clues.loaded | clues.error_words):
                yield UNUSED, ""
            if names & clues.used:
                yield ON_THE_WAY, "the failing line uses it"
            if users.intersection(clues.frames[:1]):
                yield INNERMOST, "the package that failed depends on it"
        if names & self._source_plain:
            yield USUAL, "the project's source names it"
        elif any(user in self._source_plain and not knowledge.is_test_tool(user) for user in users):
            yield SLIGHT, "the project's source names a package that depends on it"

    def _other(self, difference: Difference) -> Evidence:
        name = difference.change.name
        if difference.change.kind == "runtime":
            yield READ * (USUAL if self._clues.frames else 1), "everything runs on it"
        elif name.rpartition("/")[2] in self._clues.novel:
            yield IN_TRACEBACK * INNERMOST, "the failure's output names it"
        elif any(path.endswith(name) for path in self._clues.probed.files):
            yield READ, "the command loaded it"


def _values_of(difference: Difference) -> list[str]:
    """The pieces that only one of its values has."""
    change = difference.change
    good, bad = (set(_VALUE_PIECE.findall((side or "")[:5000])) for side in (change.good, change.bad))
    return [piece for piece in good ^ bad if piece.lower() not in _COMMON_VALUES]
