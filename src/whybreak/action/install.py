"""Install whybreak from the action's folder into an environment of its own, once for each job.

This runs as a script, before whybreak can be imported. The job's PATH and packages stay as they are.
"""

import hashlib
import os
import re
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

_FOR_THE_JOB = re.compile(
    r"PYTHON.*|PIP_(TARGET|PREFIX|ROOT|USER|PYTHON|REQUIREMENT|EDITABLE|NO_DEPS|REQUIRE_HASHES|(BUILD_)?CONSTRAINT)"
)
"""What the job tells pip of its own packages must not apply to ours. Where to fetch them from does."""


def install(source: Path, temporary: Path) -> Path:
    """The Python that has whybreak."""
    home = temporary / f"whybreak-{hashlib.sha256(os.fsencode(source)).hexdigest()[:12]}"
    scripts = Path(sysconfig.get_path("scripts", "venv", vars={"base": str(home)}))
    python, done = scripts / f"python{sysconfig.get_config_var('EXE') or ''}", home / "installed"
    if not done.exists():
        venv.create(home, clear=True, symlinks=os.name == "posix", with_pip=True)
        kept = {name: value for name, value in os.environ.items() if not _FOR_THE_JOB.fullmatch(name)}
        options = ["--quiet", "--no-input", "--no-compile", "--disable-pip-version-check"]
        subprocess.run([python, "-I", "-m", "pip", "install", *options, source], env=kept, check=True)
        done.touch()
    return python


def main() -> None:
    try:
        python = install(Path(__file__).resolve().parents[3], Path(os.environ["RUNNER_TEMP"]))
    except subprocess.CalledProcessError:
        sys.exit("::error::whybreak could not be installed. The reason is above.")
    with open(os.environ["GITHUB_OUTPUT"], "a", encoding="utf-8", newline="\n") as outputs:
        outputs.write(f"python={python.as_posix()}\n")


if __name__ == "__main__":
    main()
