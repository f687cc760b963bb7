"""Write a run as a shell script, on the functions of `launcher.sh`."""

import os
import re
import secrets
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path, PurePosixPath
from shlex import join, quote
from typing import IO

from whybreak.builders import Provision
from whybreak.model.plan import Plan
from whybreak.runners.environment import Places, environment_of

SHELL = ["sh", "-c", 'eval "$(read -r size && head -c "$size")"']
"""What a container is told to run. It reads a size and then a script, and leaves the rest of its input to that."""
Attachment = Callable[[IO[bytes]], object]

_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_SHELLS_OWN = re.compile(
    r"BASH(OPTS|PID|_(?!ENV$)\w+)?|DIRSTACK|EPOCH(REALTIME|SECONDS)|E?UID|FUNCNAME|GROUPS|HISTCMD|LINENO|OPTIND"
    r"|PIPESTATUS|PPID|PS[12]|S?RANDOM|SECONDS|SHELLOPTS|IFS|wb_\w+"
)
"""Variables that some shell refuses, changes or obeys."""


@cache
def _functions() -> str:
    lines = (line.strip() for line in Path(__file__).with_name("launcher.sh").read_text().splitlines())
    return "\n".join(line for line in lines if line and not line.startswith("#"))


class Script:
    """Steps are added in the order in which they happen. All that they leave is removed when the script ends."""

    def __init__(self, temporary: str = "/tmp") -> None:
        self.tag = str(secrets.randbits(56) | 1 << 56)
        self._own = f"{temporary}/whybreak-{self.tag}"
        self.temporary = f"{self._own}/tmp"
        self.attachments: list[Attachment] = []
        self.collected: list[str] = []
        self._head = [_functions(), f"wb_tag={self.tag} wb_own={quote(self._own)} wb_undo="]
        self._steps: list[str] = []
        self._sends: list[str] = []

    def __bytes__(self) -> bytes:
        """One block, so that none of it runs if it arrives cut short."""
        return os.fsencode("\n".join(["{", *self._head, *self._steps, "}"]))

    def add(self, *lines: str) -> "Script":
        self._steps += lines
        return self

    def cleaner(self) -> "Script":
        """A script that ends this one's processes and undoes its steps."""
        other = Script()
        other.tag, other._head = self.tag, self._head
        return other.add("wb_end", "wb_clean", "wb_say ended 0")

    def begin(self, folder: str) -> None:
        self._must(f"cd {quote(folder)}", f"Cannot enter {folder}")
        self.add("unset OLDPWD", "wb_begin")

    def later(self, step: str) -> None:
        self.add(f"wb_later {quote(step)}")

    def unpack(self, archive: Attachment, folder: str) -> None:
        self.attachments.append(archive)
        self._must(f"wb_receive | (cd {quote(folder)} && tar xzof -)", "Cannot unpack the project")

    def write(self, path: str, data: bytes | None) -> None:
        """In a container that is thrown away."""
        if data is None:
            self._must(f"rm -f {quote(path)}", f"Cannot remove {path}")
        else:
            self.attachments.append(lambda spool: spool.write(data))
            folder = str(PurePosixPath(path).parent)
            self._must(f"mkdir -p {quote(folder)} && wb_receive >{quote(path)}", f"Cannot write {path}")

    def lend(self, path: str, data: bytes | None) -> None:
        """In a container that others use: only where there is no file, and only for this run."""
        advice = "Trials never replace a pod's files. Choose a new path with --config-output, or use --kube-image"
        self._must(f"[ ! -e {quote(path)} ] && [ ! -L {quote(path)} ]", f"{path} exists. {advice}")
        if data is not None:
            self._remove_new_folders(path)
            self.later(f"rm -f {quote(path)}")
            self.write(path, data)

    def collect(self, name: str, path: str) -> None:
        """Bring a file back if this run writes it. One that is there already is put aside meanwhile."""
        here, aside = quote(path), quote(f"{path}.whybreak-{self.tag}")
        self._remove_new_folders(path)
        self.add(f"if [ -f {here} ]; then")
        self._must(f"mv {here} {aside}", f"Cannot move the old {path} out of the way")
        self.later(f"mv -f {aside} {here}")
        self.add("else")
        self.later(f"[ ! -f {here} ] || rm -f {here}")
        self.add("fi")
        self._sends.append(f"wb_send {len(self.collected)} {here}")
        self.collected.append(name)

    def run(self, launch: str, stdin: Attachment | None) -> None:
        """`launch` is the text that `launch_of` gives, or a line that reads it."""
        source = quote(f"{self._own}/stdin") if stdin else "/dev/null"
        if stdin:
            self.attachments.append(stdin)
            self._must(f"wb_receive >{source}", "Cannot store the standard input")
        self.add(f"wb_command() {{\n{launch}\n}}", f"wb_run {source}", *self._sends, 'wb_say ended "$wb_status"')

    def run_on_terminal(self, launch: str) -> None:
        """Nobody listens for our words but the user."""
        self.add('wb_say() { [ "$1" != failed ] || echo "$2" >&2; }', f"(\n{launch}\n)")

    def _must(self, step: str, failure: str) -> None:
        self.add(f"{step} || wb_fail {quote(failure)}")

    def _remove_new_folders(self, path: str) -> None:
        for folder in (quote(str(parent)) for parent in reversed(PurePosixPath(path).parents[:-1])):
            self.add(f"[ -e {folder} ] || wb_later {quote(f'rmdir {folder} 2>/dev/null')}")


def changes_of(inherited: Mapping[str, str], plan: Plan, provision: Provision, places: Places) -> dict[str, str | None]:
    """What a run sets and unsets. The container's other variables never travel."""
    whole = environment_of(inherited, plan, provision, places, ":")
    names = [*plan.variables, *provision.variables, *(["PATH"] if provision.path else [])]
    return {name: whole.get(name) for name in names}


def launch_of(argv: Sequence[str], variables: Mapping[str, str | None], usual_path: str) -> str:
    """The lines that set the variables and become the command. Only what no shell can set goes through `env`."""
    plain = {n: v for n, v in variables.items() if _NAME.fullmatch(n) and not _SHELLS_OWN.fullmatch(n)}
    odd = [word for n, v in variables.items() if n not in plain and v is None for word in ("-u", n)]
    odd += ["--", *(f"{n}={v}" for n, v in variables.items() if n not in plain and v is not None)]
    lines = [f"unset {name}" if value is None else f"export {name}={quote(value)}" for name, value in plain.items()]
    wrapper = f'"$wb_env" {join(odd)} ' if len(odd) > 1 else ""
    return "\n".join(
        [
            "wb_env=$(command -v env)" if wrapper else "",
            *lines,
            f"wb_find {quote(argv[0])} {quote(usual_path)}",
            "wb_say started",
            f"exec {wrapper}{join(argv)} 2>&1",
        ]
    )
