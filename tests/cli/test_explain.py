import json

import pytest

import whybreak
from tests.report.reports import SAMPLE, saying
from whybreak.report.saved import to_json


def test_it_repeats_a_search_without_running_it_or_showing_its_secrets(project, tmp_path):
    command = project.script(f"""
        open({str(tmp_path / "ran")!r}, "w")
        sys.exit("Error: refused " + env("API_TOKEN") if env("API_TOKEN").startswith("bad") else 0)
    """)
    setups = project.setups({"API_TOKEN": "good-3f9a1c77"}, {"API_TOKEN": "bad-5e2b8d41"}, noise=2)
    searched = project.run(*setups, "--contains", "refused", "--report-json", "report.json", "--", *command)
    (tmp_path / "ran").unlink()

    shown = {f: project.run("explain", "report.json", "--format", f).stdout for f in ("terminal", "markdown", "html")}
    assert set(searched.stdout.splitlines()) < set(shown["terminal"].splitlines())
    assert "Matcher     output contains refused" in shown["terminal"]
    for text in shown.values():
        assert "API_TOKEN" in text
        assert "5e2b8d41" not in text
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(("name", "format"), [("a/r.HTML", "html"), ("r.md", "markdown"), ("r.txt", "terminal")])
def test_the_ending_of_the_output_chooses_the_format(project, name, format):
    done = project.run("explain", SAMPLE, "--output", name)
    assert (done.returncode, done.stdout) == (0, "")
    assert (project.path / name).read_text("utf-8") == whybreak.explain(SAMPLE, format)


def test_a_file_in_the_way_is_kept_unless_it_is_an_earlier_rendering(project):
    project.write("notes.md", "my notes on whybreak")
    for format in ("markdown", "html", "markdown"):
        project.run("explain", SAMPLE, "--format", format, "--output", "notes.md")
    assert [data for name, data in project.contents().items() if "orig" in name] == [b"my notes on whybreak"]


def test_a_document_is_utf8_whatever_the_terminal_is(project):
    done = project.run("explain", SAMPLE, "--format", "markdown", env={"PYTHONIOENCODING": "ascii"})
    assert "bad − both" in done.stdout


def test_a_report_can_be_piped_in_and_printed_as_json(project):
    done = project.run("explain", "-", "--json", input=SAMPLE.read_text("utf-8"))
    assert json.loads(done.stdout)["causes"][0]["changes"][1]["name"] == "TZ"


def test_a_report_without_a_cause_is_still_explained_and_its_control_codes_are_spelled_out(project):
    project.write("report.json", to_json(saying("\x1b]0;title\x07\r")))
    done = project.run("explain", "report.json")
    assert done.returncode == 0
    assert done.stdout.replace("\n", "").isprintable()
    assert r"\x1b]0;title\x07\r" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.json"], "missing.json cannot be read"),
        (["cut.json"], "cut.json, line 4, is damaged"),
        (["report.json", "-o", "./report.json"], "would be overwritten"),
        (["report.json", "-o", "cut.json/r.md"], "cannot be written"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(project, arguments, message):
    project.write("report.json", SAMPLE.read_bytes())
    project.write("cut.json", b"".join(SAMPLE.read_bytes().splitlines(keepends=True)[:3]))
    before = project.contents()
    done = project.run("explain", *arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert message in done.stderr
    assert project.contents() == before


def test_the_api_refuses_an_unknown_format():
    with pytest.raises(whybreak.InputError, match="Choose from terminal, markdown, html"):
        whybreak.explain(SAMPLE, "pdf")
