"""Follow a job's steps in bounded memory, keeping its dump and what its failed steps printed."""

import re
from collections.abc import Mapping

from whybreak.sources.env.log.extent import ANCHOR, take_dump
from whybreak.sources.env.reading import Reading
from whybreak.trial.output import Output

REACH = 2**20
"""A dump may stretch this many characters to either side of its PATH."""
MOST_FAILED_STEPS = 5
MOST_STEPS = 200
_ONLY_DUMPS = re.compile(r"(?:printenv|env|set|cmd /c set)(?: *\| *sort)?")
_ASSIGNMENT = re.compile(r"""([A-Za-z_]\w*)=('[^']*'|"[^"$`\\]*"|[\w@%+=:,./-]*) +""")
_ASSIGNMENTS = re.compile(rf"(?>{_ASSIGNMENT.pattern})++")


def set_by(script: str, *, exported: bool) -> dict[str, str]:
    """The plain values that a script exports, or else those that it sets in front of its last command."""
    lines = script.splitlines()
    starts = [line.removeprefix("export ") for line in lines if line.startswith("export ")] if exported else lines[-1:]
    words = (found[0] for start in starts if (found := _ASSIGNMENTS.match(start + " " * exported)))
    return {name: value.strip("\"'") for some in words for name, value in _ASSIGNMENT.findall(some)}


class Step:
    def __init__(self, script: str = "", variables: Mapping[str, str] | None = None) -> None:
        self.script, self.variables = script, variables or {}
        self.status: int | None = None
        self.dump: Reading | None = None
        self.output = Output()
        self._recent: list[str] = []
        self._size, self._due = 0, 2 * REACH

    def feed(self, text: str) -> None:
        """Takes lines that each start with their line end."""
        self._recent.append(text)
        self._size += len(text)
        if self._size > self._due:
            if self._size < 4 * REACH and ANCHOR.search("".join(self._recent), self._size - REACH):
                self._due = self._size + REACH  # the dump may go on
            else:
                self.settle(keep=REACH)

    def settle(self, keep: int = 0) -> None:
        """No dump goes on past this point, unless it begins in the last `keep` characters."""
        text = "".join(self._recent)
        if ANCHOR.search(text):
            found, text = take_dump(text, alone=bool(_ONLY_DUMPS.fullmatch(self.script)))
            self.dump = found or self.dump
        cut = max(len(text) - keep, 0)
        self.output.feed(text[:cut].encode("utf-8", "surrogateescape"))
        self._recent, self._size, self._due = [text[cut:]], len(text) - cut, 2 * REACH


class Job:
    def __init__(self) -> None:
        self.step = Step()
        self.dumped: Step | None = None
        """The last step with a dump before the failure, or else the first after it."""
        self.failed: list[Step] = []
        self.last: Step | None = None
        """The last of the job's own steps."""
        self.succeeded = False
        self.cut_short = False
        """Whether it ran out of time, or was cancelled."""
        self.steps: dict[str, Mapping[str, str]] = {}
        self._own = True

    def begin(self, script: str = "", variables: Mapping[str, str] | None = None, *, own: bool = True) -> None:
        """End the step so far. What the runner itself does, such as cleaning up, is not the job's `own`."""
        self.step.settle()
        late = self.failed and self.failed[0] is not self.step
        if self.step.dump and not (late and self.dumped):
            self.dumped = self.step
        if self._own:
            self.last = self.step
        self.step, self._own = Step(script, variables), own
        if variables is not None and len(self.steps) < MOST_STEPS:
            self.steps[script] = variables

    def fail(self, step: Step, status: int) -> None:
        if step.status is None and len(self.failed) < MOST_FAILED_STEPS:
            step.status = status
            self.failed.append(step)
