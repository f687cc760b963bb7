import os
import subprocess

from whybreak.engine.reproduce import reproduce_line
from whybreak.model.difference import Difference
from whybreak.model.plan import HOME, PROJECT, Plan
from whybreak.model.report import Change
from whybreak.report.redact import Redactor
from whybreak.runners.runner import Entrance


def test_a_shell_finds_the_folders_that_a_line_names_and_expands_nothing_else(project):
    project.write("sub/file", "")
    project.commit()
    cause = [Difference("env:WHERE", Change("env", "WHERE", None, "as shown"))]
    plan = Plan(variables={"WHERE": f"{PROJECT}/a b:{HOME}/$x\n"})
    command = ["sh", "-c", 'printf "%s|" "$WHERE" "$@"', "sh", f"{PROJECT}/c", ""]
    line = reproduce_line(cause, plan, cause, {}, Entrance(), command, "sub", Redactor(), lambda name: True)
    printed = subprocess.check_output(["bash", "-c", line], text=True, env={**os.environ, "HOME": "/my home"})
    assert printed == f"{project.path}/a b:/my home/$x\n|{project.path}/c||"


def test_a_line_has_the_good_values_that_the_command_reads(project):
    command = project.script("sys.exit(env('MODE') == 'y' and 'LIMIT' in os.environ or env('API_TOKEN') == '')")
    good, bad = {"MODE": "x", "LIMIT": "5", "API_TOKEN": "plumtree"}, {"MODE": "y", "LIMIT": "50"}
    setups = project.setups(good, bad, noise=20)
    line = project.bisect(*setups, "--", *command)["causes"][0]["reproduce"]
    assert line.startswith("MODE=y LIMIT=5 /") and subprocess.run(["bash", "-c", line], check=False).returncode == 1
