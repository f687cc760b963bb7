"""A GitHub Actions log: raw, from a run's archive, or from `gh run view --log`."""

import re
from collections.abc import Iterable

from whybreak.sources.env.log.job import Job, set_by
from whybreak.sources.env.text import COLOURS
from whybreak.trial.output import plain

ADVICE = "Add this step before the one that fails, and run the job again:\n\n  - run: export -p\n    shell: bash"
LONGEST_HEADER = 2**17
_TIME = r"\ufeff?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z(?: |(?=[\r\n]|\Z))"
_JOB_AND_STEP = r"[^\t\n]{0,300}\t[^\t\n]{0,300}\t"
_SIGN = re.compile(rf"^(?:{_JOB_AND_STEP})?{_TIME}|^##\[(?:group\]Run |error\])", re.MULTILINE)
_MARKER = re.compile(
    rf"\n{COLOURS}(?:##\[(?P<command>group|endgroup|error|warning|notice|debug)\]"
    r"|(?P<runner>Post job cleanup\.|Cleaning up orphan processes|Current runner version: ))(?P<text>[^\n]*)"
)
_STATUS = re.compile(r"(?:Process completed with|The process .* failed with) exit code (\d{1,9})\b")
_CUT_SHORT = re.compile(r"has timed out|exceeded the maximum execution time|The operation was canceled")
_SETTINGS = re.compile(r"\n(?:shell: |with:|env:)")


def recognises(head: str) -> bool:
    first = _SIGN.search(head)
    return first is not None and head.count("\n", 0, first.start()) < 5


def follow(chunks: Iterable[str], head: str) -> Job:
    columns = re.search(rf"^{_JOB_AND_STEP}{_TIME}", head, re.MULTILINE)
    stamps = re.compile(rf"\n{_JOB_AND_STEP}(?:{_TIME})?" if columns else rf"\n{_TIME}")
    job = Job()
    header = ""  # of a group that may turn out to open a step
    for chunk in chunks:
        text, position = stamps.sub("\n", chunk), 0
        for marker in [*_MARKER.finditer(text), None]:
            between = text[position : marker.start() if marker else None]
            if header and len(header) < LONGEST_HEADER:
                header += between
            else:
                job.step.feed(header + between)
                header = ""
            if marker is None:
                break
            position = marker.end()
            if marker["runner"] == "Current runner version: ":
                if job.failed:
                    return job
                job = Job()
            else:
                header = _obey(job, marker["command"], marker["text"], header)
    job.step.feed(header)
    return job


def _obey(job: Job, command: str | None, text: str, header: str) -> str:
    """Act on a marker, and give the header that is open after it."""
    if command == "endgroup" and _SETTINGS.search(header):
        job.begin(*_script_and_variables(plain(header + "\n")))
        return ""
    job.step.feed(header)
    if command is None:
        job.begin(own=False)
    elif command in ("group", "endgroup"):
        job.step.settle()
    elif command == "error" and (status := _STATUS.match(text)):
        job.fail(job.step, int(status[1]))
    elif command != "debug":
        job.cut_short |= command == "error" and bool(_CUT_SHORT.search(text))
        job.step.feed(f"\n{text}")
    return f"\n{text}" if command == "group" and text.startswith("Run ") else ""


def _script_and_variables(header: str) -> tuple[str, dict[str, str]]:
    """The header repeats the script, and lists the `env:` of the workflow, the job and the step."""
    top, _, listing = header.rstrip("\n").partition("\nenv:\n")
    title, _, script = _SETTINGS.split(top)[0].removeprefix("\nRun ").partition("\n")
    _, *parts = re.split(r"\n  ([^\s:]+):(?: |(?=\n|\Z))", f"\n{listing}")
    script, variables = script.strip() or title, dict(zip(parts[::2], parts[1::2], strict=True))
    return script, variables | set_by(script, exported=True) | set_by(script, exported=False)
