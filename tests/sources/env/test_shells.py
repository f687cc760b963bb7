"""Dumps that real shells make."""

import os
import shutil
import subprocess

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import whybreak
from tests.sources.env.reading import EXPECTED, values

EXACT = {
    "bash": ["bash", "-c", "declare -x"],
    "posix": ["bash", "--posix", "-c", "export -p"],
    "dash": ["dash", "-c", "export -p"],
    "zsh": ["zsh", "-fc", "export -p"],
    "nul": ["env", "-0"],
    "proc": ["cat", "/proc/self/environ"],
}
FORMS = {**EXACT, "printenv": ["printenv"], "env": ["bash", "-c", "env"]}
MACHINE = {"PATH": "/usr/bin:/bin", "HOME": "/home/dev", "LOGNAME": "dev", "LC_ALL": "C.UTF-8"}
AWKWARD = {
    "BYTES": os.fsdecode(bytes(range(14, 256))),
    "SETTINGS": "[db]\nhost=here\nPORT=5\n\n# done",
    "MESSAGE": "Fix it\n\n$ make\nsee https://example.com/?a=b\n",
    "WITH_CR": "yes\r",
    "JSON": '{\n  "a": "b=c"\n}',
    "MANPATH": "/usr/share/man::/usr/share/a b",
    "QUOTED": "'a' \"b\" `c` $(d) !e \\",
    "dotted.Name": "1",
    "BASH_FUNC_greet%%": '() {  echo "a\n}\nX=1";\n cat <<E\nY=3\n}\nE\n\n}',
}
pytestmark = pytest.mark.skipif(
    not (all(map(shutil.which, ("bash", "dash", "zsh"))) and os.path.exists("/proc/self")), reason="needs the shells"
)


def dump(form, environment):
    return subprocess.run(FORMS[form], env=environment, capture_output=True, check=True).stdout


@pytest.mark.parametrize("form", FORMS)
def test_one_environment_in_any_form_gives_no_differences(project, form):
    environment = {**MACHINE, **EXPECTED, **AWKWARD}
    project.write("one", dump(form, environment))
    for other in FORMS:
        project.write("other", dump(other, environment))
        assert whybreak.diff("one", "other").changes == (), other


@pytest.mark.parametrize("form", FORMS)
def test_a_changed_line_within_a_value_is_a_difference(project, form):
    project.write("one", dump("nul", {**MACHINE, **EXPECTED}))
    project.write("other", dump(form, {**MACHINE, **EXPECTED, "CA_CERT": EXPECTED["CA_CERT"].replace("ZW5", "ZW6")}))
    assert [change.name for change in whybreak.diff("one", "other").changes] == ["CA_CERT"]


@pytest.mark.parametrize("form", EXACT)
@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.lists(st.sampled_from([*b"\\\\''\"$` \t\n\r\x01\x1c\x7fCM-n0()", *range(128, 256, 4), 0xA7, 0x8A]))))
def test_any_bytes_come_back_from_a_form_that_quotes(project, form, codes):
    wanted = {f"V{at}": os.fsdecode(bytes(value).replace(b"\r\n", b"\n")) for at, value in enumerate(codes)}
    found = values(dump(form, {**MACHINE, **wanted}))
    assert {name: found.get(name) for name in wanted} == wanted


def test_an_exported_function_is_one_variable(project):
    script = 'f() { echo "it\'s\n}\nA=1"; cat <<-"E"\nB=2\n}\nE\n}; g() { :; }; export -f f g; export C=3; "$@"'
    read = [
        values(subprocess.check_output(["bash", "-c", script, "-", *command], env=MACHINE))
        for command in (["env"], ["env", "-0"])
    ]
    assert read[0] == read[1]
    assert {"BASH_FUNC_f%%", "BASH_FUNC_g%%", "C"} <= read[0].keys()


@pytest.mark.parametrize(
    ("command", "wanted"),
    [
        (["bash", "-c", "declare -ix N=3; declare -ax A=(1 'b c)'); export U; declare -x"], {"N": "3"}),
        (["zsh", "-fc", "typeset -UTx N n=(a 'b c') ,; typeset -rx A=1; export -p"], {"N": "a,b c", "A": "1"}),
    ],
)
def test_a_shells_special_variables_read_as_a_program_gets_them(project, command, wanted):
    found = values(subprocess.check_output(command, env=MACHINE))
    assert {name: found[name] for name in "NAU" if name in found} == wanted


def test_the_environment_of_a_running_process_is_read_from_proc(project):
    project.write("good", dump("dash", {**MACHINE, "MODE": "a"}))
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, env={**MACHINE, "MODE": "b"}) as process:
        (change,) = project.json("diff", "good", f"/proc/{process.pid}/environ")["changes"]
    assert (change["name"], change["good"], change["bad"]) == ("MODE", "a", "b")


def test_a_sorted_dump_never_gives_a_value_the_lines_of_another(project):
    environment = {**MACHINE, **EXPECTED}
    project.write("one", dump("nul", environment))
    project.write("other", subprocess.check_output(["sh", "-c", "printenv | sort"], env=environment))
    result = whybreak.diff("one", "other")
    assert result.changes == ()
    assert "`sort` has scattered" in {entry.name: entry.reason for entry in result.not_varied}["CA_CERT"]
