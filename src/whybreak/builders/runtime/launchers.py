"""A folder for PATH that holds one runtime and nothing else.

The runtime's own folder will not do: `/usr/bin` in front of PATH would change every other program too.
"""

import hashlib
import os
import shlex
import tempfile
from contextlib import suppress
from pathlib import Path

from whybreak import system
from whybreak.builders.runtime.probe import Installation
from whybreak.builders.runtime.versions import Version
from whybreak.folders import cache_folder, remove
from whybreak.runners.runner import Site


def launchers(name: str, chosen: Installation, own: Installation | None, site: Site) -> Path:
    """npm stays the site's own, under the site's own Node, since a new npm crashes under an old Node.

    The scripts that it runs find the chosen Node on PATH.
    """
    if system.WINDOWS and site.is_host:
        return chosen.program.parent
    links, scripts = [name], {}
    if name == "python" and (version := Version.parse(chosen.version)):
        links += ["python3", "python" + ".".join(map(str, version.numbers[:2]))]
    if (keeper := own if own and own.npm else chosen).npm:
        for tool in ("npm", "npx"):
            words = shlex.join(map(str, (keeper.program, keeper.npm.with_name(f"{tool}-cli.js"))))
            scripts[tool] = f'#!/bin/sh\nexec {words} "$@"\n'
    digest = hashlib.sha256(ascii((chosen.program, links, scripts)).encode()).hexdigest()[:16]
    folder = cache_folder() / "runtimes" / site.key / "bin" / digest
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(dir=folder.parent))
        for link in links:
            (draft / link).symlink_to(chosen.program)
        for tool, script in scripts.items():
            (draft / tool).write_bytes(os.fsencode(script))
            (draft / tool).chmod(0o755)
        draft.chmod(0o755)
        with suppress(OSError):  # another process was quicker
            draft.rename(folder)
        remove(draft)
    return folder
