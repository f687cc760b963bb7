"""A virtual environment's folder. Its Python is not run, so it may come from another machine."""

import re

from whybreak.installed import folders_of, packages_in
from whybreak.model.pypi import PythonPackages
from whybreak.model.runtime import Runtimes
from whybreak.model.setup import Part, Setup
from whybreak.sources.document import Document
from whybreak.sources.pypi.reading import text_of


def read(document: Document) -> Setup:
    assert document.path
    parts: list[Part] = [PythonPackages(document.label, packages_in(folders_of(document.path), document.project))]
    file = document.path / "pyvenv.cfg"
    settings = text_of(Document(str(file), document.project, file)) if file.is_file() else ""
    if version := re.search(r"^version(?:_info)? *= *(\d+\.\d+(?:\.\d+)?)", settings, re.MULTILINE):
        parts.append(Runtimes(document.label, {"python": version[1]}))
    return Setup(document.label, tuple(parts))
