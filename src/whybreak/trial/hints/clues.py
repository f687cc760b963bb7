"""What the two baseline runs showed."""

import re
from itertools import islice
from pathlib import Path

from whybreak.report.secret_names import words_in
from whybreak.trial.hints import knowledge, probe
from whybreak.trial.hints.trail import words_used
from whybreak.trial.judge import Observation
from whybreak.trial.signature import normalise

MOST_LINES = 3000
FOLLOWING = 5
"""An error's message may go on for this many lines."""
_PACKAGE_FILE = re.compile(
    r"(?:-packages|node_modules)[/\\]((?:@[\w.-]+/)?[\w.-]+?)(?:\.py)?(?=[/\\:\"'\s]|$)(?![/\\]node_modules)"
)
_ENDING = re.compile(r"(?<=\w{4})(?:ings?|ions?|e?s|ed|e)$")
_SAID_OF_ANY_ERROR = frozenset(
    "error except assert expect fail test file found from with that this valu type name path line module node".split()
)
_WARNINGS = re.compile(r"^=+ warnings summary =+\n(?:[^=\n].*\n|\n)*", re.MULTILINE)
_FRAME = re.compile(r"\s+at |\s*File \"|Traceback |[=_-]{5}|Node\.js v")


def plain(name: str) -> str:
    """`dry_run`, `dryRun` and `dry-run` are one word."""
    return re.sub(r"[^a-z0-9]", "", name.lower())


def _words(text: str) -> set[str]:
    return {plain(word) for word in {*re.findall(r"[\w-]+", text), *re.findall(r"[^\W_]+|\w+", text)}}


def stems(text: str) -> set[str]:
    """Of the longer words in a text or a name: `noUnusedLocals` has `unus` and `local`."""
    return {_ENDING.sub("", word.lower()) for word in words_in(text) if len(word) > 3} - _SAID_OF_ANY_ERROR


def packages_in(text: str) -> list[str]:
    return [plain(name) for name in _PACKAGE_FILE.findall(text)]


def _error_of(bad: Observation, lines: list[str]) -> str:
    """The failure's own lines, as they were printed: a signature has lost their paths, and all but the first."""
    failure = bad.signature
    stated = [t.error for t in failure.tests if t.error] or failure.raised or failure.errors or failure.lines[-1:]
    starts = {line[:40] for line in stated[:20]}
    places = (i for i, line in enumerate(lines) if any(start in normalise(line[:300]) for start in starts))
    found = list(stated)
    for place in islice(places, 20):
        found.append(lines[place])
        for line in lines[place + 1 : place + 1 + FOLLOWING]:
            if _FRAME.match(line):
                break
            found.append(line)
    return "\n".join(line[:2000] for line in found)


class Clues:
    """With no baselines yet, there are none."""

    def __init__(self, project: Path, good: Observation | None = None, bad: Observation | None = None) -> None:
        usual = set(good.text.splitlines() if good else ())
        printed = _WARNINGS.sub("", bad.text) if bad else ""
        lines = [line for line in printed.splitlines() if line not in usual][-MOST_LINES:]
        self.novel = "\n".join(lines)[-200_000:]
        """What only the bad run printed."""
        self.error = _error_of(bad, lines) if bad else ""
        self.novel_words = _words(self.novel)
        without_paths = re.sub(r"\S*[/\\]\S*", " ", self.error)
        self.error_words, self.error_stems = _words(without_paths), stems(without_paths)
        self.error_packages = set(packages_in(self.error))
        self._is_assertion = bool(re.search(r"(?i)\bassert|\bexpect", self.error))
        self.topics = knowledge.topics_of(self.error)
        innermost_last = 'File "' in self.novel or "\nE  " in self.novel
        self.frames = list(filter(self.may_tell, packages_in(self.novel)[:: -1 if innermost_last else 1]))
        """The packages of the traceback, innermost first."""
        used = map(plain, words_used(self.novel, project, innermost_last=innermost_last))
        self.used = set(filter(self.may_tell, used))
        self.probed = probe.read_log(good.probed + bad.probed if good and bad else b"")
        self.loaded = set(packages_in("\n".join(self.probed.files)))

    def may_tell(self, package: str) -> bool:
        """Whether it means anything to be on the way to the error. Test tools are, to every failed assertion."""
        return not (self._is_assertion and knowledge.is_test_tool(package))
