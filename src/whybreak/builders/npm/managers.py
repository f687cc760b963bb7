"""The release of Yarn or pnpm that a project uses, and how each is told to install without running scripts."""

import json
import re
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from whybreak.builders.npm.store import Store
from whybreak.errors import BuildError, SetupError
from whybreak.model.npm import VERSION, NpmPackage
from whybreak.model.npm_graph import NeedsInstall
from whybreak.sources.npm.manifest import manifest_in, words

PACKAGES = {"yarn": "yarn", "berry": "@yarnpkg/cli-dist", "pnpm": "pnpm"}
PNPM = {
    "NODE_ENV": "development",
    "npm_config_virtual_store_dir": "node_modules/.pnpm",  # elsewhere it would be the user's own
    "npm_config_enable_global_virtual_store": "false",
}
BERRY = {
    "YARN_IGNORE_PATH": "1",
    "YARN_ENABLE_GLOBAL_CACHE": "false",  # Plug'n'Play's map must point into the project
    "YARN_CACHE_FOLDER": ".yarn/cache",
    "YARN_ENABLE_IMMUTABLE_INSTALLS": "false",
    "YARN_ENABLE_TELEMETRY": "false",
    "YARN_ENABLE_COLORS": "false",
}


def program_of(need: NeedsInstall, store: Store) -> Path:
    """The project's own copy, else the release that it names, else the one on PATH, else the lock file's usual."""
    with suppress(OSError):
        own = re.search(r"""^yarnPath: *["']?([^"'\r\n]+)""", (need.settings / ".yarnrc.yml").read_text(), re.MULTILINE)
        if need.manager == "berry" and own and (need.settings / own[1]).is_file():
            return need.settings / own[1]
    command = "pnpm" if need.manager == "pnpm" else "yarn"
    try:
        unpacked = store.get(NpmPackage(PACKAGES[need.manager], version := _version(need, command, store)))
        native = [name for name in unpacked.facts.spare if name.startswith("@pnpm/exe.")]
        if not native:
            return unpacked.folder / unpacked.programs[command]
        with store.client.project({}) as folder:
            query = "`${process.platform}-${process.arch}`"
            platform = store.client.run(["node", "-p", query], folder, "node").decode().strip()
        return next(store.get(NpmPackage(f"@pnpm/exe.{platform}", version)).folder.glob("pnpm*"))
    except BuildError as error:
        raise SetupError(f"This lock file needs {command}, but {error}", error.output) from None


def _version(need: NeedsInstall, command: str, store: Store) -> str:
    def fits(version: str) -> bool:
        major = version.partition(".")[0]
        newer = need.usual == "10" and major.isdigit() and int(major) >= 9  # these all write the same lock file
        return bool(VERSION.fullmatch(version)) and (major == need.usual or newer)

    named = str(manifest_in(need.source).get("packageManager")).removeprefix(f"{command}@").partition("+")[0]
    if fits(named):
        return named
    with store.client.project({}) as folder:
        with suppress(BuildError):
            found = (program := shutil.which(command)) and store.client.run([program, "--version"], folder, command)
            if found and fits(found.decode().strip()):
                return found.decode().strip()
        listed = store.client.npm(folder, "view", "--json", f"{PACKAGES[need.manager]}@{need.usual}", "version")
    return max(words(json.loads(listed)), key=lambda version: list(map(int, re.findall(r"\d+", version))))


def launch(program: Path, node: str = "node") -> list[str]:
    return [node, str(program)] if program.suffix in (".js", ".cjs", ".mjs") else [str(program)]


def install_command(need: NeedsInstall, mutex: Path) -> tuple[list[str], Mapping[str, str]]:
    """Arguments and variables. Yarn fills in what a lock file lacks and drops what is spare, and changes no more."""
    if need.manager == "berry":
        return ["install", "--mode=skip-build"], BERRY
    if need.manager == "yarn":
        options = ["--ignore-scripts", "--ignore-engines", "--non-interactive", "--production=false", "--no-progress"]
        return ["install", *options, f"--mutex=file:{mutex}"], {"YARN_IGNORE_PATH": "1"}
    frozen = "--frozen-lockfile" if need.exact else "--no-frozen-lockfile"
    return ["install", frozen, "--ignore-scripts", "--ignore-pnpmfile", "--prefer-offline"], PNPM
