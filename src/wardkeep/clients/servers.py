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
    if re.match("https?://", address) and (host := urlsplit(address).hostname):
        return host
    return name_of(address.split())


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
    slashed = "/" + path.replace("\\", "/")
    owner = _client_with_a_file_like(slashed)
    files = [file for client in clients().values() for file in client.servers]
    keys = dict.fromkeys(key for file in files for key in file.keys)
    servers = []
    for place, entry in servers_under(config.data, keys):
        # All sorts of programs have a table of `servers`.
        mentions_mcp = "mcp" in f"{slashed.rpartition('/')[2]} {place} {entry}".lower()
        if owner or mentions_mcp or entry.get("type") in _TRANSPORTS:
            servers.append(_server(config, owner, place, entry))
    return servers


def _client_with_a_file_like(path: str) -> str:
    """The first whose own file's path ends like this one. Empty if there is none."""
    for name, client in clients().items():
        for file in client.servers:
            fixed_end = re.split(r"^\./|^~/|[}*]/|\$APPS/", file.path)[-1]
            if path.endswith(f"/{fixed_end}"):
                return name
    return ""


def servers_in(config: Config, client: str, keys: Iterable[str]) -> list[Server]:
    return [_server(config, client, place, entry) for place, entry in servers_under(config.data, keys)]


def servers_under(data: dict[str, Any], keys: Iterable[str]) -> Iterator[tuple[Place, dict[str, Any]]]:
    """Each entry that names a command or a URL, under some dotted keys."""
    for key in keys:
        for place, entry in _tables_at(data, [*key.split("."), "*"]):
            if words_of(entry) or url_of(entry):
                yield place, entry


def _tables_at(table: dict[str, Any], steps: list[str], place: Place = ()) -> Iterator[tuple[Place, dict[str, Any]]]:
    """The tables that these keys lead to. `*` stands for any key."""
    if not steps:
        yield place, table
        return
    for name, item in table.items():
        if steps[0] in ("*", name) and isinstance(item, dict):
            yield from _tables_at(item, steps[1:], (*place, name))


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
    """The headers that a proxy sends to a remote server."""
    lines = [value for option, value in options if option == "--header"]
    lines += [value for name, value in env.items() if name.startswith(HEADER_PREFIX)]
    headers = {}
    for line in lines:
        name, _, value = line.partition(":")
        headers[name] = value.removeprefix(" ")
    return headers


def _server(config: Config, client: str, place: Place, entry: dict[str, Any]) -> Server:
    env = _texts_under(entry, "env", "environment")
    wrapper = proxied(words_of(entry))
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
        headers=_texts_under(entry, "headers", "http_headers") | headers_in(options, env),
        wrapped=wrapper is not None,
        enabled=entry.get("enabled") is not False and entry.get("disabled") is not True,
    )


def _texts_under(entry: dict[str, Any], *keys: str) -> dict[str, str]:
    """The entry's tables of those names, as one."""
    tables = [entry[key] for key in keys if isinstance(entry.get(key), dict)]
    return {name: str(value) for table in tables for name, value in table.items()}
