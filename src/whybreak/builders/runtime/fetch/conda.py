"""Python from conda-forge. py-rattler works in a process of its own, since its threads ignore interrupts."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from whybreak.builders.runtime.fetch.supplier import Machine, Supplier, output_of
from whybreak.builders.runtime.versions import Version, releases_in
from whybreak.errors import BuildError

_CHANNEL = "conda-forge"
_SUBDIRS = {"linux": ("linux-64", "linux-aarch64"), "darwin": ("osx-64", "osx-arm64"), "win32": ("win-64", "win-arm64")}


def _rattler(machine: Machine, downloads: Path, *arguments: str | Path) -> str:
    if machine.musl or machine.system not in _SUBDIRS:
        raise BuildError("it has no builds for this system")
    subdir = _SUBDIRS[machine.system][machine.arm]
    return output_of([sys.executable, "-P", "-m", __name__, subdir, machine.glibc or "", downloads, *arguments])


def _releases(machine: Machine, downloads: Path) -> set[Version]:
    return releases_in(_rattler(machine, downloads).split())


def _fetch(version: Version, machine: Machine, downloads: Path, draft: Path, final: Path) -> Path:
    _rattler(machine, downloads, str(version), draft / "prefix", final)
    return draft / "prefix"


CONDA_FORGE = Supplier(_CHANNEL, _releases, _fetch)


def _channel() -> str:
    """conda-forge, at the mirror that the user's conda settings name."""
    import yaml

    settings: dict[str, Any] = {}
    for file in (Path.home() / ".condarc", Path.home() / ".mambarc", Path(os.environ.get("CONDARC", ""))):
        with suppress(OSError):
            settings |= yaml.safe_load(os.path.expandvars(file.read_text("utf-8"))) or {}
    base = (settings.get("custom_channels") or {}).get(_CHANNEL)
    base = base or os.environ.get("CONDA_CHANNEL_ALIAS") or settings.get("channel_alias")
    return f"{base.rstrip('/')}/{_CHANNEL}" if base else _CHANNEL


async def _work(subdir: str, glibc: str, downloads: str, version: str = "", prefix: str = "", final: str = "") -> None:
    """Print the releases or, given one, install it."""
    import rattler

    client = rattler.Client.from_config(rattler.Config.load_from_default_locations("pixi"), max_retries=1, timeout=900)
    gateway = rattler.Gateway(Path(downloads, "conda-index"), client=client)
    subdirs = [rattler.Subdir(subdir), rattler.Subdir("noarch")]
    if not version:
        for records in await gateway.query([_channel()], subdirs[:1], ["python"], recursive=False):
            print(*(record.version for record in records))
        return
    virtual = [found.into_generic() for found in rattler.VirtualPackage.detect()]
    if glibc:  # the site's, which may be a container on another system
        facts = {"__unix": "0", "__linux": "5", "__glibc": glibc}
        virtual = [
            rattler.GenericVirtualPackage(rattler.PackageName(n), rattler.Version(v), rattler.BuildString("0"))
            for n, v in facts.items()
        ]
    # The channel files PyPy and free-threaded builds under the same name.
    build = "*_cp3??" if tuple(map(int, version.split(".")[:2])) >= (3, 13) else "*"
    specs = [f'python[version="=={version}", build="{build}"]']
    solved = await rattler.solve([_channel()], specs, gateway, subdirs, virtual_packages=virtual)
    await rattler.install(
        solved,
        prefix,
        cache_dir=Path(prefix).parent / "packages",
        platform=subdirs[0],
        alternative_target_prefix=final,
        execute_link_scripts=False,
        show_progress=False,
        client=client,
    )


if __name__ == "__main__":
    import asyncio

    try:
        asyncio.run(_work(*sys.argv[1:]))
    except Exception as error:
        print(f"error: {error}", file=sys.stderr, flush=True)
        os._exit(1)
    sys.stdout.flush()
    os._exit(0)  # its threads can crash an interpreter that is shutting down
