"""Cut a slow test command down to its failing tests."""

import os
import re
from collections.abc import Sequence

from whybreak.trial.judge import Observation

SLOW = 2.0
"""Seconds. A quicker command gains nothing from the four further runs that focusing takes."""
WORTHWHILE = 0.85
"""The share of the whole command's time that the failing tests may take."""
MOST_TESTS = 200
_FAILING_FILE = re.compile(r"^ ?FAIL +(?:\|?[\w-]+\|? +)?(\S+\.[cm]?[jt]sx?)\b", re.MULTILINE)
_SCRIPT_LINE = re.compile(r"^> (?:\S+=\S+ )*(?:jest|vitest)\b[^&|;\n]*$", re.MULTILINE)


def focused(
    command: Sequence[str], bad: Observation, seconds: float, behind: Observation | None = None
) -> list[str] | None:
    """A command that runs only the tests that failed in `bad`, if the whole one takes long and we know how.

    `behind` is a run that came to further failing tests, since it got past those of `bad`.
    """
    names = list(dict.fromkeys(test.name for run in (bad, behind) if run for test in run.signature.tests))
    if seconds < SLOW or not 0 < len(names) <= MOST_TESTS:
        return None
    programs = [os.path.basename(word).removesuffix(".js") for word in command]
    if found := next((i + 1 for i, program in enumerate(programs) if program in ("pytest", "py.test")), 0):
        return _pytest(command[:found], command[found:], names)
    files = list(dict.fromkeys(_FAILING_FILE.findall(bad.text)))
    through_npm = programs[:1] == ["npm"] and _SCRIPT_LINE.search(bad.text)
    if files and ({"jest", "vitest"} & set(programs) or through_npm):
        titles = [re.split(" [›>] ", name)[-1] for name in names]
        whole_files = any("failed to run" in name or " [ " in name for name in names)
        pattern = "|".join(re.sub(r"[\\^$.*+?()[\]{}|/]", r"\\\g<0>", title) for title in titles)
        separator = ["--"] if through_npm and "--" not in command else []
        return [*command, *separator, *files, *([] if whole_files else [f"--testNamePattern=({pattern})$"])]
    return None


def _pytest(program: Sequence[str], arguments: Sequence[str], tests: Sequence[str]) -> list[str]:
    """Arguments that select a folder or file of the failing tests give way to the tests themselves."""

    def selects(position: int) -> bool:
        word, before = arguments[position], arguments[position - 1] if position else ""
        if word.startswith("-") or before in ("--cov", "--rootdir", "--ignore", "--deselect", "--confcutdir", "-c"):
            return False
        path = os.path.normpath(word.partition("::")[0])
        return path == "." or path.endswith(".py") or "/" in word or any(t.startswith(f"{path}/") for t in tests)

    takes_a_path = re.compile(r"--(junit-?xml|basetemp|html|log-file|cov-\w+|ignore-glob)")
    kept = [w for i, w in enumerate(arguments) if not selects(i) or (i and takes_a_path.fullmatch(arguments[i - 1]))]
    return [*program, *kept, *tests]
