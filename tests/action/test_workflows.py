"""action.yml, the repository's workflow and those of the docs, linted by actionlint and run by act."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from filelock import FileLock

ROOT = Path(__file__).parents[2]
DEPENDENCY_UPDATE, CAPTURE = re.findall(
    r"```yaml\n(.*?)```", (ROOT / "docs" / "github-action.md").read_text("utf-8"), re.DOTALL
)
pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or os.geteuid() != 0 or not shutil.which("micromamba"),
    reason="act is installed with micromamba, and runs as root on Linux",
)


@pytest.fixture(scope="session")
def wheels(tmp_path_factory):
    """All that the workflows install. They have no network."""
    root = tmp_path_factory.getbasetemp()
    folder = (root.parent if "PYTEST_XDIST_WORKER" in os.environ else root) / "action-wheels"
    ours = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    needed = [*ours["build-system"]["requires"], *ours["project"]["dependencies"], "pytest", "six==1.16.0"]
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            for requirements in (needed, ["six==1.11.0"]):
                pip = [sys.executable, "-m", "pip", "wheel", "--quiet", "--wheel-dir", f"{folder}.new"]
                subprocess.run([*pip, *requirements], check=True)
            os.rename(f"{folder}.new", folder)
    return folder


def copy_action(folder):
    shutil.copytree(ROOT / "src", folder / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("action.yml", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)


@pytest.fixture
def act(project, tmp_path, wheels):
    """Runs a workflow. Local actions stand in for GitHub's own, which cannot be fetched."""
    copy_action(tmp_path / "whybreak")
    (tmp_path / "artifacts").mkdir()
    stand_ins = {
        "actions/setup-python@v6": f'cd "$RUNNER_TEMP"; {sys.executable} -m venv job; echo $PWD/job/bin >>$GITHUB_PATH',
        "actions/upload-artifact@v4": f'cp "${{{{ inputs.path }}}}" "{tmp_path}/artifacts/${{{{ inputs.name }}}}"',
    }
    options = [f"--local-repository=OWNER/whybreak@main={tmp_path / 'whybreak'}"]
    for name, script in stand_ins.items():
        inputs = {key: {"description": key} for key in ("name", "path", "python-version")}
        steps = [{"shell": "bash", "run": script}]
        (tmp_path / name).mkdir(parents=True)
        (tmp_path / name / "action.yml").write_text(
            yaml.dump({"name": name, "inputs": inputs, "runs": {"using": "composite", "steps": steps}})
        )
        options.append(f"--local-repository={name}={tmp_path / name}")
    (tmp_path / "uv.toml").write_text(f"no-index = true\nfind-links = ['{wheels}']\n")
    offline = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(wheels), "UV_CONFIG_FILE": str(tmp_path / "uv.toml")}

    def run(workflow, *arguments):
        project.write(".github/workflows/test.yml", workflow.encode())
        project.commit()
        done = subprocess.run(
            [ROOT / ".ci/services/action.sh", project.path, ".github/workflows/test.yml", *options, *arguments],
            env=os.environ | offline,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=900,
        )
        print(done.stdout)
        return done

    return run


def test_our_own_job_passes_and_the_action_leaves_a_job_as_it_was(project, act):
    copy_action(project.path)
    project.setups({"A": "0"}, {"A": "1"}, noise=2)
    project.script("""
        print("::set-output name=cache-hits::printed")
        print(sys.argv[1:], sys.prefix.endswith("/job"), env("A"))
    """)
    state = "command -v python; python -m pip list; echo $PATH; git status --porcelain"
    workflow = yaml.safe_load((ROOT / ".github/workflows/ci.yml").read_text())
    workflow["on"] = workflow.pop(True)
    steps = workflow["jobs"]["action"]["steps"]
    steps[1:1] = [{"uses": "actions/setup-python@v6"}, {"run": f'({state}) >"$RUNNER_TEMP/before"'}]
    inputs = {
        "good": "good.env",
        "bad": "bad.env",
        "command": """python app.py "two words" '$(touch a)' `id` $HOME""",
        "contains": "['two words', '$(touch a)', '`id`', '$HOME'] True 1",
        "args": "--verbose",
    }
    steps += [
        {"uses": "./", "with": inputs},
        {"uses": "./", "with": inputs, "id": "again"},
        {"run": "test ${{ steps.again.outputs.cache-hits }} -gt 0"},
        {"run": f'({state}) | diff - "$RUNNER_TEMP/before"'},
    ]
    done = act(yaml.dump(workflow), "--job", "action", "--matrix", "os:ubuntu-latest")
    assert done.returncode == 0
    assert "| `FEATURE_CACHE` | `0` | `1` |" in done.stdout
    assert "| `A` | `0` | `1` |" in done.stdout
    assert "| ::set-output name=cache-hits::printed" in done.stdout
    assert "\x1b[" not in done.stdout


@pytest.fixture
def red_update(project):
    project.write("test_six.py", "import six\n\ndef test_text():\n    assert six.ensure_str(b'a') == 'a'\n")
    project.write("requirements.txt", "pytest\nsix==1.16.0\n")
    project.commit()
    project.write("requirements.txt", "pytest\nsix==1.11.0\n")


def test_the_documented_workflow_names_the_culprit_of_a_red_update(act, red_update, tmp_path):
    done = act(DEPENDENCY_UPDATE, "pull_request")
    report = json.loads((tmp_path / "artifacts" / "whybreak-report").read_bytes())
    assert done.returncode == 1
    assert [change["name"] for cause in report["causes"] for change in cause["changes"]] == ["six"]
    assert "| `six` | `1.16.0` | `1.11.0` |" in done.stdout


def test_the_documented_workflow_captures_a_failing_job(project, act, red_update, tmp_path):
    # act checks out by copying only where no `ref` is given.
    assert act(re.sub(r" +with:\n +ref: .*\n", "", CAPTURE), "push").returncode == 1
    shown = project.run("inspect", tmp_path / "artifacts" / "capsule").stdout
    assert "test_text" in shown
    assert "1.11.0" in shown
