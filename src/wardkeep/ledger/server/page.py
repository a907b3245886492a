"""The read-only page and the metrics, which only a viewer may see.

The page is rendered here and has no script. Jinja escapes all that goes into it, and its policy forbids scripts, so a
device's text stays text. Its links are relative, so that it works under any path of a reverse proxy.
"""

import time
from collections.abc import Callable
from importlib.resources import files
from typing import Any
from urllib.parse import parse_qs

import jinja2
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request as Http
from starlette.responses import HTMLResponse, RedirectResponse, Response

from wardkeep.errors import missing_extra
from wardkeep.ledger.server import views
from wardkeep.ledger.server.opening import Ledger
from wardkeep.ledger.server.problems import PROBLEMS
from wardkeep.ledger.server.requests import Endpoint, read_body
from wardkeep.quantities import counted, spell_duration
from wardkeep.record.events import seconds_of
from wardkeep.visible import visible

_COOKIE = "wardkeep-viewer"
_MAX_FORM_BYTES = 1024
_HEADERS = {
    "content-security-policy": "default-src 'none'; style-src 'self'; img-src 'self'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'",
    "cache-control": "no-store",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}
_CHALLENGE = {"www-authenticate": "Bearer"}
# The look is the dashboard's own files, so the two cannot drift apart.
_STATIC = {
    "base.css": ("web/static/base.css", "text/css"),
    "icon.svg": ("web/static/icon.svg", "image/svg+xml"),
    "ledger.css": ("ledger/server/templates/ledger.css", "text/css"),
}


class Page:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._templates = _templates()

    def endpoints(self) -> list[tuple[str, str, Endpoint]]:
        return [
            ("GET", "/", self._showing("devices.html", views.devices)),
            ("GET", "/device", self._showing("device.html", views.device)),
            ("GET", "/policy", self._showing("policy.html", views.policy)),
            ("GET", "/refusals", self._showing("refusals.html", views.refusals)),
            ("GET", "/incidents", self._showing("incidents.html", views.incidents)),
            ("GET", "/metrics", _in_thread(self._metrics)),
            ("GET", "/static/{name}", _in_thread(_static)),
            ("POST", "/sign-in", self._sign_in),
            ("POST", "/sign-out", _in_thread(self._sign_out)),
        ]

    def _showing(self, template: str, view: views.View) -> Endpoint:
        def show(http: Http) -> Response:
            viewer = self._viewer(http)
            if not viewer:
                return self._sign_in_form(200 if view is views.devices else 401)
            with self._ledger.database.transaction() as sql:
                values = view(sql, http.query_params)
            if values is None:
                return self._render("missing.html", 404, viewer=viewer)
            return self._render(template, 200, viewer=viewer, **values)

        return _in_thread(show)

    def _metrics(self, http: Http) -> Response:
        if not self._viewer(http):
            advice = "give a token from `wardkeep ledger viewers add`, as `Authorization: Bearer TOKEN`\n"
            return Response(advice, 401, _CHALLENGE, "text/plain")
        try:
            from wardkeep.ledger.server import metrics
        except ImportError as error:
            raise missing_extra("ledger") from error
        with self._ledger.database.transaction() as sql:
            return Response(metrics.exposition(sql), 200, _HEADERS, metrics.MEDIA_TYPE)

    async def _sign_in(self, http: Http) -> Response:
        form = parse_qs((await read_body(http, _MAX_FORM_BYTES)).decode(errors="replace"))
        token = "".join(form.get("token", ())).strip()
        cookie = await run_in_threadpool(self._ledger.viewers.sign_in, token)
        if not cookie:
            return self._sign_in_form(401, "That token is unknown, revoked or expired.")
        response = RedirectResponse("./", 303)
        # Behind a proxy that ends TLS, only the browser's word shows that the page was served over it.
        is_secure = http.url.scheme == "https" or http.headers.get("origin", "").startswith("https:")
        response.set_cookie(_COOKIE, cookie, httponly=True, secure=is_secure, samesite="lax")
        return response

    def _sign_out(self, http: Http) -> Response:
        self._ledger.viewers.sign_out(http.cookies.get(_COOKIE, ""))
        response = RedirectResponse("./", 303)
        response.delete_cookie(_COOKIE)
        return response

    def _viewer(self, http: Http) -> str | None:
        scheme, _, token = http.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return self._ledger.viewers.holder_of(token.strip())
        return self._ledger.viewers.signed_in_with(http.cookies.get(_COOKIE, ""))

    def _sign_in_form(self, status: int, problem: str = "") -> Response:
        response = self._render("sign-in.html", status, viewer=None, problem=problem)
        response.headers.update(_CHALLENGE)
        return response

    def _render(self, template: str, status: int, **values: object) -> Response:
        return HTMLResponse(self._templates.get_template(template).render(values), status, _HEADERS)


def _in_thread(respond: Callable[[Http], Response]) -> Endpoint:
    async def endpoint(http: Http) -> Response:
        return await run_in_threadpool(respond, http)

    return endpoint


def _static(http: Http) -> Response:
    if http.path_params["name"] not in _STATIC:
        return Response("Not Found", 404, media_type="text/plain")
    path, media_type = _STATIC[http.path_params["name"]]
    return Response(files("wardkeep").joinpath(path).read_bytes(), media_type=media_type)


def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("wardkeep.ledger.server"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters: dict[str, Callable[..., Any]] = {
        "ago": _ago,
        "counted": counted,
        "number": "{:,}".format,
        "visible": visible,
    }
    environment.filters.update(filters)
    environment.globals["PROBLEMS"] = PROBLEMS
    return environment


def _ago(moment: str) -> str:
    seconds = time.time() - seconds_of(moment)
    return f"{spell_duration(max(0, seconds))} ago"
