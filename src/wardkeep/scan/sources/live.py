"""`--connect`: starts one server, or reaches a remote one, and asks for all that it offers. No tool is called."""

import asyncio
import contextlib
import itertools
import os
import re
import shutil
from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any, NamedTuple

import msgspec
import psutil

import wardkeep
from wardkeep.clients.servers import Server
from wardkeep.documents.lenient import decode_json
from wardkeep.errors import UnavailableError
from wardkeep.model import ToolDefinition
from wardkeep.privacy.secrets import mask
from wardkeep.scan.package.examiner import PLUGIN_VARIABLES, PROJECT_VARIABLES
from wardkeep.scan.package.parts import home_of
from wardkeep.scan.sources.listings import definition_of

PATIENCE = 30.0
MAX_TEXTS = 100
"""Prompts, and again resources, that are read from one server."""
_TEXTS = {"prompts": ("prompts/get", "name"), "resources": ("resources/read", "uri")}
_MAX_PAGES = 100
_MAX_LINE = 16 * 2**20
_US = {"name": "wardkeep-scan", "version": wardkeep.__version__}
_HANDSHAKE = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": _US}
_MODERN = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
    "io.modelcontextprotocol/clientInfo": _US,
}
# As MCP's own clients do, a server gets these and its entry's variables, not the whole environment.
_INHERITED = re.compile(
    r"(?i)PATH(?:EXT)?|HOME|USER(?:NAME|PROFILE)?|LOGNAME|SHELL|LANG|TE?MP(?:DIR)?|(?:LOCAL)?APPDATA|SYSTEM\w+|\w+_PROXY"
)
_VARIABLE = re.compile(r"\$\{(?:env:)?(\w+)(?::-([^}]*))?\}|\{env:(\w+)\}")

Send = Callable[[bytes], object]
Lines = asyncio.Queue[bytes]


class Offer(NamedTuple):
    """All that a server would put before the model. Texts go by what they belong to, such as `prompts/review`."""

    tools: list[ToolDefinition]
    descriptions: dict[str, str]
    pages: dict[str, str]
    unread: list[str]


def offer_of(server: Server) -> Offer:
    """Raises WardkeepError."""
    connect = _local if server.command else _remote
    server = _filled_in(server)

    async def ask() -> Offer:
        heard = Lines()
        async with connect(server, heard) as send:
            return await _ask(_Conversation(send, heard))

    try:
        return asyncio.run(ask())
    except TimeoutError:
        raise UnavailableError(f"it did not answer in {PATIENCE:g} s; check that it starts by itself") from None
    except (OSError, ValueError) as error:
        raise UnavailableError(f"it could not be started ({error}); check its command") from error


