"""Which of the project's folders a pair of lock files is about."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from whybreak.factors.factor import Context
from whybreak.sources.npm.manifest import relative

_ONLY_DESCRIBES = re.compile(r"\.|package\.json$|.*(lock|shrinkwrap)|pnpm-workspace|.*\.env$")


def root_of(roots: Sequence[str], context: Context) -> str:
    """`roots` are where the files lie, the bad one first. Either may be a copy that was saved somewhere else."""
    folders = [Path(os.path.normpath(context.project / root)) for root in roots]
    named = [relative(folder, context.project) for folder in folders if folder.is_relative_to(context.project)]
    upward = (context.folder, *context.folder.parents)
    above = [relative(folder, context.project) for folder in upward if folder.is_relative_to(context.project)]

    def has_code(root: str) -> bool:
        return any(not _ONLY_DESCRIBES.match(path.name) for path in (context.source / root).glob("*"))

    order = [
        *(root for root in named if root in above),
        *(root for root in named if has_code(root) or named.count(root) > 1),
        *above,
        *named,
    ]
    return next((root for root in order if (context.source / root / "package.json").exists()), [*order, "."][0])
