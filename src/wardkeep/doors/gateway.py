"""`wardkeep gateway`: a reverse proxy that judges the calls to an HTTP tool gateway, and passes all else through."""

import asyncio
import contextlib
import json
import re
import unicodedata
from typing import Any
from urllib.parse import unquote

import httpx

from wardkeep.doors.http import listener
from wardkeep.doors.http.exchange import Exchange, RejectedError
from wardkeep.doors.http.upstream import Upstream, whole
from wardkeep.doors.mcp.messages import UnreadableError, encode, part, read_strictly
from wardkeep.errors import InputError, MalformedCallError, RefusedError
from wardkeep.home import Home
from wardkeep.ipc.gate_client import GateClient, Permit, Proposal

_FIELDS = ("tool", "name", "action", "args", "sessionKey", "agentId", "idempotencyKey", "dryRun")
_NAME = re.compile(r"[\w.:/-]{1,200}", re.ASCII)
# Runs whichever tool its arguments name, and counts as harmless because a hook would see that call too.
_DISPATCHER = "tool_call"
# Some frameworks route by these in place of the path.
_REROUTING = ("x-original-url", "x-rewrite-url")
_NOT_SIGNED_IN = (401, 403, 407, 429)
_MAX_DECODINGS = 8


def run(url: str, address: str, path: str, cwd: str, home: Home, client: str, deadline: float) -> None:
    upstream = Upstream(url)
    if upstream.url.raw_path != b"/" or upstream.url.userinfo:
        raise InputError("--upstream takes no path and no password; write it like http://127.0.0.1:18789")
    if not path.startswith("/") or not _segments(path):
        raise InputError(f'--path must be a path like /tools/invoke, not "{path}"')
    gateway = _Gateway(upstream, GateClient(home, "gateway", client), path, Proposal("", b"{}", deadline, cwd=cwd))
    listener.serve(address, upstream, gateway.handle)


class _Gateway:
    def __init__(self, upstream: Upstream, gate: GateClient, path: str, blank: Proposal) -> None:
        self._upstream = upstream
        self._gate = gate
        self._judged = _segments(path)
        self._blank = blank

    async def handle(self, exchange: Exchange) -> None:
        if not (url := self._upstream.at(exchange.target)):
            raise RejectedError(400, "This is not a valid path.")
        path, _, query = exchange.target.decode().partition("?")
        is_preflight = exchange.method == "OPTIONS" and not exchange.body and "upgrade" not in exchange.headers
        paths = [path, *(exchange.headers.get(name, "") for name in _REROUTING)]
        if is_preflight or not self._judged <= _segments("/".join(paths)):
            return await self._pass_through(exchange, url)
        if exchange.method != "POST" or query:
            raise RejectedError(400 if query else 405, "Wardkeep takes a call only as a POST with no query.")
        exchange.require_json()
        # The upstream vouches for the caller first, by an empty call: a stranger must raise no question, and learn
        # nothing about this machine from a refusal.
        probe = await self._upstream.send("POST", url, exchange.onward_headers(readable=True), b"{}")
        async with contextlib.aclosing(probe):
            answer = await whole(probe.aiter_bytes())
        if probe.status_code in _NOT_SIGNED_IN or probe.is_redirect:
            return await exchange.respond(self._homeward(probe), answer)
        try:
            return await self._invoke(exchange, url)
        except MalformedCallError as error:
            return await exchange.answer(400, _error("invalid_request", error))
        except RefusedError as error:
            return await exchange.answer(403, _error("tool_call_blocked", error))

    async def _invoke(self, exchange: Exchange, url: httpx.URL) -> None:
        try:
            call = _read(exchange.body)
            proposal = self._propose(call)
        except UnreadableError as error:
            call = {}
            proposal = self._blank._replace(tool="(unreadable)", fault=f"The request cannot be judged: {error}.")
        permit = await self._gate.admit_async(proposal)
        body = _with_arguments(call, json.loads(permit.arguments)) if permit.arguments else exchange.body
        try:
            response = await self._upstream.send("POST", url, exchange.onward_headers(readable=True), body)
            async with contextlib.aclosing(response):
                result = await whole(response.aiter_bytes())
        except BaseException as error:
            self._gate.abandon(permit, "cancelled" if isinstance(error, asyncio.CancelledError) else "error")
            raise
        await exchange.respond(self._homeward(response), await self._finish(permit, response, result))

    def _propose(self, call: dict[str, Any]) -> Proposal:
        name, arguments = call.get("name") or call["tool"], call.get("args") or {}
        if call.get("action"):
            arguments = {"action": call["action"], **arguments}
        server, _, tool = name.partition("__")
        if not (server and tool):
            server, tool = "", name
        return self._blank._replace(tool=tool, server=server, arguments=encode(arguments))

    async def _finish(self, permit: Permit, response: httpx.Response, result: bytes) -> bytes:
        """The daemon reads JSON, so any other result goes to it as a string."""
        try:
            parsed, is_json = json.loads(result.decode()), True
        except (ValueError, RecursionError):
            parsed, is_json = result.decode(errors="replace"), False
        failed = not response.is_success or part(parsed, "ok") is False or part(parsed, "result", "isError")
        content = result if is_json else encode(parsed)
        replacement = await self._gate.finish_async(permit, "error" if failed else "ok", content)
        if not replacement:
            return result
        return replacement if is_json else str(json.loads(replacement)).encode(errors="replace")

    async def _pass_through(self, exchange: Exchange, url: httpx.URL) -> None:
        headers = exchange.onward_headers()
        # No other upgrade goes on: HTTP/2 in a tunnel would carry calls past us.
        if exchange.headers.get("upgrade", "").lower() == "websocket":
            headers += [(b"Connection", b"Upgrade"), (b"Upgrade", b"websocket")]
        response = await self._upstream.send(exchange.method, url, headers, exchange.body)
        async with contextlib.aclosing(response):
            if response.status_code == httpx.codes.SWITCHING_PROTOCOLS:
                await exchange.tunnel(response)
            else:
                await exchange.pass_on(self._homeward(response))

    def _homeward(self, response: httpx.Response) -> httpx.Response:
        """A redirect to the upstream's own address would lead the client around the gate."""
        if response.has_redirect_location and (url := self._upstream.own(response.headers["location"], response.url)):
            path = "/" + url.raw_path.decode().lstrip("/")
            response.headers["location"] = f"{path}#{url.fragment}" if url.fragment else path
        return response


