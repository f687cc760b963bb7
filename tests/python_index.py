"""A real Python package index on this machine, for packages that a test makes."""

import base64
import functools
import io
import os
import subprocess
import tarfile
import threading
import venv
import zipfile
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from uv import find_uv_bin

from whybreak.system import SCRIPTS

BACKEND = """
import os, shutil
def build_wheel(folder, *arguments):
    {on_build}
    [name] = [name for name in os.listdir() if name.endswith(".whl")]
    shutil.copy(name, folder)
    return name
"""


def wheel_of(name, version, code="", requires=(), files=(), tag="py3-none-any"):
    """The file name and the bytes of a wheel whose one module has `VERSION` and some code."""
    module = name.replace("-", "_")
    info = f"{module}-{version}.dist-info"
    headers = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {line}" for line in requires)]
    contents = {
        f"{module}/__init__.py": f"VERSION = {version!r}\n{code}\n",
        f"{info}/METADATA": "\n".join(["Metadata-Version: 2.1", *headers, ""]),
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
        **{path.format(info=info): text for path, text in dict(files).items()},
    }
    contents[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in (*contents, f"{info}/RECORD"))
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for path, text in contents.items():
            archive.writestr(path, text)
    return f"{module}-{version}-{tag}.whl", data.getvalue()


class Registry:
    def __init__(self, folder):
        self.folder, self.url, self.password, self.broken, self.requests = folder, None, None, False, []

    def publish(self, name, version, *arguments, **more):
        return self._add(name, *wheel_of(name, version, *arguments, **more))

    def publish_source(self, name, version, on_build="pass"):
        """An sdist whose own backend runs one line of code, and hands over a wheel."""
        stem, data = f"{name.replace('-', '_')}-{version}", io.BytesIO()
        settings = "[build-system]\nrequires = []\nbuild-backend = 'backend'\nbackend-path = ['.']\n"
        files = [("pyproject.toml", settings.encode()), ("backend.py", BACKEND.format(on_build=on_build).encode())]
        with tarfile.open(fileobj=data, mode="w:gz") as archive:
            for path, content in (*files, wheel_of(name, version)):
                member = tarfile.TarInfo(f"{stem}/{path}")
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))
        return self._add(name, f"{stem}.tar.gz", data.getvalue())

    def _add(self, name, file, data):
        (self.folder / name).mkdir(parents=True, exist_ok=True)
        (self.folder / name / file).write_bytes(data)
        return self.folder / name / file


class _Handler(SimpleHTTPRequestHandler):
    """A listing of a folder is a page of the simple API."""

    def send_head(self):
        registry = self.server.registry
        registry.requests.append(self.path)
        expected = "Basic " + base64.b64encode(f"reader:{registry.password}".encode()).decode()
        if registry.broken:
            return self.send_error(503)
        if registry.password and self.headers["Authorization"] != expected:
            return self.send_error(401)
        return super().send_head()

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(folder):
    folder.mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(_Handler, directory=folder)) as server:
        server.registry = Registry(folder)
        server.registry.url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server.registry
        finally:
            server.shutdown()


@pytest.fixture
def index(tmp_path, monkeypatch):
    """The only registry that pip and uv are configured with."""
    for name in [name for name in os.environ if name.startswith(("PIP_", "UV_INDEX", "UV_DEFAULT", "UV_EXTRA"))]:
        monkeypatch.delenv(name)
    with serving(tmp_path / "index") as registry:
        monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
        monkeypatch.setenv("UV_NO_CONFIG", "1")
        monkeypatch.setenv("PIP_INDEX_URL", registry.url)
        yield registry


def pins(project, good, bad):
    """Write two requirements files, and give the options that name them."""
    for side, words in (("good", good), ("bad", bad)):
        project.write(f"{side}-requirements.txt", "".join(f"{word}\n" for word in words.split()))
    return ["--good", "good-requirements.txt", "--bad", "bad-requirements.txt"]


def python(code):
    return ["--", "python", "-c", code]


def environment(folder, *wheels):
    """A virtual environment of the user's. Gives the variables of a shell in which it is active."""
    venv.create(folder, symlinks=os.name != "nt")
    if wheels:
        install = [find_uv_bin(), "pip", "install", "-q", "--no-cache", "--no-deps", "--python", folder, *wheels]
        subprocess.run(install, check=True)
    return {"PATH": f"{folder / SCRIPTS}{os.pathsep}{os.environ['PATH']}", "VIRTUAL_ENV": str(folder)}
