"""Ask git."""

import os
import subprocess
from pathlib import Path

from whybreak.errors import InputError


def git(folder: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    """The output of a git command, or an InputError with git's own words."""
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, input=stdin, capture_output=True, check=False)
    except FileNotFoundError:
        raise InputError("git is needed for this, and is not on PATH.") from None
    if done.returncode:
        raise InputError(done.stderr.decode(errors="replace").strip().removeprefix("fatal: "))
    return done.stdout


def check_out(project: Path, commit: str, target: Path) -> Path:
    """Check out one of the project's commits. The project does not change, and its config is not copied."""
    try:
        name = git(project, "rev-parse", "--verify", "--end-of-options", f"{commit}^{{commit}}").decode().strip()
    except InputError:
        raise InputError(
            f"The commit {commit} is not in {project}. Run in a clone of the project, and fetch it."
        ) from None
    git(project, "init", "--quiet", "--template=", str(target))
    git(
        target,
        "fetch",
        "--quiet",
        "--depth=1",
        "--no-write-fetch-head",
        "--upload-pack=git -c uploadpack.allowAnySHA1InWant=true upload-pack",
        str(project),
        name,
    )
    git(target, "-c", f"core.hooksPath={os.devnull}", "checkout", "--quiet", "--detach", name)
    return target