def _error(kind: str, error: RefusedError) -> bytes:
    return encode({"ok": False, "error": {"type": kind, "message": str(error)}})


def _segments(path: str) -> set[str]:
    """The names in a path as the most lenient server might read it, in any order and whatever lies between."""
    for _ in range(_MAX_DECODINGS):
        path = unicodedata.normalize("NFKC", unquote(path))
    spelled = re.sub(r"[\x00-\x20]", "", path).upper().casefold()
    return {re.split(r"[.;#?]", segment)[0] for segment in re.split(r"[/\\]", spelled)} - {""}


def _read(body: bytes) -> dict[str, Any]:
    """Whatever a gateway could take in another way than we do is not passed on."""
    if not isinstance(call := read_strictly(body), dict):
        raise UnreadableError("it is not a JSON object")
    if unknown := [key for key in call if key not in _FIELDS]:
        raise UnreadableError(f"it has the field {unknown[0][:50]!r}; only {', '.join(_FIELDS)} are known")
    names = [call[key] for key in ("tool", "name") if call.get(key) is not None]
    if not names or names[0] != names[-1] or not _is_name(names[0]):
        raise UnreadableError('"tool" must hold one plain name')
    if names[0] == _DISPATCHER:
        raise UnreadableError(f"{_DISPATCHER} hides another tool; name that one")
    if call.get("action") not in (None, "") and not _is_name(call["action"]):
        raise UnreadableError('"action" must hold one plain name')
    if not isinstance(call.get("args"), dict | None):
        raise UnreadableError('"args" must be an object')
    return call


def _is_name(value: Any) -> bool:
    return isinstance(value, str) and bool(_NAME.fullmatch(value))


def _with_arguments(call: dict[str, Any], arguments: dict[str, Any]) -> bytes:
    if call.get("action") and "action" not in (call.get("args") or {}):
        call = {**call, "action": arguments.pop("action", None)}
    return encode({**call, "args": arguments})
