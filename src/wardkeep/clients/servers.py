"""Lists the MCP servers in clients' files. Nothing in them is started."""

import contextlib
import re
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import urlsplit

from msgspec import Struct

from wardkeep.client_table import ServerFile, clients
from wardkeep.clients.config import Config
from wardkeep.clients.site import Site
from wardkeep.documents.syntax import Place
from wardkeep.doors.mcp.child import name_of
from wardkeep.errors import InputError
from wardkeep.ipc.origin import HEADER_PREFIX
from wardkeep.machine.workspace import project_root
from wardkeep.model import Call, Origin

URL_KEYS = ("url", "serverUrl", "httpUrl")
_TRANSPORTS = ("stdio", "sse", "streamable-http")
_WARDKEEP = re.compile(r"(?:.*[/\\])?wardkeep(?:\.cmd|\.exe)?")


class Server(Struct, frozen=True, kw_only=True):
    """For a wrapped server, the command or URL is that of the server behind the proxy."""

    client: str
    file: str
    line: int
    name: str
    command: str = ""
    args: tuple[str, ...] = ()
    env: dict[str, str] = {}
    url: str = ""
    headers: dict[str, str] = {}
    wrapped: bool = False
    enabled: bool = True


def configured(user_home: str, project: str | None = None) -> tuple[list[Server], list[str]]:
    """Every client's servers, and a message for each file that could not be read."""
    servers: list[Server] = []
    problems = []
    for name, client in clients().items():
        for path, file in Site(user_home, project).server_files(client).items():
            try:
                servers += servers_in(Config.read(path), name, file.keys)
            except InputError as error:
                problems.append(str(error))
    return servers, problems


def is_wrapped(call: Call) -> bool:
    """Whether a hooked MCP call goes on through a proxy, wherever its client has that server."""
    named = [server for server in _in_reach(call.origin) if server.name == call.server]
    return bool(named) and all(server.wrapped for server in named)


def name_at(address: str, origin: Origin) -> str:
    """What the person calls the server with this URL or command line, since that is the name in their rules."""
    for server in _in_reach(origin):
        if address in (server.name, server.url, " ".join((server.command, *server.args))):
            return server.name
    # Never the whole address, which may hold a token.
    return (urlsplit(address).hostname if re.match("https?://", address) else "") or name_of(address.split())


def names_in_reach(origin: Origin) -> list[str]:
    return [server.name for server in _in_reach(origin)]


def _in_reach(origin: Origin) -> list[Server]:
    """The servers that the calling client may have started. It starts none from a file that does not parse."""
    client = clients().get(origin.client)
    if not client:
        return []
    site = Site(origin.home, project_root(origin.cwd), variables=origin.env)
    borrowed = {path: ServerFile(path) for template in client.borrows_servers for path in site.existing(template)}
    servers = []
    for path, file in (site.server_files(client) | borrowed).items():
        with contextlib.suppress(InputError):
            servers += servers_in(Config.read(path), origin.client, file.keys)
    return servers


def in_file(path: str) -> list[Server]:
    """The servers in one file of any client's format. Raises InputError if it does not parse."""
    config = Config.read(path)
    if config.content is None:
        raise InputError(f"{path}: no such file; check the path")
    files = [(name, file) for name, client in clients().items() for file in client.servers]
    slashed = "/" + path.replace("\\", "/")
    owners = (
        name for name, file in files if slashed.endswith("/" + re.split(r"^\./|^~/|[}*]/|\$APPS/", file.path)[-1])
    )
    owner, keys = next(owners, ""), dict.fromkeys(key for _, file in files for key in file.keys)
    return [
        _server(config, owner, place, entry)
        for place, entry in servers_under(config.data, keys)
        # All sorts of programs have a table of `servers`.
        if owner or "mcp" in f"{slashed.rpartition('/')[2]} {place} {entry}".lower() or entry.get("type") in _TRANSPORTS
    ]


def servers_in(config: Config, client: str, keys: Iterable[str]) -> list[Server]:
    return [_server(config, client, place, entry) for place, entry in servers_under(config.data, keys)]


def servers_under(data: dict[str, Any], keys: Iterable[str]) -> Iterator[tuple[Place, dict[str, Any]]]:
    """Each entry that names a command or a URL, under some dotted keys."""
    for key in keys:
        found: list[tuple[Place, Any]] = [((), data)]
        for step in (*key.split("."), "*"):
            found = [
                ((*place, name), item)
                for place, table in found
                for name, item in table.items()
                if step in ("*", name) and isinstance(item, dict)
            ]
        yield from ((place, entry) for place, entry in found if words_of(entry) or url_of(entry))


def words_of(entry: dict[str, Any]) -> list[Any]:
    """A local server's command line."""
    command, args = entry.get("command"), entry.get("args")
    if isinstance(command, str) and command:
        return [command, *(args if isinstance(args, list) else ())]
    return command if isinstance(command, list) else []


def url_of(entry: dict[str, Any]) -> str:
    return next((entry[key] for key in URL_KEYS if isinstance(entry.get(key), str)), "")


def proxied(words: list[Any]) -> tuple[list[tuple[str, str]], list[Any]] | None:
    """If these words run Wardkeep's proxy: its options, and the server's own command line."""
    split = words.index("--") if "--" in words else len(words)
    own = [str(word) for word in words[:split]]
    if "proxy" not in own or not any(map(_WARDKEEP.fullmatch, own[: own.index("proxy")])):
        return None
    options = own[own.index("proxy") + 1 :]
    return list(zip(options[::2], options[1::2], strict=False)), words[split + 1 :]


def headers_in(options: list[tuple[str, str]], env: dict[str, str]) -> dict[str, str]:
    """Those that a proxy sends to a remote server."""
    lines = [value for option, value in options if option == "--header"]
    lines += [value for name, value in env.items() if name.startswith(HEADER_PREFIX)]
    return {name: value.removeprefix(" ") for name, _, value in (line.partition(":") for line in lines)}


def _server(config: Config, client: str, place: Place, entry: dict[str, Any]) -> Server:
    def texts(*keys: str) -> dict[str, str]:
        tables = (entry[key] for key in keys if isinstance(entry.get(key), dict))
        return {name: str(value) for table in tables for name, value in table.items()}

    wrapper, env = proxied(words_of(entry)), texts("env", "environment")
    options, words = wrapper or ([], words_of(entry))
    return Server(
        client=client,
        file=config.path,
        line=config.line(place),
        name=str(place[-1]),
        command=str(words[0]) if words else "",
        args=tuple(map(str, words[1:])),
        env={name: value for name, value in env.items() if not name.startswith(HEADER_PREFIX)},
        url=dict(options).get("--url") or url_of(entry),
        headers=texts("headers", "http_headers") | headers_in(options, env),
        wrapped=wrapper is not None,
        enabled=entry.get("enabled") is not False and entry.get("disabled") is not True,
    )
