"""Each shell is started for real, on a terminal, and is sent a Tab."""

import os
import select
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

SETUP = {
    "bash --norc -i": 'eval "$(whybreak completion bash)"',
    "zsh -f -i": 'autoload compinit; compinit -uD; eval "$(whybreak completion zsh)"',
    "fish --no-config -i": "whybreak completion fish | source",
}
TYPED = {
    "expl": "explain",
    "explain --format mark": "explain --format markdown",
    "bisect --good stag": "bisect --good staging.env",
    "--good staging.env --max-ti": "--good staging.env --max-time",
    "diff --format tom": "diff --format toml",
    "--config-o": "--config-output",
}


@pytest.mark.parametrize("shell", SETUP)
def test_tab_completes_commands_options_choices_and_files(project, tmp_path, shell):
    if sys.platform != "linux" or not shutil.which(shell.split()[0]):
        pytest.skip(f"needs {shell.split()[0]} on Linux")
    project.write("staging.env", "A=1")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    terminal, inside = os.openpty()
    process = subprocess.Popen(
        ["setsid", "--ctty", *shell.split()],
        env={"PATH": path, "HOME": str(tmp_path), "TERM": "xterm"},
        stdin=inside,
        stdout=inside,
        stderr=inside,
    )

    def enter(keys, name):
        """Type a line that writes to a file, and give what it wrote."""
        os.write(terminal, f"{keys} > {name}\r".encode())
        shown, deadline, file = b"", time.monotonic() + 120, project.path / name
        while not (file.exists() and file.read_text()):
            assert time.monotonic() < deadline, shown
            shown += os.read(terminal, 2**16) if select.select([terminal], [], [], 0.05)[0] else b""
        return file.read_text().strip()

    try:
        enter(f"{SETUP[shell]}; echo ready", "ready")
        # Ctrl-A and Ctrl-E put `echo` before the completed line.
        lines = [enter(f"whybreak {typed}\t\x01echo \x05", f"line{n}") for n, typed in enumerate(TYPED)]
    finally:
        process.kill()
        process.wait()
        os.close(terminal)
        os.close(inside)
    assert lines == [f"whybreak {completed}" for completed in TYPED.values()]
