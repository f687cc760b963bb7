"""Run one step: the command line in this process, so that a cancelled job reaches it, and then the results."""

import json
import os
import secrets
import sys
from collections.abc import Mapping
from pathlib import Path

from whybreak.action import job
from whybreak.action.inputs import arguments_of, shell_syntax
from whybreak.cli import bisect, group
from whybreak.errors import InputError
from whybreak.report import words
from whybreak.report.formats import explain
from whybreak.report.saved import read_report


def run(inputs: Mapping[str, str], folder: Path) -> int:
    folder.mkdir(exist_ok=True)
    arguments = arguments_of(inputs, folder, folder / f"report-{secrets.token_hex(4)}.json")
    if warning := shell_syntax(inputs):
        job.annotate("warning", warning)
    errors: list[str] = []
    with job.shielded(folder):
        code = group.run(arguments, errors.append)
    if errors:
        job.annotate("error", errors[0])
    elif arguments[0] == "bisect":
        # `args` may have chosen another path.
        options = bisect.command.make_context("bisect", arguments[1:], resilient_parsing=True).params
        if (path := Path(options["report_json"]).absolute()).is_file():
            _publish(path)
    return code


def _publish(path: Path) -> None:
    report = read_report(path)
    members = {(c.kind, c.name, c.file, c.path) for cause in report.causes for c in cause.changes}
    job.set_outputs(
        {
            "report-path": path,
            "repro-path": os.path.abspath(report.repro_path) if report.repro_path else "",
            "failure-inducing-count": len(members),
            "command-executions": report.runs.total,
            "cache-hits": report.cache_hits,
        }
    )
    job.add_summary(explain(report, "markdown"))
    if report.status != "found":
        job.annotate("error", words.headline(report))


def main() -> int:
    job.open_log()
    # The user's command gets the job's variables, and none of the action's.
    del os.environ["WHYBREAK_PYTHON"]
    inputs = {name.lower(): str(value) for name, value in json.loads(os.environ.pop("WHYBREAK_INPUTS")).items()}
    try:
        return run(inputs, Path(os.environ["RUNNER_TEMP"], "whybreak"))
    except InputError as error:
        job.annotate("error", str(error))
        return 1


if __name__ == "__main__":
    sys.exit(main())
