import os
import subprocess
import sys

import pytest
from uv import find_uv_bin

import whybreak
from tests.project import causes, needs
from tests.runtimes import MD4, OTHER_PYTHON, OWN_PYTHON, sides

pytestmark = needs("node", "npm")

OWN_NODE = subprocess.getoutput("node -p process.versions.node")


def change_of(report):
    assert len(causes(report)) == 1
    return report["causes"][0]["changes"][0]


def test_diff_lists_runtimes_and_the_tools_that_cannot_be_varied(here):
    good, bad = "nodejs lts/iron\npython 3.11.7\nruby 3.2.0\njq 1.7", "node 20\npython 3.12\nruby 3.3.0\njq 1.7"
    listed = here.json("diff", *sides(here, good, bad, ".tool-versions")[1::2])
    assert listed["changes"] == [{"kind": "runtime", "name": "python", "good": "3.11.7", "bad": "3.12"}]
    assert [entry["name"] for entry in listed["not_varied"]] == ["ruby"]


def test_the_first_bad_node_is_found_round_one_that_cannot_be_installed(here, tmp_path):
    broken = tmp_path / "NVM_DIR/versions/node/v16.20.3/bin/node"
    broken.parent.mkdir(parents=True)
    broken.touch()
    here.write(".nvmrc", "v16.20.1\n")
    here.commit()
    here.write(".nvmrc", "17.0.1\n")
    before = here.contents()
    change = change_of(here.bisect("--good", "main:.nvmrc", "--bad", ".nvmrc", "--", *MD4))
    assert (change["kind"], change["good"], change["bad"]) == ("runtime", "16.20.1", "17.0.1")
    assert (change["last_good"], change["first_bad"]) == ("16.20.2", "17.0.0")
    assert change["pin"] == "echo 16.20.2 > .nvmrc"
    assert "16.20.3" in change["note"]
    assert here.contents() == before


def test_a_downgrade_is_searched_backwards(here):
    needs_17 = ["node", "-e", "structuredClone(1)"]
    change = change_of(here.bisect(*sides(here, "nodejs 17.0.1", "nodejs 16.20.1", ".tool-versions"), "--", *needs_17))
    assert (change["last_good"], change["first_bad"], change["pin"]) == ("17.0.0", "16.20.2", "nodejs 17.0.0")


def test_this_machine_stands_for_the_side_that_is_left_out(here):
    here.write(".node-version", "16.20.2\n")
    report = whybreak.bisect(good=".node-version", command=MD4, narrow=False, write_repro="repro.nvmrc")
    (change,) = report.causes[0].changes
    assert (change.good, change.bad, change.first_bad) == ("16.20.2", OWN_NODE, None)
    assert (here.path / "repro.nvmrc").read_text() == f"{OWN_NODE}\n"


def test_a_series_that_this_machine_has_is_no_difference_from_it(here):
    here.write(".nvmrc", OWN_NODE.partition(".")[0])
    assert here.bisect("--bad", ".nvmrc", "--", *MD4)["status"] == "no_differences"


def test_a_runtime_that_both_sides_name_is_used_to_the_patch_release(here):
    command = ["node", "-e", "process.exit(+(process.version + process.env.MODE == 'v16.20.1bad'))"]
    report = here.bisect(
        *sides(here, "16.20.1", "v16.20.1"), *here.setups(bad={"MODE": "bad"}, noise=1), "--", *command
    )
    assert (causes(report), report["differences"]) == ([["MODE"]], 2)


def test_a_runtime_and_a_variable_can_be_one_cause(here):
    variables = here.setups(bad={"DIGEST": "md4"}, noise=3)
    command = ["node", "-e", "require('crypto').createHash(process.env.DIGEST || 'sha1')"]
    report = here.bisect(*sides(here, "16.20.2", "17.0.0"), *variables, "--", *command)
    assert causes(report) == [["DIGEST", "node"]]


def test_npm_scripts_run_under_the_chosen_node_and_npm_under_its_own(here):
    here.write("package.json", '{"scripts": {"test": "node test.js"}}')
    here.write("test.js", f"if (!process.env.npm_config_user_agent.includes('{OWN_NODE}')) process.exit(3);{MD4[2]}")
    assert causes(here.bisect(*sides(here, "16.20.2", "17.0.0"), "--verify", 1, "--", "npm", "test")) == [["node"]]


def test_a_node_that_is_named_by_its_path_is_replaced_too(here):
    path = subprocess.check_output(["node", "-p", "process.execPath"], text=True).strip()
    assert causes(here.bisect(*sides(here, "16.20.2", "17.0.0"), "--", path, *MD4[1:])) == [["node"]]


