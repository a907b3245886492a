"""Clients of web services."""

import re

from wardkeep import slashpath
from wardkeep.effects.code import queries
from wardkeep.effects.programs.exclusions import read_whole
from wardkeep.effects.programs.options import Parsed
from wardkeep.effects.programs.roles import apply_roles
from wardkeep.effects.shell.command import Command
from wardkeep.effects.shell.values import FETCHED, UNKNOWN, is_known
from wardkeep.hosts import reaches_this_machine

_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")


def download(command: Command, parsed: Parsed) -> str:
    """curl and wget, which may name the file after the URL."""
    output = apply_roles(command, parsed).output or UNKNOWN
    by_url = (
        parsed.has("-O", "--remote-name")
        if command.name == "curl"
        else not parsed.has("-O", "--output-document", "--spider")
    )
    for url in parsed.operands if by_url else ():
        name = slashpath.basename(url.partition("?")[0].partition("://")[2].partition("/")[2]) or "index.html"
        path = slashpath.join(
            parsed.value("-P", "--directory-prefix", "--output-dir"), name if is_known(name) else "download"
        )
        command.write(path, ["overwrite"] if command.name == "curl" else [], output)
    return output


def httpie(command: Command, parsed: Parsed) -> str:
    words = list(parsed.operands)
    method = words.pop(0).upper() if words and words[0].upper() in _METHODS else ""
    url, *items = words or [""]
    headers = [item for item in items if re.match(r"[\w-]+:[^=]", item)]
    sent = [
        command.read(named[1]) if (named := re.match(r"[\w.-]*:?=?@(.+)", item)) else item
        for item in items
        if item not in headers
    ]
    sent += filter(None, [command.stdin])
    queries.follow_sql_in_request(command, url, sent)
    return command.request(
        f"localhost{url}" if url.startswith(":") else url, method or ("POST" if sent else "GET"), sent, headers
    )


def socat(command: Command, parsed: Parsed) -> str:
    ends = [word.partition(":")[::2] for word in parsed.operands]
    sent = [
        command.stdin,
        *(command.read(path.partition(",")[0]) for kind, path in ends if kind.upper() in ("FILE", "OPEN")),
    ]
    for kind, address in ends:
        if re.fullmatch(r"(?i)(tcp|udp|openssl|ssl)[46]?(-connect)?", kind):
            command.send(address.partition(",")[0], *sent)
        elif kind.upper().startswith("UNIX"):
            command.write(address)
        elif kind.upper() in ("EXEC", "SYSTEM", "SHELL"):
            # What the peer sends is that program's input, so a shell would run it.
            command.but(stdin=UNKNOWN + FETCHED).shell(address.partition(",")[0] or "sh")
    return UNKNOWN + FETCHED


def forge_api(command: Command, parsed: Parsed) -> str:
    """`gh api` and `glab api`."""
    fields = parsed.values("-f", "-F", "--field", "--raw-field")
    sent = [command.read(field.partition("=@")[2]) if "=@" in field[:60] else field for field in fields]
    sent += map(command.read, parsed.values("--input"))
    path, host = "".join(parsed.operands[:1]), "api.github.com" if command.name == "gh" else "gitlab.com"
    method = parsed.value("-X", "--method") or ("POST" if sent else "GET")
    if path == "graphql" and "mutation" not in " ".join(sent):
        method = "GET"
    return command.request(path if "://" in path else f"https://{host}/{path.lstrip('/')}", method, sent)


def cloud_api(command: Command, parsed: Parsed) -> str:
    """`az rest`."""
    url = parsed.value("-u", "--url", "--uri")
    whole = url if "://" in url else f"https://management.azure.com/{url.lstrip('/')}"
    return command.request(whole, parsed.value("-m", "--method") or "GET", parsed.values("-b", "--body"))


def serve(command: Command, parsed: Parsed) -> str:
    """A static file server. A number among its operands is its port."""
    for folder in [word for word in parsed.operands if not word.isdecimal()] or ["."]:
        command.read(folder, recursive=True)
    return UNKNOWN


def is_emulated(command: Command, parsed: Parsed) -> bool:
    """Whether `aws` talks to LocalStack. Another port on loopback may be a real store, or a tunnel to one."""
    if command.name != "aws":
        return False
    endpoints = parsed.values("--endpoint-url", "--endpoint")
    if not endpoints and "AWS_ENDPOINT_URL" in (variables := command.state.variables):
        endpoints = [command.state.text(name) or "" for name in variables if "ENDPOINT_URL" in name]
    return bool(endpoints) and all(
        re.fullmatch(r"https?://[^/]*:4566/?", url) and reaches_this_machine(command.host(url)) for url in endpoints
    )


def object_store(command: Command, parsed: Parsed) -> str:
    """`aws s3 cp`, `gsutil rsync`, `rclone sync` and their kin."""
    *sources, target = parsed.operands or [""]
    verb = "".join(parsed.subcommands[-1:])

    def is_remote(path: str) -> bool:
        return re.match(r"[\w-]{2,}:", path) is not None

    mirrors = (command.name, verb) == ("rclone", "sync")
    prunes = mirrors or parsed.has(
        "--delete", "-d", "--delete-unmatched-destination-objects", "--delete-removed", "--remove"
    )
    emulated = is_emulated(command, parsed)
    if is_remote(target):
        command.send(
            "localhost" if emulated else target,
            *(read_whole(command, parsed, source) for source in sources if not is_remote(source)),
        )
    elif target != "-":
        (command.delete if prunes else command.write)(target)
    removes = (prunes and is_remote(target)) or (verb in ("mv", "move") and any(map(is_remote, sources)))
    if removes and not emulated:
        command.emit("cloud.destroy")
    for source in sources if verb in ("mv", "move") else ():
        if not is_remote(source):
            command.delete(source)
    return UNKNOWN + FETCHED


_ALL = (download, httpie, socat, forge_api, cloud_api, serve, object_store)
HANDLERS = {handler.__name__: handler for handler in _ALL}
