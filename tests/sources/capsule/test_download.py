import ssl
import subprocess
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import whybreak
from tests.project import needs
from whybreak.sources.capsule import download

pytestmark = needs("openssl")

SAMPLE = Path(__file__).with_name("version-1.json")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path, _, target = self.path.partition("?")
        self.server.asked.append(path)
        self.send_response({"/moved": 302, "/gone": 404}.get(path, 200))
        self.send_header("Location", target)
        self.end_headers()
        with suppress(OSError):
            while path == "/endless":
                self.wfile.write(b" " * 2**16)
            while path == "/slow" and not self.server.closing.wait(0.02):
                self.wfile.write(b" ")
            self.wfile.write(SAMPLE.read_bytes())

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(context=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.closing = [], threading.Event()
        if context:
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()


@pytest.fixture
def url(project, tmp_path, monkeypatch):
    """Of a server whose certificate is trusted, and is for 127.0.0.1 alone."""
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=test"
    files = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*request.split(), *files], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    monkeypatch.setenv("no_proxy", "*")
    with serving(context) as server:
        yield f"https://127.0.0.1:{server.server_port}"


def test_a_capsule_is_fetched_also_through_a_redirection(url, project):
    assert whybreak.inspect(f"{url}/moved?{url}/bad.json") == whybreak.inspect(SAMPLE)
    assert project.json("diff", SAMPLE, f"{url}/bad.json")["changes"] == []


def test_a_certificate_for_another_name_or_from_no_authority_is_refused(url, monkeypatch):
    with pytest.raises(whybreak.InputError, match="certificate is not trusted"):
        whybreak.inspect(url.replace("127.0.0.1", "localhost"))
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(whybreak.InputError, match="certificate is not trusted"):
        whybreak.inspect(url)


def test_plain_http_is_never_asked(url):
    with serving() as plain:
        for address in (other := f"http://127.0.0.1:{plain.server_port}/bad.json", f"{url}/moved?{other}"):
            with pytest.raises(whybreak.InputError, match=r"(only over|is not) https"):
                whybreak.inspect(address)
        assert plain.asked == []


@pytest.mark.parametrize(("path", "message"), [("gone", "answered 404"), ("endless", "larger than the limit of 16 MB")])
def test_a_missing_or_endless_file_gets_a_clear_error(url, path, message):
    with pytest.raises(whybreak.InputError, match=message):
        whybreak.inspect(f"{url}/{path}")


def test_a_server_that_drips_is_given_up_on(url, monkeypatch):
    monkeypatch.setattr(download, "PATIENCE", 0.3)
    with pytest.raises(whybreak.InputError, match="did not arrive within"):
        whybreak.inspect(f"{url}/slow")
