"""A CI job's log: the dump that it holds, and the failure that it shows."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from whybreak.errors import InputError
from whybreak.model.setup import Recording, Setup, Unknown
from whybreak.model.signature import Signature
from whybreak.report.redact import Redactor
from whybreak.sources.document import Document
from whybreak.sources.env.log import github, gitlab
from whybreak.sources.env.log.job import Job
from whybreak.sources.env.reading import Reading, unmasked
from whybreak.sources.env.text import opened, undecodable
from whybreak.trial.signature import last_lines, signature_of

MOST_BYTES = 200 * 2**20
CHUNK = 2**19
_ANY_ADVICE = "Run `export -p` before the command that fails, and take the log again."
_SURE_ERROR = re.compile(r"\w(?:Error|Exception)\b.*:|^(?i:error|fatal)\b")


def is_from_ci(head: str) -> bool:
    return gitlab.recognises(head) or github.recognises(head)


def read(document: Document, head: str) -> Setup:
    label = document.label
    document.refuse_over(MOST_BYTES, document.size)
    host = github if github.recognises(head) and not gitlab.recognises(head) else gitlab
    job: Job = host.follow(_chunks(document, head), head)
    job.begin(own=False)
    if job.dumped is None or (reading := job.dumped.dump) is None:
        advice = host.ADVICE if is_from_ci(head) else _ANY_ADVICE
        raise InputError(f"{label} holds no dump of the environment, such as `printenv` writes. {advice}")
    part = replace(
        reading.part(label, logged=host is github or not is_from_ci(head)),
        steps={script: _changes(job.dumped.variables, variables) for script, variables in job.steps.items()},
        failed_step=job.failed[0].script if job.failed else None,
    )
    return Setup(label, (part,), _recording(job, reading), notes=reading.remarks(label))


def _chunks(document: Document, head: str) -> Iterator[str]:
    """Whole lines, each with its line end in front, which lets a pattern for a line start with a literal."""
    rest = "\n"
    with opened(document) as file:
        try:
            while chunk := file.read(CHUNK):
                text = rest + (chunk if "\n" in head or "\r" not in head else chunk.replace("\r", "\n"))
                cut = text.rfind("\n", 1) if "\n" in text[1:] else len(text)
                rest = text[cut:]
                yield text[:cut]
        except UnicodeError:
            raise undecodable(document) from None
    yield rest


def _changes(dumped: Mapping[str, str], step: Mapping[str, str]) -> dict[str, str | Unknown | None]:
    added = {name: value for name, value in step.items() if dumped.get(name) != value and "\0" not in name + value}
    return {**dict.fromkeys(dumped.keys() - step.keys()), **{n: unmasked(v, logged=True) for n, v in added.items()}}


def _recording(job: Job, reading: Reading) -> Recording | None:
    """Where several steps failed, the command may be any of them."""
    steps = job.failed or ([job.last] if job.last and not job.succeeded else [])
    text = "\n".join(step.output.text().strip("\n") for step in steps)
    statuses = {step.status for step in steps}
    redactor = Redactor()
    redactor.learn((name, value) for name, value in reading.values.items() if isinstance(value, str))
    signature = signature_of(text, statuses.pop() if len(statuses) == 1 else None, redactor.text)
    if job.cut_short and not (job.failed or signature.tests or signature.raised):
        return Recording(Signature(hung=True), last_lines(text, redactor.text))
    # A log that does not say how the job ended shows a failure only if it names one.
    if job.failed or signature.tests or signature.raised or any(map(_SURE_ERROR.search, signature.errors)):
        return Recording(signature, last_lines(text, redactor.text))
    return None
