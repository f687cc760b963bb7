"""Print the changes of the version that is about to be released."""

import subprocess
import sys
from pathlib import Path


def current_version():
    return subprocess.check_output(["make", "version"], text=True).strip()


def changes():
    sections = Path("CHANGES.md").read_text().split("## ")[1:]
    return dict(section.split("\n", 1) for section in sections)


if __name__ == "__main__":
    notes = changes().get(current_version())
    if notes is None:
        sys.exit("CHANGES.md has no section for this version.")
    print(notes.strip())
