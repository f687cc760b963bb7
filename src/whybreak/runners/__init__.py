"""Start the command: here, in a sandbox, in Docker or in Kubernetes."""

import importlib
from contextlib import AbstractContextManager

from whybreak.runners.runner import OpenRunner, Runner, Venue


def open_runner(venue: Venue) -> AbstractContextManager[Runner]:
    """The runner that the options, and our trust in the setups, call for."""
    options = venue.options
    if options.docker_image:
        name = "docker"
    elif options.kube_image or options.kube_pod:
        name = "kubernetes"
    else:
        name = "local" if venue.trusted or not options.sandbox else "sandbox"
    opener: OpenRunner = importlib.import_module(f"{__name__}.{name}").open_runner
    return opener(venue)
