"""`whybreak.capture`"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from whybreak.capsules.fields import fitting
from whybreak.capsules.machine import record_machine
from whybreak.capsules.packages import runtimes_used
from whybreak.capsules.privacy import Private
from whybreak.capsules.recording import Recorder
from whybreak.capsules.running import run_as_usual
from whybreak.capsules.variables import Hasher
from whybreak.errors import InputError
from whybreak.folders import can_be_written, holds_something_else, project_root, write_private
from whybreak.model.capsule import FORMAT, Capsule, Folder
from whybreak.report.saved import to_json
from whybreak.sources.capsule.decoding import decode


def capture(
    command: Sequence[str],
    output: Path | None,
    folder: Path,
    include: Sequence[str],
    salt: str | None,
    timeout: float | None,
    echo: tuple[int, int] | None,
) -> Capsule:
    if not command:
        raise InputError("There is no command to run. Put it after --, as in: whybreak capture -- pytest -q")
    if salt == "":
        raise InputError("--salt is empty, so anyone could test guesses against the hashes.")
    if timeout is not None and not timeout > 0:
        raise InputError("--timeout must be more than 0.")
    if output:
        _check_output(output)
    project = project_root(folder)
    recorder = Recorder(project, folder, command, secrets=[salt] if salt else [])
    try:
        within = fitting(recorder.working_folder(), Folder, "such a name")
    except Private as why:
        raise InputError(f"The working folder cannot be named in public: {why}. Run from another one.") from None
    environment = recorder.environment
    with ThreadPoolExecutor() as pool:
        machine = pool.submit(record_machine, project, environment)
        hasher = pool.submit(lambda: Hasher(salt) if salt else None)
        # Edits are taken first, since the command may write files. Packages come last, since it may install them.
        repository = recorder.repository(output and output.absolute())
        run = recorder.run(run_as_usual(command, folder, environment, echo, timeout), within)
        programs = runtimes_used(command, folder, project, environment)
        capsule = recorder.capsule(run, repository, machine.result(), programs, include, hasher.result())
    data = to_json(capsule)
    decode(data, "What was captured")
    if output:
        write_private(output, data)
    return capsule


def _check_output(path: Path) -> None:
    if not can_be_written(path):
        raise InputError(f"{path} cannot be written as a file.")
    if holds_something_else(path, FORMAT.encode()):
        raise InputError(f"{path} exists and is no capsule, so it is not overwritten. Choose another path.")