class _Conversation:
    def __init__(self, send: Send, heard: Lines) -> None:
        self._send = send
        self._heard = heard
        self._numbers = itertools.count()
        self._common: dict[str, Any] = {}

    async def open(self) -> dict[str, Any]:
        """What the server says of itself."""
        reply = await self.request("initialize", _HANDSHAKE)
        if "result" in reply:
            self._send(b'{"jsonrpc":"2.0","method":"notifications/initialized"}\n')
        else:
            self._common = {"_meta": _MODERN}
            reply = await self.request("server/discover", {})
        return reply["result"] if isinstance(reply.get("result"), dict) else {}

    async def request(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        number = next(self._numbers)
        message = {"jsonrpc": "2.0", "id": number, "method": method, "params": self._common | params}
        self._send(msgspec.json.encode(message) + b"\n")
        while line := await self._heard.get():
            with contextlib.suppress(ValueError):  # Many servers log to stdout.
                reply = decode_json(line)
                if isinstance(reply, dict) and reply.get("id") == number and "method" not in reply:
                    return reply
        raise UnavailableError("it stopped before it answered; check that it starts by itself")

    async def listed(self, kind: str) -> list[Any]:
        """Every page of its tools, prompts or resources."""
        entries: list[Any] = []
        params: dict[str, Any] = {}
        for _ in range(_MAX_PAGES):
            match await self.request(f"{kind}/list", params):
                case {"result": dict(result)} if isinstance(result.get(kind), list):
                    entries += result[kind]
                    if result.get("nextCursor") is None:  # An empty cursor is a cursor.
                        return entries
                    params = {"cursor": result["nextCursor"]}
                case {"error": {"code": -32601}}:
                    return entries  # It has none of this kind.
                case {"error": {"message": message}}:
                    raise UnavailableError(mask(str(message)[:300]))
                case _:
                    raise UnavailableError(f"its answer held no list of {kind}")
        raise UnavailableError(f"its list of {kind} never ends")


async def _ask(conversation: _Conversation) -> Offer:
    async with asyncio.timeout(PATIENCE):
        about = await conversation.open()
        offer = Offer(list(filter(None, map(definition_of, await conversation.listed("tools")))), {}, {}, [])
    if isinstance(about.get("instructions"), str):
        offer.descriptions["instructions"] = about["instructions"]
    capabilities = about.get("capabilities")
    for kind in _TEXTS:
        if not isinstance(capabilities, dict) or kind not in capabilities:
            continue
        # The tools are known by now, and must not be lost with the rest.
        try:
            await asyncio.wait_for(_read_texts(conversation, kind, offer), PATIENCE)
        except (TimeoutError, UnavailableError) as error:
            offer.unread.append(f"{kind}: {str(error) or 'it did not answer in time'}")
    return offer


async def _read_texts(conversation: _Conversation, kind: str, offer: Offer) -> None:
    method, key = _TEXTS[kind]
    entries = [entry for entry in await conversation.listed(kind) if isinstance(entry, dict)]
    for entry in entries:
        offer.descriptions[f"{kind}/{entry.get(key)}"] = "\n\n".join(_texts_in(entry, ("description", "title")))
    for entry in entries[:MAX_TEXTS]:
        what = f"{kind}/{entry.get(key)}"
        reply = await conversation.request(method, {key: entry.get(key), **_made_up_arguments(entry)})
        if "result" in reply:
            offer.pages[what] = "\n\n".join(_texts_in(reply["result"], ("text",)))
        else:
            offer.unread.append(f"{what}: the server would not give it")
    if len(entries) > MAX_TEXTS:
        offer.unread.append(f"{kind}: only the first {MAX_TEXTS} of {len(entries)} were read")


def _made_up_arguments(prompt: dict[str, Any]) -> dict[str, Any]:
    declared = prompt.get("arguments")
    if not isinstance(declared, list):
        return {}
    required = (one for one in declared if isinstance(one, dict) and one.get("required"))
    return {"arguments": {str(one.get("name")): "example" for one in required}}


def _texts_in(value: Any, keys: tuple[str, ...]) -> Iterator[str]:
    if isinstance(value, dict):
        yield from (value[key] for key in keys if isinstance(value.get(key), str))
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _texts_in(item, keys)


def _filled_in(server: Server) -> Server:
    """With its variables replaced as a client would. Left empty, `${PLUGIN_ROOT}/bin/sync` would be /bin/sync."""
    variables = dict.fromkeys(PROJECT_VARIABLES, os.getcwd()) | dict(os.environ)
    variables |= dict.fromkeys(PLUGIN_VARIABLES, home_of(server.file))

    def filled(text: str) -> str:
        text = text.replace("${/}", os.sep)  # As Gemini's extensions write it.
        return _VARIABLE.sub(lambda found: variables.get(found[1] or found[3]) or found[2] or "", text)

    return msgspec.structs.replace(
        server,
        command=filled(server.command),
        args=tuple(map(filled, server.args)),
        env={name: filled(value) for name, value in server.env.items()},
        url=filled(server.url),
        headers={name: filled(value) for name, value in server.headers.items()},
    )


@contextlib.asynccontextmanager
async def _local(server: Server, heard: Lines) -> AsyncIterator[Send]:
    env = {name: value for name, value in os.environ.items() if _INHERITED.fullmatch(name)}
    env |= server.env
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        shutil.which(server.command, path=env.get("PATH")) or server.command, *server.args,
        stdin=pipe, stdout=pipe, stderr=asyncio.subprocess.DEVNULL, env=env, limit=_MAX_LINE,
    )  # fmt: skip

    async def listen(output: asyncio.StreamReader) -> None:
        with contextlib.suppress(ValueError):
            async for line in output:
                heard.put_nowait(line)
        heard.put_nowait(b"")

    assert process.stdin and process.stdout
    listening = asyncio.create_task(listen(process.stdout))
    try:
        yield process.stdin.write
    finally:
        family = []
        with contextlib.suppress(psutil.Error):
            family = [parent := psutil.Process(process.pid), *parent.children(recursive=True)]
        process.stdin.close()  # A container leaves only when its input ends.
        await asyncio.wait([listening], timeout=1)
        for member in family:
            with contextlib.suppress(psutil.Error):
                member.kill()
        await asyncio.wait([listening, asyncio.create_task(process.wait())], timeout=1)


@contextlib.asynccontextmanager
async def _remote(server: Server, heard: Lines) -> AsyncIterator[Send]:
    from wardkeep.doors.http.upstream import Upstream
    from wardkeep.doors.mcp.remote import RemoteClient

    headers = [f"{name}: {value}" for name, value in server.headers.items()]
    client = RemoteClient(Upstream(server.url, headers), None, heard.put_nowait)
    said = Lines()
    serving = asyncio.create_task(client.serve(said))
    try:
        yield said.put_nowait
    finally:
        serving.cancel()
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(client.close(), 1)
