"""The registries, credentials and network settings in the user's own pip and uv configuration."""

import configparser
import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

import platformdirs

from whybreak import system
from whybreak.errors import SetupError
from whybreak.installed import path_of
from whybreak.model.pypi import Registries

_FROM_PIP = {
    "cert": "SSL_CERT_FILE",
    "client-cert": "SSL_CLIENT_CERT",
    "proxy": "HTTPS_PROXY",
    "keyring-provider": "UV_KEYRING_PROVIDER",
}
_FROM_UV = ("native-tls", "system-certs", "keyring-provider", "offline", "index-strategy")
_KEPT = re.compile(
    r"UV_(HTTP_\w+|CONCURRENT_\w+|NATIVE_TLS|SYSTEM_CERTS|KEYRING_PROVIDER|OFFLINE|INDEX_STRATEGY|CREDENTIALS_DIR)"
)
"""uv's other variables could change which versions are installed, or where."""
_YES = ("1", "true", "yes", "on")


@dataclass(frozen=True)
class Configuration:
    registries: Registries
    variables: Mapping[str, str]
    """All that uv starts with."""
    explicit: tuple[str, ...] = ()
    """Indexes that serve only the packages that name them."""

    @property
    def urls(self) -> list[str]:
        found = self.registries
        return [*found.extra_indexes, *filter(None, [found.index]), *found.find_links, *self.explicit]

    def only(self, index: str | None) -> "Configuration":
        """For a package that is locked to one index."""
        if index is None:
            return self
        return replace(self, registries=Registries(self.signed(index), trusted_hosts=self.registries.trusted_hosts))

    def signed(self, url: str) -> str:
        """A registry's URL, with the credentials that the user has for it."""
        same = (known for known in self.urls if "@" in known and unsigned(known).rstrip("/") == url.rstrip("/"))
        return next(same, url)


