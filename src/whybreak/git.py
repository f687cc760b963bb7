"""Ask git."""

import os
import shutil
import subprocess
from pathlib import Path

from whybreak.errors import InputError

_OF_ANOTHER_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
"""Set within a hook. With them, a checkout of ours would land in the user's repository."""


def git(folder: Path, *arguments: str, stdin: bytes = b"", user_config: bool = True) -> bytes:
    """The output of a git command, or an InputError with git's own words.

    Without `user_config`, no filter that the user has set up can be called on by a stranger's .gitattributes.
    """
    environment = {name: value for name, value in os.environ.items() if name not in _OF_ANOTHER_REPOSITORY}
    environment |= {} if user_config else {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=folder, env=environment, input=stdin, capture_output=True, check=False
        )
    except FileNotFoundError:
        raise InputError("git is needed for this, and is not on PATH.") from None
    if done.returncode:
        raise InputError(done.stderr.decode(errors="replace").strip().removeprefix("fatal: "))
    return done.stdout


def head_of(project: Path) -> str | None:
    """The commit that a project has checked out. None outside a repository, and before its first commit."""
    if not (project / ".git").exists() or not shutil.which("git"):
        return None
    try:
        return git(project, "rev-parse", "--verify", "--quiet", "HEAD").decode().strip()
    except InputError as error:
        if str(error):
            raise
        return None


def check_out(project: Path, commit: str, target: Path) -> Path:
    """Check out one of the project's commits. The project does not change, and its config is not copied."""
    try:
        name = git(project, "rev-parse", "--verify", "--end-of-options", f"{commit}^{{commit}}").decode().strip()
    except InputError:
        raise InputError(
            f"The commit {commit} is not in {project}. Run in a clone of the project, and fetch it."
        ) from None
    git(project, "init", "--quiet", "--template=", f"--object-format=sha{1 if len(name) == 40 else 256}", str(target))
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
    git(target, "checkout", "--quiet", "--detach", name, user_config=False)
    return target
