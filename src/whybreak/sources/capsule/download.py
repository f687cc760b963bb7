"""Fetch a capsule over https, within limits of size and time."""

import http.client
import ssl
import threading
import urllib.error
import urllib.request
from concurrent.futures import Future

from whybreak import __version__
from whybreak.errors import InputError

PATIENCE = 30.0
"""Seconds for the whole download, however slowly a server drips it."""


def download(url: str, most_bytes: int) -> bytes:
    if not url.lower().startswith("https://"):
        raise InputError(f"{url}: a capsule is fetched only over https. Download it yourself, and name the file.")
    result: Future[bytes] = Future()

    def fetch() -> None:
        try:
            result.set_result(_fetch(url, most_bytes))
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=fetch, daemon=True).start()
    try:
        return result.result(PATIENCE)
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise InputError(f"{url}: {_problem(error)}. Download it yourself, and name the file.") from None


def _fetch(url: str, most_bytes: int) -> bytes:
    opener = urllib.request.OpenerDirector()
    proxies = {scheme: proxy for scheme, proxy in urllib.request.getproxies().items() if scheme == "https"}
    for handler in (
        urllib.request.ProxyHandler(proxies),
        urllib.request.HTTPSHandler(context=ssl.create_default_context()),
        _Redirection(),
        urllib.request.HTTPDefaultErrorHandler(),
        urllib.request.HTTPErrorProcessor(),
    ):
        opener.add_handler(handler)
    request = urllib.request.Request(url, headers={"User-Agent": f"whybreak/{__version__}"})
    with opener.open(request, timeout=PATIENCE) as response:
        data: bytes = response.read(most_bytes + 1)
    return data


class _Redirection(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, req, fp, code, msg, headers, newurl):  # type: ignore[no-untyped-def]
        fp.close()  # or its body would be read, with no limit
        if not newurl.lower().startswith("https://"):
            raise ValueError("it redirects to an address that is not https")
        return super().redirect_request(req, fp, code, msg, headers, newurl)


def _problem(error: Exception) -> str:
    if isinstance(error, urllib.error.HTTPError):
        error.close()
        return f"the server answered {error.code}"
    cause = error.reason if isinstance(error, urllib.error.URLError) else error
    if isinstance(cause, ssl.SSLCertVerificationError):
        return f"its certificate is not trusted ({cause.verify_message.rstrip('.')})"
    if isinstance(cause, TimeoutError):
        return f"it did not arrive within {PATIENCE:g} s"
    return getattr(cause, "strerror", None) or str(cause)