@pytest.mark.parametrize(
    ("bad", "reason"),
    [("16.99.0", "Node 16.99.0 cannot be had: no such release"), ("../../usr", "../../usr is no release of Node")],
)
def test_a_runtime_that_cannot_be_had_is_not_varied_and_the_rest_is_searched(here, bad, reason):
    command = ["node", "-e", "process.exit(+(process.version + process.env.MODE == 'v16.20.2bad'))"]
    report = here.bisect(*sides(here, "16.20.2", bad), *here.setups(bad={"MODE": "bad"}, noise=1), "--", *command)
    (entry,) = report["not_varied"]
    assert causes(report) == [["MODE"]]
    assert entry["name"] == "node" and entry["reason"].startswith(reason)
    assert entry["reason"].endswith("every trial uses Node 16.20.2")


def test_two_files_of_one_side_must_agree(here):
    done = here.run("bisect", *sides(here, 18, 20), *sides(here, "node 18", "node 22", ".tool-versions"), "--", *MD4)
    assert (done.returncode, ".nvmrc names node 20, and .tool-versions names 22" in done.stderr) == (1, True)


def test_a_second_python_is_convicted(here):
    command = ["python", "-c", f"import platform; assert platform.python_version() != {OTHER_PYTHON!r}"]
    series = OWN_PYTHON.rpartition(".")[0]
    report = here.bisect(*sides(here, series, OTHER_PYTHON, ".python-version"), "--no-narrow", "--", *command)
    assert change_of(report) == {"kind": "runtime", "name": "python", "good": series, "bad": OTHER_PYTHON}
    assert f"In trials, Python {series} is {OWN_PYTHON}." in report["notes"]


def environment(folder, *packages):
    """The variables of a user who has activated a virtual environment with these packages."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    subprocess.run([find_uv_bin(), "pip", "install", "-q", "--python", folder, *packages], check=True)
    return {"PATH": f"{folder / 'bin'}:{os.environ['PATH']}", "VIRTUAL_ENV": str(folder)}


@pytest.mark.parametrize("program", ["python", "{}/bin/python", "tabulate"])
def test_installed_packages_follow_python_so_that_it_is_not_blamed_for_their_absence(here, tmp_path, program):
    variables = environment(tmp_path / "shared", "markupsafe==3.0.2", "tabulate==0.9.0", "six==1.16.0")
    source = f"""
        import importlib.util, markupsafe._speedups
        assert not importlib.util.find_spec("s" + "ix")
        if (env("MODE"), sys.version.split()[0]) == ("bad", {OTHER_PYTHON!r}): os._exit(1)
        """
    here.script(source, "site/sitecustomize.py" if program == "tabulate" else "app.py")
    command = [program.format(tmp_path / "shared"), "--help" if program == "tabulate" else "app.py"]
    setups = [*sides(here, OWN_PYTHON, OTHER_PYTHON, ".python-version"), *here.setups(bad={"MODE": "bad"}, noise=0)]
    report = here.bisect(*setups, "--env", "PYTHONPATH=site", "--no-narrow", "--", *command, env=variables)
    assert causes(report) == [["MODE", "python"]]


def test_the_users_own_environment_is_left_in_use_when_python_does_not_change(here, tmp_path):
    variables = environment(tmp_path / "shared", "six==1.16.0")
    source = f"import os, sys; assert sys.prefix == {variables['VIRTUAL_ENV']!r}; sys.exit('MODE' in os.environ)"
    setups = [*sides(here, OWN_PYTHON, OWN_PYTHON, ".python-version"), *here.setups(bad={"MODE": "bad"}, noise=0)]
    assert causes(here.bisect(*setups, "--", "python", "-c", source, env=variables)) == [["MODE"]]


@pytest.mark.parametrize(("on_node_14", "cause"), [("size", ["MODE"]), ("host", ["MODE", "node"])])
def test_a_runtime_is_not_blamed_for_how_it_words_an_exception(here, on_node_14, cause):
    """Node 14 says "Cannot read property 'size' of undefined", and 16 "properties of undefined (reading 'size')"."""
    here.write("app.js", f"if (process.env.MODE) undefined[process.version < 'v16' ? '{on_node_14}' : 'size']")
    setups = [*sides(here, "14.21.3", "16.20.2"), *here.setups(bad={"MODE": "odd"}, noise=1)]
    assert causes(here.bisect(*setups, "--no-narrow", "--", "node", "app.js")) == [cause]


def test_a_runtime_is_not_blamed_for_wholly_other_words(here):
    variables = here.setups({"OPTIONS": "{}"}, {"OPTIONS": "[1,]"}, noise=0)
    command = ["node", "-e", "JSON.parse(process.env.OPTIONS)"]
    report = here.bisect(*sides(here, "16.20.2", OWN_NODE), *variables, "--no-narrow", "--", *command)
    assert causes(report) == [["OPTIONS"]]
