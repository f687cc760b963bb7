"""Read a dump as the command line does."""

import json
from pathlib import Path

from whybreak import sources
from whybreak.sources.document import locate

SAMPLES = Path(__file__).with_name("samples")
EXPECTED = json.loads((SAMPLES / "expected.json").read_text(encoding="utf-8"))
CORE = "HOME=/home/dev\nPATH=/usr/bin:/bin\nPWD=/\n"
CORE_VALUES = {"HOME": "/home/dev", "PATH": "/usr/bin:/bin", "PWD": "/"}


def load(content, name="dump", format=None):
    """The setup of a file in the current folder."""
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode("utf-8", "surrogateescape"))
    return sources.load(locate(name, Path.cwd()), format)


def values(content, name="dump", format=None):
    """Without the variables of `CORE`."""
    (part,) = load(content, name, format).parts
    return {name: value for name, value in part.values.items() if CORE_VALUES.get(name) != value}
