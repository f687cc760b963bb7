"""A GitLab job log, with or without timestamps. Any other log is read the same way, by its `$ command` lines."""

import re
from collections.abc import Iterable

from whybreak.sources.env.log.job import Job, set_by
from whybreak.sources.env.text import COLOURS
from whybreak.trial.output import plain

ADVICE = "Add this to the job's script, before the command that fails, and run the job again:\n\n  - export -p"
_STAMP = r"\n\d{4}-\d\d-\d\dT[\d:.]+Z [0-9a-f]{2}[OE]"
_NEW_LINE, _SAME_LINE = re.compile(rf"{_STAMP}(?: |(?=[\r\n]|\Z))"), re.compile(rf"{_STAMP}\+")
_SIGN = re.compile(rf"{_STAMP}[ +]|\n{COLOURS}(?:section_start:\d+:|Running with gitlab-runner )|\n\x1b\[32;1m\$ ")
_SECTION = re.compile(r"section_(start|end):\d+:([\w.-]+)(?:\[[^\]\n]*\])?\r?")
_SCRIPT = re.compile(r"(?:step|build)_script")
_RUNNERS_OWN = re.compile(r"(?:step|build|after)_script|cleanup_file_variables|(?:upload_artifacts|archive_cache)\w*")
_CUT_SHORT = re.compile(r"execution took longer than|: canceled")
_STATUS = re.compile(r"exit (?:code|status) (\d{1,9})\b")


def recognises(head: str) -> bool:
    first = _SIGN.search(f"\n{head}")
    return first is not None and head.count("\n", 0, first.start()) < 5


def follow(chunks: Iterable[str], head: str) -> Job:
    # Where the runner's own echo is green, a plain `$ jest` is some tool's output.
    green = r"(?<=32;1m)" if re.search(r"\x1b\[(?:0K|32;1m)", head) else ""
    markers = re.compile(
        rf"\n{COLOURS}(?:\0(?P<section>[^\n]*)|{green}\$ (?P<script>[^\n]*)"
        r"|(?P<cleanup>Running after.script|Cleaning up (?:project|file)|Uploading artifacts for )[^\n]*"
        r"|(?P<ending>ERROR: Job failed|Job succeeded)(?P<reason>[^\n]*))"
    )
    job, own, exported = Job(), True, dict[str, str]()
    for chunk in chunks:
        text, position = _NEW_LINE.sub("\n", _SAME_LINE.sub("", chunk)), 0
        text = _SECTION.sub("\n\0\\1 \\2\n", text)
        for marker in markers.finditer(text):
            job.step.feed(text[position : marker.start()])
            position = marker.end()
            edge, _, section = (marker["section"] or "").partition(" ")
            if marker["script"] is not None:
                script = plain(marker["script"]).strip()
                exported |= set_by(script, exported=True)  # all of a job's lines run in one shell
                job.begin(script, exported | set_by(script, exported=False), own=own)
            elif section and not _RUNNERS_OWN.fullmatch(section):
                job.step.settle()
            else:
                own = edge == "start" and bool(_SCRIPT.fullmatch(section))
                job.begin(own=own)
            job.succeeded |= marker["ending"] == "Job succeeded"
            job.cut_short |= bool(_CUT_SHORT.search(marker["reason"] or ""))
            if job.last and (status := _STATUS.search(marker["reason"] or "")):
                job.fail(job.last, int(status[1]))
        job.step.feed(text[position:])
    return job
