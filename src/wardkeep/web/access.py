"""Who may use the dashboard. Agents may fetch from loopback, so being on this machine proves nothing.

The credential is a header and not a cookie. Browsers send a cookie to every port of a host, and so to any
development server that an agent has started.
"""

import hashlib
import secrets
import time

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LINK_SECONDS = 600
_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "cache-control": "no-store",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}


class Access:
    """Codes and tokens live in this process alone, and are looked up by hash, so timing tells nothing."""

    def __init__(self, port: int) -> None:
        self.address = f"http://127.0.0.1:{port}"
        self._hosts = (f"127.0.0.1:{port}", f"localhost:{port}")
        self._codes: dict[bytes, float] = {}
        self._tokens: set[bytes] = set()

    def new_link(self) -> str:
        code = secrets.token_urlsafe(24)
        self._codes[_hashed(code)] = time.time() + LINK_SECONDS
        return f"{self.address}/#code={code}"

    def around(self, app: ASGIApp) -> ASGIApp:
        """`app`, with every request checked first, and the security headers on every response."""

        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            async def send_with_headers(message: Message) -> None:
                if message["type"] == "http.response.start":
                    MutableHeaders(scope=message).update(_HEADERS)
                await send(message)

            await (self._own_response(scope) or app)(scope, receive, send_with_headers)

        return guarded

    def _own_response(self, scope: Scope) -> Response | None:
        """A refusal, or the reply to a sign-in. None if the request may go on to the app."""
        headers = Headers(scope=scope)
        host, origin = headers.get("host"), headers.get("origin")
        if host not in self._hosts:
            return _refusal(403, f"the dashboard answers only as {self._hosts[0]}")
        # A browser leaves the origin out of a page's own GET, and of nothing else.
        is_own_get = origin is None and scope["method"] == "GET"
        if not (is_own_get or origin == f"http://{host}"):
            return _refusal(403, "the request comes from another page than the dashboard")
        presented = _hashed(headers.get("authorization", "").removeprefix("Bearer "))
        if (scope["method"], scope["path"]) == ("POST", "/api/sign-in"):
            return self._sign_in(presented)
        # The page's own files hold no data, and must load before anyone can sign in.
        if presented in self._tokens or scope["path"] == "/" or scope["path"].startswith("/static/"):
            return None
        return _refusal(401, "this tab is not signed in")

    def _sign_in(self, hashed_code: bytes) -> Response:
        seconds_left = self._codes.pop(hashed_code, 0) - time.time()
        # More than a link's whole life is left only if the clock was set back.
        if not 0 <= seconds_left <= LINK_SECONDS:
            return _refusal(401, "that link was already used, or is older than ten minutes")
        token = secrets.token_urlsafe(32)
        self._tokens.add(_hashed(token))
        return JSONResponse({"token": token})


def _hashed(secret: str) -> bytes:
    return hashlib.sha256(secret.encode()).digest()


def _refusal(status: int, why: str) -> Response:
    return JSONResponse({"error": why}, status)
