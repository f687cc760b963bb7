import io
import json
from contextlib import suppress
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

import whybreak
from tests.report.reports import SAMPLE, saying
from tests.report.schema import schema
from whybreak.report import saved

PUBLISHED = json.loads((Path(__file__).parents[2] / "docs" / "report.schema.json").read_bytes())
TEXT = SAMPLE.read_text("utf-8")


def read(data):
    return saved.read_stream(io.BytesIO(data), "r.json")


def edited(**fields):
    return json.dumps(json.loads(TEXT) | fields).encode()


def test_a_version_1_report_is_read():
    report = whybreak.read_report(SAMPLE)
    assert [(c.name, c.bad, c.narrowed) for c in report.causes[0].changes] == [
        ("FEATURES", "search,export,cache,beta", ("cache",)),
        ("TZ", "UTC", None),
    ]
    assert (report.status, report.differences, report.runs.total, report.exit_code) == ("found", 7, 19, 0)


def test_what_is_written_is_read_back():
    report = saying("é \u202e \x9b [\n 1,\n 2\n ] \U0001f600")
    assert read(saved.to_json(report)) == report


def test_the_published_schema_is_that_of_the_model():
    assert json.loads(schema()) == PUBLISHED, "Run: python -m tests.report.schema > docs/report.schema.json"


def test_the_schema_admits_reports_and_nothing_less():
    for data in (TEXT, saved.to_json(saying("x"))):
        jsonschema.validate(json.loads(data), PUBLISHED)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"version": 1, "status": "found"}, PUBLISHED)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_report_that_powershell_redirected_is_read(encoding):
    assert read(TEXT.replace("\n", "\r\n").encode(encoding)) == whybreak.read_report(SAMPLE)


def test_only_the_fixed_keys_are_needed_and_unknown_ones_are_passed_over():
    fields = {key: value for key, value in json.loads(TEXT).items() if key in saved.FIXED_KEYS} | {"later": 1}
    fields["causes"] = [{"verified": True, "changes": [{"kind": "env", "name": "TZ", "good": None, "bad": "UTC"}]}]
    report = read(json.dumps(fields).encode())
    assert all("UTC" in whybreak.explain(report, format) for format in ("terminal", "markdown", "html"))


REFUSED = {
    "r.json is empty": b" \n",
    "line 3, is damaged: it ends too early": b'{\n"version": 1,\n"status": "fou',
    "line 1, is damaged: it is not valid JSON": b"$ whybreak bisect --json\n" + TEXT.encode(),
    "line 2, is damaged: it is not UTF-8": b'{\n"status": "\xff"}',
    "nested too deeply": b"[" * 200_000,
    "no whybreak report": b'{"version": 1, "changes": [], "not_varied": []}',
    "version 2 report.*Upgrade": edited(version=2, status="new"),
    "no version 0": edited(version=0),
    "it lacks command, differences": b'{"version": 1, "status": "found", "causes": []}',
    r"Expected `int`, got `str` - at `\$.runs.total`": edited(runs={"total": "19"}),
    r"at `\$.seconds`": edited(seconds=float("nan")),
    "surrogates": edited(message="\ud800"),
    "names none": edited(causes=[]),
    "positions lie outside": edited(varied=[]),
    "trial 1 applies": edited(trials=[{"purpose": "search", "applied": [[0, 10**12]], "outcome": "bug"}]),
}


@pytest.mark.parametrize("message", REFUSED)
def test_an_unsound_report_is_refused_with_the_reason(message):
    with pytest.raises(whybreak.InputError, match=message):
        read(REFUSED[message])


def test_an_oversized_report_is_refused(monkeypatch):
    monkeypatch.setattr(saved, "MOST_BYTES", 2**20)
    with pytest.raises(whybreak.InputError, match="over 1 MB"):
        read(b" " * 2**21)


@given(st.integers(0, len(TEXT)), st.integers(0, 40), st.sampled_from(["", "-", "9" * 30, "null", "[]", '"', "1e400"]))
def test_any_damage_is_refused_or_still_renders(start, length, filler):
    with suppress(whybreak.InputError):
        report = read((TEXT[:start] + filler + TEXT[start + length :]).encode())
        assert all(whybreak.explain(report, format) for format in ("terminal", "markdown", "html"))
