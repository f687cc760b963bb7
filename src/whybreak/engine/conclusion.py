"""Put what an inquiry has shown into the terms of a report."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec import structs

from whybreak.engine.driver import Entry
from whybreak.engine.inquiry import Inquiry
from whybreak.model.outcome import Outcome, Purpose
from whybreak.model.report import Cause, Change, Check, Excerpt, Status, TrialRecord
from whybreak.report.words import listed
from whybreak.search import Ending, Finding, indices_of
from whybreak.trial.judge import CANNOT_JUDGE, Observation


def check_of(label: str, mask: int, log: Sequence[Entry]) -> Check:
    counts = Counter(e.outcome for e in log if e.trial.mask == mask and e.trial.purpose is Purpose.VERIFICATION)
    return Check(label, counts[Outcome.BUG], counts[Outcome.PASS], counts[Outcome.OTHER], counts[Outcome.UNJUDGED])


def changes_of(inquiry: Inquiry, finding: Finding) -> list[Change]:
    """A finding's members, each with what had to move along with it."""
    differences = inquiry.experiment.comparison.differences
    changes = []
    for member in finding.members:
        change = differences[member].change
        others = (i for i in indices_of(inquiry.search.space.closure(member)) if i not in finding.members)
        names = tuple(sorted({differences[index].change.name for index in others}))
        changes.append(structs.replace(change, moved_with=names) if names or change.kind in ("pypi", "npm") else change)
    return changes


def cause_of(inquiry: Inquiry, finding: Finding, changes: Sequence[Change], reproduce: str | None) -> Cause:
    whole = {1: "it", 2: "both"}.get(len(changes), f"all {len(changes)}")
    checks = [check_of(f"good + {whole}", finding.mask, inquiry.log)]
    for member, mask in finding.leave_outs.items():
        name = inquiry.experiment.comparison.differences[member].change.name
        label = f"without {name}" if len(changes) > 1 else f"all that moved but {name}"
        checks.append(check_of(label if mask else "good alone", mask, inquiry.log))
    showing = (
        e.seen for e in inquiry.log[::-1] if e.seen and e.trial.mask == finding.mask and e.outcome is Outcome.BUG
    )
    seen = next(showing, None)
    failures = inquiry.experiment.judge.failures(seen) if seen else ()
    confidence = finding.confidence and round(min(finding.confidence, 0.9999), 4)
    return Cause(
        finding.verified, tuple(changes), failures, tuple(checks), confidence, reproduce, tuple(finding.members)
    )


def rest_of(inquiry: Inquiry) -> Check | None:
    answer = inquiry.search.answer
    if answer.ending is not Ending.FOUND or answer.rest is None:
        return None
    count = len(answer.findings[0].members)
    whole = "all causes" if len(answer.findings) > 1 else {1: "it", 2: "both"}.get(count, f"all {count}")
    return check_of(f"bad − {whole}", answer.rest, inquiry.log)


def doubts_of(inquiry: Inquiry) -> Iterator[str]:
    """Trials cannot tell a member that brings a failure about from one that only changes how it is reported."""
    differences, verdict = inquiry.experiment.comparison.differences, inquiry.search.ledger.verdict
    for finding in (finding for finding in inquiry.search.answer.findings if finding.verified):
        needless = [member for member, mask in finding.leave_outs.items() if verdict(mask) is Outcome.OTHER]
        if len(needless) == 1 < len(finding.members):
            name = differences[needless[0]].change.name
            yield f"Without {name} the command still fails, in another way, so {name} may only change how it fails."


def records_of(entries: Sequence[Entry]) -> Iterator[TrialRecord]:
    for entry in entries:
        ranges, position = [], 0
        for bit, run in groupby(bin(entry.trial.mask)[:1:-1]):
            start, position = position, position + len(list(run))
            ranges += [(start, position)] * (bit == "1")
        seconds = round(entry.seen.seconds, 3) if entry.seen else 0.0
        yield TrialRecord(entry.trial.purpose, tuple(ranges), entry.outcome, seconds, entry.seen is None)


def last_baseline(inquiry: Inquiry, mask: int) -> Entry | None:
    return next((e for e in inquiry.log[::-1] if e.trial.mask == mask and e.trial.purpose is Purpose.BASELINE), None)


def excerpts_of(inquiry: Inquiry) -> Iterator[Excerpt]:
    """The output of the baseline that disagreed with its label."""
    for label, mask, agreed in (("good", 0, inquiry.good), ("bad", inquiry.everything, inquiry.bad)):
        if not agreed and (entry := last_baseline(inquiry, mask)) and entry.seen:
            yield Excerpt(f"The {label} setup", entry.seen.signature.status, entry.seen.tail)
            return


def verdict_of(inquiry: Inquiry) -> tuple[Status, str]:
    """The status of a finished inquiry, and its message."""
    good, bad = last_baseline(inquiry, 0), last_baseline(inquiry, inquiry.everything)
    match inquiry.search.answer.ending:
        case Ending.FOUND:
            return "found", ""
        case Ending.GOOD_FAILS if bad and bad.outcome is Outcome.PASS:
            return "good_fails", "The good setup fails and the bad one passes: they look swapped."
        case Ending.GOOD_FAILS:
            return "good_fails", (
                "The good setup fails here too, so the cause is not among these differences. "
                "Make it pass first, or name the failure with --contains."
            )
        case Ending.NOT_REPRODUCED if bad and bad.outcome is Outcome.OTHER:
            return "not_reproduced", (
                "The bad setup fails here, but not as it was recorded to. "
                "Compare the two; --any-failure searches for the failure that shows here."
            )
        case Ending.NOT_REPRODUCED:
            tries = len(inquiry.search.ledger.outcomes(inquiry.everything))
            changes = (difference.change for difference in inquiry.experiment.comparison.differences)
            files = listed(list({change.file: 0 for change in changes if change.kind == "config" and change.file}))
            where = f"Check that the command reads {files}, where each candidate was put. " if files else ""
            return "not_reproduced", (
                f"The bad setup did not show the failure here in {tries} runs. {where}The cause may be among what "
                "was not varied, or in a config or lock file: add a further --good and --bad for it."
            )
        case Ending.RANDOM:
            return "inconclusive", (
                "The failure comes and goes whatever the setup. No difference explains it. "
                "If it stays once it has come, a run may have left something behind outside the project."
            )
        case Ending.TOO_FLAKY:
            return "inconclusive", "The command is too flaky for any cause to be established."
    for label, entry, agreed in (("good", good, inquiry.good), ("bad", bad, inquiry.bad)):
        if not agreed and entry and entry.seen:
            return ("inconclusive", f"The {label} setup cannot be judged: {_why_unjudged(inquiry, entry.seen)}.")
    unjudged = next((e.seen for e in inquiry.log[::-1] if e.seen and e.outcome is Outcome.UNJUDGED), None)
    reason = f": {_why_unjudged(inquiry, unjudged)}" if unjudged else ""
    return "inconclusive", f"The trials that would settle it cannot be judged{reason}."


def _why_unjudged(inquiry: Inquiry, seen: Observation) -> str:
    lab = inquiry.experiment.lab
    if seen.unbuilt:
        return seen.unbuilt.rstrip(".")
    if seen.signature.hung:
        return f"it timed out after {lab.timeout:g} s (see --timeout)"
    if seen.signature.status == CANNOT_JUDGE:
        return f"it exited {CANNOT_JUDGE}"
    return f"it wrote no JUnit report at {lab.options.junit}"