def unsigned(url: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*@", "", url)


def configuration(folder: Path, named: Registries) -> Configuration:
    """`named` are a source's own registries. Their index comes before uv's, and that before pip's."""
    pip, (uv, indexes) = _pip_settings(), _uv_settings(folder)
    general = [index for index in indexes if not index.get("explicit")]
    flat = [index["url"] for index in general if index.get("format") == "flat"]
    own = [index["url"] for index in general if not index.get("default") and index["url"] not in flat]
    merged = [*named.extra_indexes, *pip.get("extra-index-url", "").split()]
    defaults = [named.index, *(index["url"] for index in general if index.get("default")), pip.get("index-url")]
    links = map(as_url, [*named.find_links, *flat, *pip.get("find-links", "").split()])
    insecure = [*uv.get("allow-insecure-host", ()), *os.environ.get("UV_INSECURE_HOST", "").split()]
    registries = Registries(
        next((as_url(url) for url in defaults if url), None),
        tuple(dict.fromkeys(map(as_url, (*own, *merged)))),
        tuple(url for url in dict.fromkeys(links) if not url.startswith("file:") or path_of(url).exists()),
        (*named.trusted_hosts, *insecure, *pip.get("trusted-host", "").split()),
        named.no_index or bool(uv.get("no-index")) or pip.get("no-index", "").lower() in _YES,
    )
    # pip takes all its indexes for one. uv stops at the first that knows a name, which guards private names.
    guarded = any(not index.get("default") for index in indexes)
    strategy = "unsafe-best-match" if not guarded else "unsafe-first-match" if merged else "first-index"
    variables = {"UV_INDEX_STRATEGY": strategy}
    variables |= {name: pip[key] for key, name in _FROM_PIP.items() if pip.get(key) not in (None, "", "auto", "import")}
    variables |= {f"UV_{key.upper().replace('-', '_')}": str(uv[key]).lower() for key in _FROM_UV if key in uv}
    variables |= {n: v for n, v in os.environ.items() if not n.startswith(("UV_", "PYTHON")) or _KEPT.fullmatch(n)}
    found = Configuration(registries, variables, tuple(index["url"] for index in indexes if index.get("explicit")))
    signed = tuple(dict.fromkeys(map(found.signed, registries.extra_indexes)))
    index = registries.index and found.signed(registries.index)
    if index and named.index:  # the file's own default hides the user's, which may have the credentials for it
        index = replace(found, explicit=tuple(filter(None, defaults))).signed(index)
    return replace(found, registries=replace(registries, index=index, extra_indexes=signed))


def as_url(place: str, folder: Path = Path()) -> str:
    return place if re.match(r"[a-z+]{2,}:", place) else (folder / os.path.expanduser(place)).resolve().as_uri()


def _pip_settings() -> dict[str, str]:
    """What `pip install` would see: each file over the one before, `[install]` over `[global]`, variables over all."""
    name, chosen = "pip.ini" if system.WINDOWS else "pip.conf", os.environ.get("PIP_CONFIG_FILE")
    shared = platformdirs.site_config_dir("pip", appauthor=False, multipath=True).split(os.pathsep)
    folders: list[str | Path] = [*shared, "/etc"]
    if not (chosen and os.path.exists(chosen)):
        personal = platformdirs.user_config_dir("pip", appauthor=False, roaming=True)
        folders += [Path.home() / ("pip" if system.WINDOWS else ".pip"), _user_folder("pip"), personal]
    folders += filter(None, [os.environ.get("VIRTUAL_ENV")])
    parser = configparser.RawConfigParser(strict=False)
    for file in () if chosen == os.devnull else filter(None, [*(Path(folder, name) for folder in folders), chosen]):
        try:
            parser.read(file, "utf-8-sig")
        except (configparser.Error, UnicodeError):
            raise SetupError(f"{file} is not a valid pip configuration. `pip config list` says why.") from None
    items = [item for section in ("global", "install") if parser.has_section(section) for item in parser.items(section)]
    items += [(name[4:], value) for name, value in os.environ.items() if name.startswith("PIP_")]
    return {key.lower().replace("_", "-").removeprefix("--"): value for key, value in items if value}


def _user_folder(program: str) -> Path:
    base = os.environ.get("APPDATA" if system.WINDOWS else "XDG_CONFIG_HOME")
    return Path(base or Path.home() / ".config", program)


def _uv_settings(folder: Path) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """uv's settings, and its indexes in their order of precedence."""
    words = {name: os.environ.get(f"UV_{name}", "").split() for name in ("INDEX", "EXTRA_INDEX_URL")}
    indexes = [_named_index(word) for word in (*words["INDEX"], *words["EXTRA_INDEX_URL"])]
    defaults = filter(None, map(os.environ.get, ("UV_DEFAULT_INDEX", "UV_INDEX_URL")))
    indexes += [_named_index(word) | {"default": True} for word in defaults]
    indexes += [{"url": url, "format": "flat"} for url in os.environ.get("UV_FIND_LINKS", "").split(",") if url]
    settings: dict[str, Any] = {}
    for file, table in _uv_tables(folder):
        try:
            table = table | table.get("pip", {})
            listed = [*table.get("index", ()), *({"url": url} for url in table.get("extra-index-url", ()))]
            listed += [{"url": url, "format": "flat"} for url in table.get("find-links", ())]
            listed += [{"url": table["index-url"], "default": True}] if "index-url" in table else []
            indexes += [index | {"url": as_url(index["url"], file.parent)} for index in listed]
        except (TypeError, KeyError):
            raise SetupError(f"The indexes in {file} are not as uv expects them.") from None
        settings = table | settings
    return settings, [index | {"url": _with_credentials(index)} for index in indexes]


def _named_index(word: str) -> dict[str, Any]:
    found = re.fullmatch(r"([\w.-]+)=(.+)", word)
    return {"name": found[1], "url": found[2]} if found else {"url": word}


def _with_credentials(index: Mapping[str, Any]) -> str:
    prefix = "UV_INDEX_" + re.sub(r"[^A-Z0-9]", "_", str(index.get("name", "")).upper())
    user, password = (quote(os.environ.get(f"{prefix}_{part}", ""), safe="") for part in ("USERNAME", "PASSWORD"))
    if not (user or password):
        return str(index["url"])
    parts = urlsplit(unsigned(index["url"]))
    return str(parts._replace(netloc=f"{user}{':' * bool(password)}{password}@{parts.netloc}").geturl())


def _uv_tables(folder: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    """The nearest project's, the user's and the system's."""
    if chosen := os.environ.get("UV_CONFIG_FILE"):
        groups = [[Path(chosen)]]
    elif os.environ.get("UV_NO_CONFIG", "").lower() in _YES:
        groups = []
    else:
        shared = [*os.environ.get("XDG_CONFIG_DIRS", "/etc/xdg").split(":"), os.environ.get("PROGRAMDATA", "/etc")]
        groups = [
            [parent / name for parent in (folder, *folder.parents) for name in ("uv.toml", "pyproject.toml")],
            [_user_folder("uv") / "uv.toml"],
            [Path(base, "uv", "uv.toml") for base in shared],
        ]
    for files in groups:
        for file in filter(Path.is_file, files):
            try:
                table = tomllib.loads(file.read_text("utf-8-sig"))
            except (OSError, ValueError) as error:
                raise SetupError(f"uv's configuration in {file} cannot be read: {error}.") from None
            table = table.get("tool", {}).get("uv", {}) if file.name == "pyproject.toml" else table
            if table.keys() - {"sources", "package", "build-backend"}:
                yield file, table
                break
