"""No workspace at all: trials run in the project itself."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from whybreak.builders import Provision
from whybreak.errors import SetupError
from whybreak.folders import remove, write_private
from whybreak.model.plan import Plan
from whybreak.trial.workspace.view import View


class InPlace:
    def __init__(self, project: Path, scratch: Path) -> None:
        self._project, self._scratch = project, scratch

    @contextmanager
    def view(self, plan: Plan, provision: Provision) -> Iterator[View]:
        """A plan's file may be written only where the user has none."""
        paths = {self._project / name: data for name, data in plan.files.items() if not os.path.isabs(name)}
        taken = [*(path for path in paths if os.path.lexists(path)), *provision.grafts]
        if taken:
            raise SetupError(f"--in-place never replaces your files, and trials would replace {taken[0]}.")
        temporary = Path(tempfile.mkdtemp(dir=self._scratch, prefix=""))
        try:
            for path, data in paths.items():
                if data is not None:
                    write_private(path, data)
            yield View(self._project, temporary)
        finally:
            for path in (*paths, temporary):
                remove(path)
