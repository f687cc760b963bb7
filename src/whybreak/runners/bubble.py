"""The walls of the sandbox, as bubblewrap's arguments.

The sandbox starts empty. It is shown the system's programs and libraries, and nothing else unless it is named.
"""

import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from whybreak.folders import cache_folder
from whybreak.model.capsule import USER
from whybreak.trial.workspace.overlay import bubblewrap

PATH = "/usr/local/bin:/usr/bin:/bin"
_SYSTEM = "/usr /bin /sbin /lib /lib32 /lib64 /libx32".split()
_SETTINGS = """
    alternatives ca-certificates crypto-policies fonts gai.conf java-* ld.so.* locale.alias localtime magic mime.types
    os-release pki/ca-trust pki/tls/cert.pem pki/tls/certs protocols python3* services ssl/cert.pem ssl/certs
    ssl/openssl.cnf timezone
    """.split()
"""Of /etc, only what libraries need. The rest may hold credentials: pip.conf, npmrc, gitconfig, environment."""
_REGISTRY_SETTINGS = ("etc/npmrc", "etc/yarnrc", "pip.conf", "lib/node_modules/npm/npmrc", ".condarc")
"""Where package managers keep settings, and so credentials, within the prefix of a runtime."""


class Bubble:
    def __init__(self, scratch: Path, project: Path, *, network: bool) -> None:
        home = Path.home()
        self.variables = {"PATH": PATH, "HOME": str(home), "USER": USER, "LOGNAME": USER}
        """All that a program starts with."""
        walls = ["--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--die-with-parent", "--hostname", "sandbox"]
        for path in _SYSTEM:
            walls += ["--symlink", os.readlink(path), path] if os.path.islink(path) else ["--ro-bind-try", path, path]
        settings = [path for pattern in _SETTINGS for path in Path("/etc").glob(pattern)]
        walls += read_only([*settings, *[Path("/etc/resolv.conf")] * network])
        walls += ["--share-net"] * network
        made_up = {
            "passwd": f"{USER}:x:{os.getuid()}:{os.getgid()}::{home}:/bin/sh\n",
            "group": f"{USER}:x:{os.getgid()}:\n",
            "hosts": "127.0.0.1 localhost sandbox\n::1 localhost\n",
        }
        folder = Path(tempfile.mkdtemp(dir=scratch))
        for name, text in made_up.items():
            (folder / name).write_bytes(os.fsencode(text))
            walls += ["--ro-bind", str(folder / name), f"/etc/{name}"]
        self._empty = folder / "empty"
        self._empty.touch()
        walls += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--tmpfs", "/var/tmp"]
        walls += self.without_credentials([Path("/usr"), Path("/usr/local")])
        # These may lie within the system's folders, as /usr/src/app does.
        private = (path for path in (home, project, cache_folder(), scratch) if path.is_dir() or path == home)
        self._walls = walls + [
            word for path in sorted(private) if path.parent != path for word in ("--tmpfs", str(path))
        ]

    def without_credentials(self, folders: Iterable[Path]) -> list[str]:
        """Mounts that hide the registry settings in folders that are shown."""
        files = (folder / name for folder in folders for name in _REGISTRY_SETTINGS)
        real = (file for file in files if file.is_file() and not file.is_symlink())
        return [word for file in real for word in ("--ro-bind", str(self._empty), str(file))]

    @contextmanager
    def command(
        self, argv: Sequence[str], mounts: Sequence[str], variables: Mapping[str, str], folder: Path
    ) -> Iterator[tuple[list[str], int]]:
        """What to start, with no variables of its own, and the descriptor to pass to it.

        The variables travel in a file: they must not act on bubblewrap, nor show in a list of processes.
        """
        settings = [word for name, value in variables.items() for word in ("--setenv", name, value)]
        with tempfile.TemporaryFile() as file:
            words = [*self._walls, *mounts, *settings, "--chdir", str(folder)]
            file.write(b"".join(os.fsencode(word) + b"\0" for word in words))
            file.seek(0)
            yield [str(bubblewrap()), "--args", str(file.fileno()), "--", *argv], file.fileno()


def read_only(paths: Iterable[Path]) -> list[str]:
    return [word for path in paths for word in ("--ro-bind-try", str(path), str(path))]
