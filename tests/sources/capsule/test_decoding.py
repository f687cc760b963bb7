import json
from pathlib import Path

import jsonschema
import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

import whybreak
from whybreak.sources.capsule.decoding import decode

SAMPLE = Path(__file__).with_name("version-1.json")
TEXT = SAMPLE.read_text()
SCHEMA = Path(__file__).parents[3] / "docs" / "capsule.schema.json"


def leaves(tree):
    if isinstance(tree, dict | list):
        return [leaf for branch in (tree.values() if isinstance(tree, dict) else tree) for leaf in leaves(branch)]
    return [tree]


def test_a_version_1_capsule_is_still_read_whole():
    assert json.loads(msgspec.json.encode(whybreak.inspect(SAMPLE))) == json.loads(TEXT)


def test_the_published_schema_is_the_readers_and_admits_what_is_captured(project):
    schema = json.loads(SCHEMA.read_bytes())
    assert schema == json.loads(
        json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(whybreak.Capsule)})
    )
    whybreak.capture("false", "c.json")
    for capsule in (TEXT, Path("c.json").read_text()):
        jsonschema.validate(json.loads(capsule), schema)


def test_inspect_shows_all_of_it_and_runs_nothing(project):
    done = project.run("inspect", SAMPLE, env={"PATH": ""})
    for text in (leaf.strip() for leaf in leaves(json.loads(TEXT)) if isinstance(leaf, str)):
        assert text in done.stdout or text == "whybreak-capsule"
    assert project.json("diff", SAMPLE, SAMPLE, env={"PATH": ""})["changes"] == []


def test_a_capsule_cannot_write_control_codes_to_the_terminal(project):
    project.write(
        "c.json", TEXT.replace("wrong day", "\\u001b[2J\\u202e").replace("notes.txt", "\\u001b]0;\\r").encode()
    )
    for arguments in (["inspect", "c.json"], ["inspect", "--json", "c.json"], ["diff", SAMPLE, "c.json"]):
        done = project.run(*arguments)
        assert done.returncode == 0
        assert done.stdout.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    "data",
    [
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        json.dumps(json.loads(TEXT), sort_keys=True).encode(),
        f"\n\n{TEXT}\n\n".encode(),
    ],
    ids=["bom and crlf", "utf-16", "one line with sorted keys", "blank lines"],
)
def test_a_capsule_is_the_same_however_it_was_saved(project, data):
    project.write("attachment.txt", data)
    assert whybreak.inspect("attachment.txt") == whybreak.inspect(SAMPLE)
    assert whybreak.diff(SAMPLE, "attachment.txt").changes == ()


@given(st.integers(1, len(TEXT.rstrip()) - 1))
def test_a_truncated_capsule_is_said_to_be_cut_short(length):
    with pytest.raises(whybreak.InputError, match=r"c\.json is cut short at line"):
        decode(TEXT[:length].encode(), "c.json")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TEXT.replace('"version": 1,', '"version": 2, "more": 1,'), "version 2.*Upgrade whybreak"),
        (f"```json\n{TEXT}```\n", "line 1: there is text around"),
        (TEXT + "Thanks!", "there is text around"),
        (TEXT.replace('"app",', '"app"'), "line 8: the capsule is damaged"),
        (TEXT.replace('"CI": "",', '"CI": "", "CI": "1",'), "same key twice"),
        ("<!DOCTYPE html>", "address of the raw file"),
        ("", "it is empty"),
        ('{"causes": []}', "is no capsule"),
        ("[" * 100_000, "not a valid capsule"),
        (TEXT + " " * 2**24, "larger than the limit of 16 MB"),
    ],
    ids=lambda value: value if len(value) < 40 else "",
)
def test_what_is_no_whole_capsule_gets_a_clear_error(project, text, message):
    project.write("c.json", text.encode())
    with pytest.raises(whybreak.InputError, match=message):
        whybreak.inspect("c.json")


PATHS = [
    "../x",
    "a/../../x",
    "/etc/x",
    ".git/config",
    "a/.GIT/hooks/x",
    "..\\x",
    "C:/x",
    "-x",
    "a//b",
    "a\n",
    "",
    "<<home>>",
]
SPECIFIERS = ["--registry=x", "-e", "1.0 --pre", "file:../x", "https://example.invalid/x", "../x", "1.0.0\n", ""]
REFUSED = [
    *((old, new) for old in ("app", ".venv", "old.txt", "web", ".", "node_modules/run-async") for new in PATHS),
    *((old, new) for old in ("setuptools", "75.6.0", "run-async", "2.4.0", "20.18.1") for new in SPECIFIERS),
    *(("0123456789abcdef0123456789abcdef01234567", new) for new in ("--upload-pack=x", "HEAD", "a" * 40 + "\n")),
    *(("LANG", new) for new in ("A=B", "", "A\0", "--bind", "A\nB")),
    *(("sh", new) for new in ("", "--bind", "a\0project\0", "\ud800")),
    ("Asia/Kolkata", "../../x"),
    ("node", "ruby"),
    ("old.txt", "app/due.py/x/.."),
    ("check.sh", "app/due.py/x"),
    ("salt_id", "unknown_field"),
]


def test_no_field_can_leave_the_workspace_or_become_an_option():
    for old, new in REFUSED:
        assert json.dumps(old) in TEXT
        with pytest.raises(whybreak.InputError, match="not a valid capsule"):
            decode(TEXT.replace(json.dumps(old), json.dumps(new), 1).encode(), f"{old!r} as {new!r}")
