"""The page's files, and the requests that it makes. These are the page's own, and not an API for others."""

import asyncio
import inspect
import itertools
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from wardkeep.approvals.switches import LONGEST_SNOOZE_SECONDS
from wardkeep.errors import InputError, WardkeepError
from wardkeep.evidence import anchors, bundle
from wardkeep.home import Home
from wardkeep.ipc import controls
from wardkeep.ipc.connection import request_once
from wardkeep.views.projects import sessions_in
from wardkeep.web import activity, changes, drafts, health, live, questions, report
from wardkeep.web.shown import shown

Handler = Callable[[Home, Any], object]

_STATIC = Path(__file__).with_name("static")
# Not `mimetypes`, which on Windows believes the registry.
_MEDIA = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


class _Exporting(Struct):
    session: str = ""
    project: str = ""


def application(home: Home, closing: Callable[[], bool]) -> Starlette:
    def stream(request: Request) -> Response:
        noticed = request.query_params.get("noticed") == "true"
        return StreamingResponse(live.states(home, noticed, closing), media_type="application/x-ndjson")

    reads: dict[str, Handler] = {
        "sessions": activity.sessions,
        "calls": activity.calls,
        "changes": changes.of_call,
        "report": report.report,
        "export": _export,
        "anchor": _anchor,
        "verifier": _verifier,
        "policy": drafts.saved,
        "grants": health.grants,
        "clients": health.clients,
        "status": health.status,
    }
    acts: dict[str, Handler] = {
        "answer": questions.answer,
        "away": questions.go_away,
        "undo": changes.undo,
        "rewind": changes.rewind,
        "revoke": _revoke,
        "lock": _lock,
        "snooze": _snooze,
        "review": drafts.review,
        "try": drafts.try_call,
        "save": drafts.save,
        "verify": health.verify,
    }
    routes = [
        _file("/", _STATIC / "index.html"),
        *(_file(f"/static/{file.name}", file) for file in _STATIC.iterdir() if file.suffix in _MEDIA),
        Route("/api/live", stream),
        *(_route(home, "GET", name, handler) for name, handler in reads.items()),
        *(_route(home, "POST", name, handler) for name, handler in acts.items()),
    ]
    return Starlette(routes=routes)


def _file(address: str, file: Path) -> Route:
    content = file.read_bytes()
    return Route(address, lambda _: Response(content, media_type=_MEDIA[file.suffix]))


def _route(home: Home, method: str, name: str, handler: Handler) -> Route:
    """The handler runs in a worker. The annotation of its second parameter types the query or the body."""
    shape = list(inspect.signature(handler).parameters.values())[1].annotation

    def respond(params: object) -> Response:
        result = handler(home, params)
        if isinstance(result, Response):
            return result
        return Response(msgspec.json.encode(shown(result)), media_type="application/json")

    async def endpoint(request: Request) -> Response:
        try:
            given = dict(request.query_params) if method == "GET" else msgspec.json.decode(await request.body())
            params = None if shape is None else msgspec.convert(given, shape, strict=False)
            return await asyncio.to_thread(respond, params)
        except (msgspec.MsgspecError, WardkeepError) as error:
            is_bad_request = isinstance(error, InputError | msgspec.MsgspecError)
            return JSONResponse({"error": shown(str(error))}, 400 if is_bad_request else 503)

    return Route(f"/api/{name}", endpoint, methods=[method])


def _revoke(home: Home, grant_id: str) -> None:
    request_once(home, controls.REVOKE, grant_id)


def _lock(home: Home, locked: bool) -> None:
    request_once(home, controls.LOCK if locked else controls.UNLOCK, None)


def _snooze(home: Home, seconds: Annotated[float, Meta(ge=0, le=LONGEST_SNOOZE_SECONDS)]) -> None:
    request_once(home, controls.SNOOZE, seconds)


def _anchor(home: Home, _: None) -> dict[str, str]:
    return {"anchor": str(anchors.present(home))}


def _verifier(_: Home, __: None) -> Response:
    # A download, which must never be taken for a page of this origin.
    return Response(bundle.verifier_page(), media_type="application/octet-stream")


def _export(home: Home, exporting: _Exporting) -> Response:
    among = sessions_in(home, exporting.project) if exporting.project else None
    pieces = bundle.stream(home, bundle.Selection(session=exporting.session, among=among))
    # The first piece is made now, while a failure can still be told.
    return StreamingResponse(itertools.chain([next(pieces)], pieces), media_type="application/json")
