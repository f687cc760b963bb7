import json

import pytest

import whybreak
from tests.sources.env.reading import CORE, load, values
from whybreak.errors import InputError
from whybreak.model.setup import Unknown

pytestmark = pytest.mark.usefixtures("project")


def test_quotes_and_hashes_are_data_in_printenv_and_syntax_in_dotenv():
    line = 'A="b" # c\n'
    assert values(CORE + line) == {"A": '"b" # c'}
    assert values(CORE + line, format="dotenv") == {"A": "b"}
    assert values(line) == {"A": "b"}
    assert values(line, format="printenv") == {"A": '"b" # c'}


@pytest.mark.parametrize("path", ['PATH="/bin"', "export PATH=/bin"])
def test_a_quoted_or_exported_path_marks_a_dotenv_file(path):
    (part,) = load(f'{path}\nHOME=/h\nA="b"\n').parts
    assert (part.values["A"], part.complete) == ("b", False)


@pytest.mark.parametrize(
    ("text", "wanted", "note"),
    [
        ("A=one\ntwo\nB=1\n", {"A": "one\ntwo", "B": "1"}, "part of the value above them: A."),
        ("A=token\n\nB=1\n", {"A": "token\n", "B": "1"}, "part of the value above them: A."),
        ("A=[db]\nhost=x\n", {"A": "[db]", "host": "x"}, "host: read as variables"),
        ("A=1\r\nB=2\n", {"A": "1\r", "B": "2"}, "A: the carriage return"),
        ("\n# mine\nA=1\n\nB=2\n", {"A": "1", "B": "2"}, "taken for layout"),
        ("A='b c'\n", {"A": "'b c'"}, "A: the quotes were read as part"),
        ("A=Z\udcfcrich\n", {"A": "Z\udcfcrich"}, "A: not UTF-8"),
    ],
)
def test_what_printenv_leaves_in_doubt_is_never_guessed_silently(text, wanted, note):
    assert values(CORE + text) == wanted
    assert note in " ".join(load(CORE + text).notes)


def test_a_name_that_is_stated_twice_has_no_known_value():
    assert isinstance(values(CORE + "A=1\nB=x\nA=2\n")["A"], Unknown)


def test_the_padded_end_of_wrapped_base64_is_no_variable():
    key = "QUJD" * 19 + "\n" + "ZW5kcw=="
    assert values(f"{CORE}KEY={key}\nDATA=\n") == {"KEY": key, "DATA": ""}


def test_the_output_of_the_next_command_is_no_part_of_the_dump():
    assert values(f"me@box:~$ env\n{CORE}A=1\nme@box:~$ make\nCC=gcc\nfailed\n") == {"A": "1"}


@pytest.mark.parametrize("value", ["***", "[MASKED]", "<redacted>", "postgres://u:***@db/app", "Bearer ***"])
def test_a_masked_value_is_unknown(value):
    assert values(f"A={value}\nCRON=* * * * *\nGLOB=**/*\n") == {"A": Unknown(), "CRON": "* * * * *", "GLOB": "**/*"}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.env", "A=1\n\n\nhunter2 is here\n", "a.env, line 4: expected NAME=value"),
        ("a.env", "A=1\nhunter2\n", "a.env, line 2: expected NAME=value"),
        ("settings", "A=1\nB=2\nhunter2 is here\n", "settings, line 3"),
        ("a.env", 'A=1\nB="hunter2\n', "line 2: the value of B lacks its closing quote"),
        ("dump", 'declare -x A="1"\ndeclare -x B="hunter2\n', "dump, line 2"),
        ("dump", f"{CORE}IFS=$' '\nOPTIND=1\nPPID=1\n", "a shell's `set`"),
        ("dump", "A=1\0hunter2\0", "dump, record 2"),
        ("a.json", '[{"Id": "1", "Config": {"Env": [\n"A=hunter2" "B=2"]}}]', "a.json, line 2, column 13"),
        ("a.json", json.dumps([{"Id": "1", "Config": {"Env": []}}] * 2), "2 containers or images"),
        ("dump", "\nName        Value\n----        -----\nA           hunter2...\n", "cmd /c set"),
    ],
)
def test_a_broken_file_is_refused_with_the_place_and_without_the_value(name, text, message):
    with pytest.raises(InputError, match=message) as refusal:
        load(text, name)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Caddyfile", "example.com {\n  respond ok\n}\n"),
        ("run", f"#!/bin/sh\n{CORE}exec app\n"),
        ("app.ini", f"[main]\n{CORE}"),
        ("app.json", '{"Env": ["test"], "port": 1}'),
    ],
)
def test_a_config_file_is_no_snapshot(name, text):
    assert load(text, name).parts[0].kind == "config"


def test_a_part_of_a_shells_listing_is_read_too():
    assert values("export A='it'\\''s'\nexport B=$'x\\ty'\n") == {"A": "it's", "B": "x\ty"}


@pytest.mark.parametrize("wrap", [lambda e: e, lambda e: {"Env": e}, lambda e: {"Id": "1", "Config": {"Env": e}}])
def test_docker_inspect_is_read_through_its_format_option_too(wrap):
    assert values(json.dumps(wrap(["PATH=/bin", "A=b=c", "UNSET"])), "a.json") == {"PATH": "/bin", "A": "b=c"}


def test_windows_names_match_in_any_letter_case(project):
    project.write("good", CORE + "TZ=UTC\nMODE=a\n")
    project.write(
        "bad", b"=C:=C:\\app\r\nComSpec=C:\\cmd.exe\r\nPath=C:\\bin\r\nTz=UTC\r\nMode=b\r\nCITY=Z\x81rich\r\n"
    )
    result = whybreak.diff("good", "bad")
    assert [change.name for change in result.changes] == ["MODE"]
    assert "code page" in {entry.name: entry.reason for entry in result.not_varied}["CITY"]
