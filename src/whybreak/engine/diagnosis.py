"""One diagnosis, from the baselines to the report."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from whybreak.engine import conclusion, narrowing
from whybreak.engine.comparison import Comparison
from whybreak.engine.driver import Experiment
from whybreak.engine.inquiry import Inquiry
from whybreak.engine.lab import Lab
from whybreak.engine.reproduce import reproduce_line
from whybreak.errors import InputError
from whybreak.folders import back_up, write_private
from whybreak.model.events import Notice
from whybreak.model.outcome import Outcome, Purpose
from whybreak.model.report import Cause, Change, Check, Excerpt, Flakiness, OtherFailure, Report, Status
from whybreak.model.setup import Recording
from whybreak.report.words import duration
from whybreak.search import Ending, Finding, Rigour, indices_of
from whybreak.trial import focus
from whybreak.trial.cache import Cache
from whybreak.trial.hints import Hints
from whybreak.trial.judge import Judge, Observation
from whybreak.trial.likeness import Comparer


class Diagnosis:
    """`report` can be asked for at any time, so an interrupted search still shows what it knows."""

    def __init__(
        self,
        lab: Lab,
        comparison: Comparison,
        command: Sequence[str],
        recording: Recording,
        hints: Hints | None,
        open_cache: Callable[[Experiment], Cache | None],
    ) -> None:
        self._lab, self._comparison, self._command, self._recording = lab, comparison, command, recording
        self._hints, self._open_cache = hints, open_cache
        options = lab.options
        each = max(options.verify or 1, options.repeat)
        self._rigour = Rigour(
            repeat=options.repeat,
            baseline=options.verify or each,
            confirm=options.verify or max(each, 3),
            leave_out=options.verify or max(each, 2),
        )
        self._inquiries: list[Inquiry] = []
        self._inquiry: Inquiry | None = None
        self._narrowed: dict[tuple[int, int], Change] = {}
        self._others: list[OtherFailure] | None = None
        self._whole_checks: list[tuple[int | None, Check]] = []
        """Each with the mask of the cause that it is about, or None if it is about all."""
        self._notes: list[str] = []
        self._repro: Path | None = None
        self._settled = False

    def run(self) -> None:
        inquiry = self._reproduce()
        if inquiry is None:
            return
        if inquiry.has_baselines and not (inquiry := self._focused(inquiry) or inquiry).search.done:
            self._forecast(inquiry)
        self._inquiry = inquiry
        inquiry.run()
        answer = inquiry.search.answer
        if answer.ending is Ending.GOOD_FAILS and not conclusion.last_baseline(inquiry, inquiry.everything):
            inquiry.run_alone(inquiry.everything, Purpose.BASELINE)
            inquiry.run()
        self._settled = True
        if answer.ending is Ending.FOUND:
            self._write_files(inquiry)
            if self._lab.options.narrow:
                self._narrow(inquiry)

    def _new_inquiry(self, comparison: Comparison, command: Sequence[str], rigour: Rigour) -> Inquiry:
        changes = [d.change for d in comparison.differences if d.change.kind in ("env", "config")]
        comparer = Comparer((c.name for c in changes), (text for c in changes for text in (c.good, c.bad) if text))
        judge = Judge(self._lab.options, comparer, self._recording.signature)
        self._inquiry = Inquiry(
            Experiment(self._lab, comparison, command, judge), rigour, self._hints, self._open_cache
        )
        self._inquiries.append(self._inquiry)
        return self._inquiry

    def _reproduce(self) -> Inquiry | None:
        """Run the baselines. Values from another machine are tried only if the failure needs them."""
        wider = self._comparison.widened()
        comparisons = [c for c in (self._comparison, wider) if c and c.differences]
        if not comparisons:
            return None
        quick = replace(self._rigour, good_tries=1, bad_tries=1) if len(comparisons) > 1 else self._rigour
        tried = []
        for comparison in comparisons:
            if comparison is wider:
                self._lab.notify(
                    Notice("Trying with what was held back: paths of another machine, or a file's layout.")
                )
            inquiry = self._new_inquiry(comparison, self._command, quick)
            tried.append(inquiry)
            inquiry.run(until=lambda inquiry=inquiry: inquiry.has_baselines)  # type: ignore[misc]
            if inquiry.has_baselines:
                break
        best = self._inquiry = next((i for i in tried if i.has_baselines), next((i for i in tried if i.good), tried[0]))
        if quick is not self._rigour:
            best.with_rigour(good_tries=self._rigour.good_tries, bad_tries=self._rigour.bad_tries)
            best.run(until=lambda: best.has_baselines)
        return best

    def _forecast(self, inquiry: Inquiry) -> None:
        if inquiry.good and inquiry.bad:
            runs = len(inquiry.weights).bit_length() * 1.5 + 2 * self._rigour.confirm + self._rigour.leave_out
            seconds = runs * (inquiry.good.seconds + inquiry.bad.seconds) / 2 / self._lab.workers**0.7
            if seconds >= 5:
                self._lab.notify(Notice(f"Expect about {runs:.0f} more runs, and {duration(seconds)} in all."))

    def _focused(self, whole: Inquiry, behind: Observation | None = None) -> Inquiry | None:
        """Search with only the failing tests. The whole command must then agree."""
        assert whole.good and whole.bad
        options, experiment = self._lab.options, whole.experiment
        seconds = max(whole.good.seconds, whole.bad.seconds)  # under -x, only the passing runs are slow
        allowed = options.focus and not whole.search.answer.doubted
        command = focus.focused(self._command, whole.bad, seconds, behind) if allowed else None
        if command is None:
            return None
        self._lab.notify(Notice("Trying the failing tests alone, to make runs cheaper."))
        inquiry = self._new_inquiry(experiment.comparison, command, replace(self._rigour, good_tries=1, bad_tries=1))
        inquiry.run(until=lambda: inquiry.has_baselines)
        if inquiry.good and inquiry.bad and max(inquiry.good.seconds, inquiry.bad.seconds) > seconds * focus.WORTHWHILE:
            self._lab.notify(Notice("They take about as long alone. Searching with the whole command."))
            return None
        if inquiry.bad and experiment.judge.outcome(inquiry.bad) is Outcome.BUG and inquiry.good:
            self._forecast(inquiry)
            inquiry.run()
            answer = inquiry.search.answer
            if answer.ending is Ending.FOUND and answer.rest is not None:
                self._inquiry = whole  # what is not yet confirmed is not reported
                if self._confirms(whole, inquiry, answer.rest):
                    return inquiry
                last = whole.log[-1]
                further = last.seen and focus.focused(self._command, whole.bad, seconds, last.seen) != command
                if last.trial.mask == answer.rest and further and not behind:
                    return self._focused(whole, last.seen)
        self._lab.notify(Notice("The failing tests do not behave the same alone. Searching with the whole command."))
        return None

    def _confirms(self, whole: Inquiry, focused: Inquiry, rest: int) -> bool:
        """Whether the whole command agrees. A test that was left out may do the part of one of several members."""
        findings, differences = focused.search.answer.findings, focused.experiment.comparison.differences
        rows = [*((f.mask, "with it", f.mask) for f in findings), (rest, "bad without", None)]
        wanted = {mask: [focused.search.ledger.verdict(mask)] for mask, _, _ in rows}
        for finding in (finding for finding in findings if len(finding.members) > 1):
            for member, mask in finding.leave_outs.items():
                rows.append((mask, f"without {differences[member].change.name}", finding.mask))
                wanted.setdefault(mask, [Outcome.PASS, Outcome.OTHER])
        if not all(whole.run_alone(mask, Purpose.VERIFICATION).outcome in wanted[mask] for mask in wanted):
            return False
        self._notes.append("The search ran only the failing tests. The whole command confirmed it.")
        self._whole_checks = [(of, conclusion.check_of(f"whole command, {t}", m, whole.log)) for m, t, of in rows]
        return True

    def _narrow(self, inquiry: Inquiry) -> None:
        differences = inquiry.experiment.comparison.differences
        for finding in inquiry.search.answer.findings:
            for member in finding.members:
                context = [differences[index] for index in indices_of(finding.mask) if index != member]
                self._narrowed[finding.mask, member] = narrowing.narrow(inquiry, context, differences[member])
        self._others = list(narrowing.other_failures(inquiry, search=True))

    def _write_files(self, inquiry: Inquiry) -> None:
        comparison, wanted = inquiry.experiment.comparison, self._lab.options.write_repro
        chosen = inquiry.experiment.chosen(
            inquiry.search.space.applied(m for f in inquiry.search.answer.findings for m in f.members)
        )
        try:
            repros = comparison.repros(chosen, Path(wanted)) if wanted else {}
            for path, data in repros.items():
                if kept := back_up(path, data):
                    self._notes.append(f"What {path} held is now in {kept}.")
            for path, data in {**comparison.kept(chosen), **repros}.items():
                write_private(path, data)
        except (InputError, OSError) as error:
            self._notes.append(f"The repro was not written: {error}")
            return
        self._repro = next(iter(repros), None)
        self._notes += [f"The repro goes on in {path}." for path in list(repros)[1:]]
        if wanted and not repros:
            self._notes.append("No repro was written: this kind of cause has no file.")

    def report(self, base: Report, stop: tuple[Status, str] | None = None) -> Report:
        """`base` with all that is known. `stop` says why the diagnosis did not run to its end, if it did not."""
        inquiry = self._inquiry
        comparison = inquiry.experiment.comparison if inquiry else self._comparison
        report = structs.replace(
            base,
            differences=comparison.count,
            not_varied=tuple(comparison.not_varied),
            notes=(*base.notes, *comparison.notes, *self._notes),
            runs=self._lab.runs(),
            varied=tuple(difference.change.name for difference in comparison.differences),
        )
        if inquiry is None:
            status, message = stop or _nothing_to_search(comparison)
            return structs.replace(report, status=status, message=message)
        if stop and self._settled and inquiry.search.answer.ending is Ending.FOUND:
            report, stop = (structs.replace(report, notes=(*report.notes, f"Narrowing stopped early: {stop[1]}")), None)
        status, message = stop or conclusion.verdict_of(inquiry)
        return self._with_evidence(structs.replace(report, status=status, message=message), inquiry)

    def _with_evidence(self, report: Report, inquiry: Inquiry) -> Report:
        answer, experiment = inquiry.search.answer, inquiry.experiment
        proven = [finding for finding in answer.findings if finding.verified]
        excerpts = [*report.excerpts, *conclusion.excerpts_of(inquiry)]
        if report.status == "not_reproduced" and self._recording.signature:
            excerpts.append(Excerpt("The recorded run", self._recording.signature.status, self._recording.output))
        same = [other for other in self._inquiries if other.experiment.comparison is experiment.comparison]
        entries = [entry for other in same for entry in (*other.set_aside, *other.log)]
        others = self._others if self._others is not None else narrowing.other_failures(inquiry, search=False)
        return structs.replace(
            report,
            causes=tuple(self._cause(inquiry, finding) for finding in proven),
            rest=conclusion.rest_of(inquiry) if report.status == "found" else None,
            suspects=tuple(d.change for d in experiment.chosen(answer.suspects))
            if report.status == "inconclusive"
            else (),
            other_failures=tuple(others) if inquiry.has_baselines else (),
            failure=experiment.judge.failures(inquiry.bad) if inquiry.bad else (),
            flakiness=answer.rates and Flakiness(*(round(rate, 3) for rate in answer.rates)),
            excerpts=tuple(excerpts),
            notes=(*report.notes, *self._remarks(inquiry)),
            cache_hits=sum(entry.seen is None for entry in inquiry.log),
            repro_path=self._repro and os.fspath(self._repro),
            trials=tuple(conclusion.records_of(entries)),
        )

    def _cause(self, inquiry: Inquiry, finding: Finding) -> Cause:
        experiment, options = inquiry.experiment, self._lab.options
        changes = [
            _with_companions(self._narrowed.get((finding.mask, member), change), change)
            for member, change in zip(finding.members, conclusion.changes_of(inquiry, finding), strict=True)
        ]
        chosen, line = experiment.chosen(finding.mask), None
        runner = self._lab.runner
        if runner.entrance and runner.site.trusted:  # pasted, a stranger's command would run outside its sandbox
            plan, folder = experiment.comparison.plan(chosen), os.fspath(options.cwd) if options.cwd else None
            varied, redactor = experiment.comparison.differences, self._lab.redactor
            may_read = self._hints.may_read if self._hints else lambda name: True
            line = reproduce_line(
                chosen, plan, varied, runner.inherited, runner.entrance, self._command, folder, redactor, may_read
            )
        cause = conclusion.cause_of(inquiry, finding, changes, line)
        whole = [check for of, check in self._whole_checks if of in (finding.mask, None)]
        return structs.replace(cause, checks=(*cause.checks, *whole))

    def _remarks(self, inquiry: Inquiry) -> list[str]:
        remarks = []
        if not self._lab.options.timeout and any(e.seen and e.seen.signature.hung for e in inquiry.log):
            remarks.append(
                f"Runs were stopped after {self._lab.timeout:g} s, a timeout derived from the good run. "
                "--timeout sets another."
            )
        if any(entry.crowded for entry in inquiry.set_aside):
            remarks.append(
                "Trials that ran side by side may have disturbed each other, so the search went one at a time."
            )
        remarks += conclusion.doubts_of(inquiry)
        rest = conclusion.rest_of(inquiry)
        if rest and not rest.passed:
            how = "fails in a new way" if rest.other else "cannot be judged"
            remarks.append(f"Without what was found, the bad setup {how}, so there may be more to fix.")
        return remarks


def _with_companions(narrowed: Change, member: Change) -> Change:
    moved = member.moved_with
    if moved and narrowed.name != member.name:
        moved = tuple(sorted({*moved, member.name} - {narrowed.name}))
    return structs.replace(narrowed, moved_with=moved)


def _nothing_to_search(comparison: Comparison) -> tuple[Status, str]:
    if comparison.count:
        return "no_candidates", "Nothing that differs can be varied. The reason for each is below."
    return (
        "no_differences",
        "The two setups do not differ. Compare another kind too: variables, config or lock files.",
    )
