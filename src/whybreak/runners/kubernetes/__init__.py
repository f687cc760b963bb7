"""Run trials in a cluster: in a pod that exists, or each as a Job of its own."""

from collections.abc import Iterator
from contextlib import contextmanager

from whybreak.errors import InputError
from whybreak.runners.kubernetes.cluster import Cluster
from whybreak.runners.kubernetes.jobs import JobRunner
from whybreak.runners.kubernetes.lease import Lease
from whybreak.runners.kubernetes.pod import PodRunner
from whybreak.runners.kubernetes.watcher import PodWatcher
from whybreak.runners.runner import Runner, Venue


@contextmanager
def open_runner(venue: Venue) -> Iterator[Runner]:
    options = venue.options
    if options.sandbox and not venue.trusted:
        raise InputError(
            "A cluster is no sandbox: a capsule's command could reach all that its pods can. "
            "Use --docker-image, or add --no-sandbox if you trust the capsule."
        )
    cluster = Cluster(options.kube_context, options.kube_namespace)
    if options.kube_pod:
        yield PodRunner(venue, cluster)
    else:
        lease = Lease(cluster, str(options.kube_image))
        with PodWatcher(cluster, lease.selector) as pods, lease:
            yield JobRunner(venue, cluster, lease, pods)
