"""The options of a search. The command line and `whybreak.bisect` take the same ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import TypedDict

StrPath = str | PathLike[str]


@dataclass(frozen=True, kw_only=True)
class Options:
    format: str | Sequence[str | None] | None = None
    """For all pairs, or one for each."""
    config_output: StrPath | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    only: Sequence[str] = ()
    ignore: Sequence[str] = ()
    cwd: StrPath | None = None

    contains: str | None = None
    matches: str | None = None
    junit: StrPath | None = None
    any_failure: bool = False
    timeout: float | None = None

    repeat: int = 1
    verify: int | None = None
    max_runs: int | None = None
    max_time: float | None = None
    hints: bool = True
    narrow: bool = True
    focus: bool = True

    parallel: int = 1
    cache: bool = True
    cache_file: StrPath | None = None

    in_place: bool = False
    sandbox: bool = True
    network: bool = False
    docker_image: str | None = None
    docker_run_args: Sequence[str] = ()
    kube_image: str | None = None
    kube_pod: str | None = None
    kube_namespace: str | None = None
    kube_container: str | None = None
    kube_context: str | None = None

    report_json: StrPath | None = None
    write_repro: StrPath | None = None
    show_values: bool = False
    verbose: bool = False

    @property
    def outputs(self) -> dict[str, StrPath | None]:
        """By option, the files that a search writes."""
        return {name: getattr(self, name) for name in ("report_json", "write_repro", "config_output", "cache_file")}


class Keywords(TypedDict, total=False):
    """`Options` as keyword arguments, for type checkers."""

    format: str | Sequence[str | None] | None
    config_output: StrPath | None
    env: Mapping[str, str]
    only: Sequence[str]
    ignore: Sequence[str]
    cwd: StrPath | None
    contains: str | None
    matches: str | None
    junit: StrPath | None
    any_failure: bool
    timeout: float | None
    repeat: int
    verify: int | None
    max_runs: int | None
    max_time: float | None
    hints: bool
    narrow: bool
    focus: bool
    parallel: int
    cache: bool
    cache_file: StrPath | None
    in_place: bool
    sandbox: bool
    network: bool
    docker_image: str | None
    docker_run_args: Sequence[str]
    kube_image: str | None
    kube_pod: str | None
    kube_namespace: str | None
    kube_container: str | None
    kube_context: str | None
    report_json: StrPath | None
    write_repro: StrPath | None
    show_values: bool
    verbose: bool
