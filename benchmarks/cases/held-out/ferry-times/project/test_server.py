import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest

SOCKET = Path("ferry.sock")


@pytest.fixture
def client():
    SOCKET.unlink(missing_ok=True)
    server = subprocess.Popen([sys.executable, "server.py", SOCKET])
    try:
        while not SOCKET.exists():
            assert server.poll() is None, "the server stopped before it was ready"
            time.sleep(0.02)
        with httpx.Client(transport=httpx.HTTPTransport(uds=str(SOCKET), retries=3)) as client:
            yield client
    finally:
        server.terminate()
        server.wait()
        SOCKET.unlink(missing_ok=True)


def test_first_sailing(client):
    assert client.get("http://localhost/sailings").json()[0] == "07:15"
