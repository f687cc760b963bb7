"""A virtual environment's folder. Its Python is not run, so it may come from another machine."""

from whybreak.installed import folders_of, packages_in
from whybreak.model.pypi import PythonPackages
from whybreak.sources.document import Document


def read(document: Document) -> PythonPackages:
    assert document.path
    return PythonPackages(document.label, packages_in(folders_of(document.path), document.project))
