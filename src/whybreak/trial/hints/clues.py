"""What the two baseline runs showed."""

import re
from itertools import islice

from whybreak.trial.hints import knowledge, probe
from whybreak.trial.judge import Observation
from whybreak.trial.signature import normalise

MOST_LINES = 3000
FOLLOWING = 5
"""An error's message may go on for this many lines."""
_PACKAGE_FILE = re.compile(
    r"(?:-packages|node_modules)[/\\]((?:@[\w.-]+/)?[\w.-]+?)(?:\.py)?(?=[/\\:\"'\s]|$)(?![/\\]node_modules)"
)
_FRAME = re.compile(r"\s+at |\s*File \"|Traceback |[=_-]{5}|Node\.js v")


def plain(name: str) -> str:
    """`dry_run`, `dryRun` and `dry-run` are one word."""
    return re.sub(r"[^a-z0-9]", "", name.lower())


def _words(text: str) -> set[str]:
    return {plain(word) for word in {*re.findall(r"[\w-]+", text), *re.findall(r"[^\W_]+|\w+", text)}}


def _packages(text: str) -> list[str]:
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

    def __init__(self, good: Observation | None = None, bad: Observation | None = None) -> None:
        usual = set(good.text.splitlines() if good else ())
        lines = [line for line in (bad.text.splitlines() if bad else ()) if line not in usual][-MOST_LINES:]
        self.novel = "\n".join(lines)[-200_000:]
        """What only the bad run printed."""
        self.error = _error_of(bad, lines) if bad else ""
        self.novel_words = _words(self.novel)
        self.error_words = _words(re.sub(r"\S*[/\\]\S*", " ", self.error))
        self.error_packages = set(_packages(self.error))
        self.topics = knowledge.topics_of(self.error)
        self.frames = _packages(self.novel)
        """The packages of the traceback, innermost first."""
        if "Traceback (most recent call last)" in self.novel or "\nE  " in self.novel:
            self.frames.reverse()
        self.probed = probe.read_log(good.probed + bad.probed if good and bad else b"")
        self.loaded = set(_packages("\n".join(self.probed.files)))
