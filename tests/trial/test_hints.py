import json
import sys

import pytest

from tests.project import causes, needs

HIDDEN = "'QUOTA_' + 'LIMIT'"
"""The name, as no search of the source will find it."""


def search(project, command, bad=(("QUOTA_LIMIT", "1"),), *options):
    report = project.bisect(*project.setups({}, bad, noise=45), "-v", *options, "--", *command)
    assert causes(report) == [sorted(dict(bad))]
    return report["runs"]["search"], report["stderr"]


def python(project, source):
    project.write("app.py", f"import os, sys\n{source}\n")
    return [sys.executable, "app.py"]


def test_a_cause_that_the_error_names_takes_at_most_two_runs(project):
    runs, said = search(project, project.script(f"assert not env({HIDDEN}), {HIDDEN} + ' is too low'"))
    assert runs <= 2 and "QUOTA_LIMIT goes early because the error names it" in said


def test_a_variable_that_python_read_goes_first(project):
    runs, said = search(project, python(project, f"sys.exit(bool(os.getenv({HIDDEN})))"))
    assert runs <= 2 and "the command read it" in said


@needs("node")
def test_a_variable_that_node_read_goes_first(project):
    project.write("app.js", f"const all = {{...process.env}}; process.exit(process.env[{HIDDEN}] ? 1 : 0)")
    runs, said = search(project, ["node", "app.js"])
    assert runs <= 3 and "the command read it" in said


def test_a_variable_that_a_compiled_program_may_read_goes_first(project):
    runs, said = search(project, ["ls", "-l"], {"TIME_STYLE": "nonsense-word"})
    assert runs <= 2 and "compiled in" in said


def test_a_runtimes_own_switch_goes_first(project):
    runs, said = search(project, python(project, "sys.exit(not __debug__)"), {"PYTHONOPTIMIZE": "1"})
    assert runs <= 2 and "runtimes obey it" in said


def test_a_variable_that_the_failing_line_uses_goes_before_others_that_were_read(project):
    names = [f"{chr(65 + i * 7 % 26)}_NOISE_{i}" for i in range(20)]
    source = f"others = [os.getenv(name) for name in {names}]\nlimit = os.getenv('QUOTA_LIMIT')\nassert not limit, 'no'"
    runs, said = search(project, python(project, source))
    assert runs <= 2 and "the failing line uses it" in said


@pytest.mark.parametrize("runtime", ["python", pytest.param("node", marks=needs("node"))])
def test_a_variable_goes_first_if_a_package_of_the_traceback_read_it(project, runtime):
    if runtime == "python":
        project.write("site-packages/strict/__init__.py", f"import os\nassert not os.getenv({HIDDEN}), 'no'")
        command = python(project, "sys.path.append('site-packages'); import strict")
    else:
        project.write("node_modules/strict/index.js", f"if (process.env[{HIDDEN}]) throw new Error('no')")
        command = ["node", "-e", "require('strict')"]
    assert "a package on the way to the error read it" in search(project, command)[1]


def test_a_setting_goes_first_if_the_error_has_words_of_its_name(project):
    keys = [f"option_{letter}" for letter in "abcdefghijklmnop"]
    for name, value in (("good.json", False), ("bad.json", True)):
        project.write(name, json.dumps(dict.fromkeys([*keys, "noUnusedLocals"], value)))
    command = ["sh", "-c", "! grep -q 's.: true' bad.json || { echo 'error: a local is unused'; exit 1; }"]
    report = project.bisect("--good", "good.json", "--bad", "bad.json", "--", *command)
    assert (causes(report), report["runs"]["search"] <= 2) == ([["/noUnusedLocals"]], True)


def test_a_variable_goes_first_if_the_program_gathers_those_with_its_prefix(project):
    runs, said = search(project, python(project, "sys.exit(any(k.startswith('QUOTA_') for k in dict(os.environ)))"))
    assert runs <= 3 and "the project's source names its prefix" in said


