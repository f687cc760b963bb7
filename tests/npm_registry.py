"""A private npm registry on this machine, for the packages of the scope @t. All others come from the usual one."""

import base64
import hashlib
import io
import json
import subprocess
import tarfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

TOKEN = "npm_Zq81LmWc0vTt5YhPa3XkRd72"


def archive(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, text in files.items():
            member = tarfile.TarInfo(f"package/{name}")
            member.size = len(text.encode())
            tar.addfile(member, io.BytesIO(text.encode()))
    return packed.getvalue()


class Registry(BaseHTTPRequestHandler):
    """It answers only to TOKEN."""

    protocol_version = "HTTP/1.1"

    def do_GET(self):
        found = self.server.answer(unquote(self.path).lstrip("/"))
        allowed = self.headers.get("Authorization") == f"Bearer {TOKEN}"
        body = found if found and allowed else b"{}"
        self.send_response(401 if not allowed else 200 if found else 404)
        self.send_header("Content-Type", "application/octet-stream" if ".tgz" in self.path else "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Registry)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.releases, self.archives, self.gate = {}, {}, lambda path: None

    def publish(self, release, code="", files=(), day="2020-01-01", **manifest):
        """`a@1.0.0` is published as @t/a. Its index.js has `code`, after setting `exports.version`."""
        short, version = release.split("@")
        manifest = {"name": f"@t/{short}", "version": version, **manifest}
        script = f"exports.version = '{version}';\n{code}"
        data = archive({"package.json": json.dumps(manifest), "index.js": script, **dict(files)})
        self.archives[path := f"@t/{short}/-/{short}-{version}.tgz"] = data
        manifest["dist"] = {
            "tarball": f"{self.url}/{path}",
            "shasum": hashlib.sha1(data).hexdigest(),
            "integrity": "sha512-" + base64.b64encode(hashlib.sha512(data).digest()).decode(),
        }
        self.releases.setdefault(manifest["name"], {})[version] = manifest, f"{day}T12:00:00.000Z"

    def lose(self, release):
        """Its archive is gone, though it is still listed."""
        short, version = release.split("@")
        del self.archives[f"@t/{short}/-/{short}-{version}.tgz"]

    def answer(self, path):
        self.gate(path)
        if path not in self.releases:
            return self.archives.get(path)
        versions = self.releases[path]
        listing = {
            "name": path,
            "dist-tags": {"latest": list(versions)[-1]},
            "versions": {version: manifest for version, (manifest, _) in versions.items()},
            "time": {version: time for version, (_, time) in versions.items()},
        }
        return json.dumps(listing).encode()

    def configure(self, project):
        host = self.url.removeprefix("http:")
        project.write(".npmrc", f"@t:registry={self.url}/\n{host}/:_authToken={TOKEN}\nfetch-retries=0\n")

    def entry(self, release):
        """As package-lock.json has it."""
        short, version = release.split("@")
        manifest = dict(self.releases[f"@t/{short}"][version][0])
        dist = manifest.pop("dist")
        return {**manifest, "resolved": dist["tarball"], "integrity": dist["integrity"]}

    def lock(self, *releases, direct=None):
        """A package-lock.json. `a>b@1.0.0` is a copy of b that is nested in a."""
        packages = {"": {"dependencies": {}}}
        for release in releases:
            names = release.partition("@")[0].split(">")
            packages["/".join(f"node_modules/@t/{name}" for name in names)] = self.entry(release.split(">")[-1])
            if len(names) == 1 and (direct is None or names[0] in direct):
                packages[""]["dependencies"][f"@t/{names[0]}"] = "*"
        return json.dumps({"lockfileVersion": 3, "packages": packages}, indent=2)

    def sides(self, project, good, bad, direct=None):
        """Write two lock files, and give the options that name them."""
        project.write("package.json", "{}")
        project.write("good-package-lock.json", self.lock(*good, direct=direct))
        project.write("package-lock.json", self.lock(*bad, direct=direct))
        return ["--good", "good-package-lock.json", "--bad", "package-lock.json"]


@contextmanager
def serving(project):
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        server.configure(project)
        try:
            yield server
        finally:
            server.shutdown()


def run(project, *argv, env=None):
    done = subprocess.run(argv, cwd=project.path, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def culprit(report):
    """The one change of a report's one cause."""
    assert report["status"] == "found", report
    (cause,) = report["causes"]
    (change,) = cause["changes"]
    return change
