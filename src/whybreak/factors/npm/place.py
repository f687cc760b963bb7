"""Which of the project's folders a pair of lock files is about."""

import os
from collections.abc import Sequence
from pathlib import Path

from whybreak.factors.factor import Context
from whybreak.sources.npm.manifest import relative


def root_of(roots: Sequence[str], context: Context) -> str:
    """`roots` are where the files lie, the bad one first. Either may be a copy that was saved somewhere else."""
    folders = [Path(os.path.normpath(context.project / root)) for root in roots]
    inside = [folder for folder in folders if folder.is_relative_to(context.project)]
    above = [folder for folder in (context.folder, *context.folder.parents) if folder.is_relative_to(context.project)]
    apart = len(set(inside)) > 1
    order = [*(f for f in inside if f in above), *(inside * (not apart)), *above, *inside]
    real = (
        folder for folder in order if (context.source / relative(folder, context.project) / "package.json").exists()
    )
    return relative(next(real, order[0] if order else context.project), context.project)