def test_a_variable_that_only_says_who_works_here_goes_after_others_that_were_read(project):
    command = python(project, f"os.getenv('EDI' + 'TOR'); sys.exit(bool(os.getenv({HIDDEN})))")
    said = project.bisect("-v", *project.setups({}, {"EDITOR": "vi", "QUOTA_LIMIT": "1"}), "--", *command)["stderr"]
    assert said.index("Hint: QUOTA_LIMIT") < said.index("Hint: EDITOR")


@pytest.mark.parametrize("runtime", ["python", pytest.param("node", marks=needs("node"))])
def test_picking_a_variable_from_a_listing_counts_as_a_read_and_copying_them_all_does_not(project, runtime):
    source = """env = os.environ; copies = {**env}, env.copy(), [*env.items()]
sys.exit(any(env[name] for name in env if name.endswith("A_LIMIT")))"""
    script = """const env = process.env, copies = [{...env}, Object.entries(env)]; for (name in env) env[name];
process.exit(+Object.keys(env).some((name) => name.endsWith("A_LIMIT") && env[name]))"""
    said = search(project, python(project, source) if runtime == "python" else ["node", "-e", script])[1]
    assert said.count("the command read it") == 1 and "Hint: QUOTA_LIMIT" in said


def test_a_setting_goes_first_if_the_source_holds_its_value(project):
    others = [f"option_{letter}" for letter in "abcdefghijklmnop"]
    project.write("good.json", json.dumps(dict.fromkeys([*others, "way"], False)))
    project.write("bad.json", json.dumps(dict.fromkeys(others, True) | {"way": "threading"}))
    command = python(project, "sys.exit('threading' in open('bad.json').read())")
    report = project.bisect("-v", "--good", "good.json", "--bad", "bad.json", "--", *command)
    assert "/way goes early because the project's source holds its value" in report["stderr"]


def test_misleading_hints_convict_nobody(project):
    command = project.script(f"env('H_NOISE_1'); assert not env({HIDDEN}), 'H_NOISE_1 and O_NOISE_2 are wrong'")
    assert "H_NOISE_1 goes early" in search(project, command)[1]


def test_no_hints_observes_nothing(project):
    command = python(project, "assert 'sitecustomize' not in sys.modules; sys.exit('QUOTA_LIMIT' in os.environ)")
    assert "Hint" not in search(project, command, {"QUOTA_LIMIT": "1"}, "--no-hints")[1]


def test_observing_keeps_the_users_own_start_up_file_and_stops_after_the_baselines(project, tmp_path):
    project.write("site/sitecustomize.py", "import sys; sys.mine = True")
    log = tmp_path / "log"
    source = f"""
print("WHYBREAK_PROBE" in os.environ, sys.mine, os.environ["PYTHONPATH"], file=open({str(log)!r}, "a"))
sys.exit("QUOTA_LIMIT" in os.environ)"""
    search(project, python(project, source), {"QUOTA_LIMIT": "1"}, "--env=PYTHONPATH=site")
    lines = [line.split() for line in log.read_text().splitlines()]
    assert {line[1] for line in lines} == {"True"}
    assert {tuple(line) for line in lines[2:]} == {("False", "True", "site")}


@pytest.mark.parametrize("name", ["PYTHONPATH", "NODE_OPTIONS"])
def test_a_command_that_notices_being_observed_gets_the_same_answer(project, name):
    command = ["sh", "-c", f'test -z "${name}$QUOTA_LIMIT"']
    report = project.bisect(*project.setups({}, {"QUOTA_LIMIT": "1"}), f"--env={name}=", "--", *command)
    assert causes(report) == [["QUOTA_LIMIT"]] and report["flakiness"] is None


def test_a_failure_that_observing_hides_is_not_taken_for_flaky(project):
    command = ["sh", "-c", 'test -n "$PYTHONPATH" || test -z "$QUOTA_LIMIT"']
    report = project.bisect(*project.setups({}, {"QUOTA_LIMIT": "1"}), "--env=PYTHONPATH=", "--", *command)
    assert causes(report) == [["QUOTA_LIMIT"]] and report["flakiness"] is None
