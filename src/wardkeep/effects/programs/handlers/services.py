"""Clients of web services."""

import re

from wardkeep import slashpath
from wardkeep.effects.code import queries
from wardkeep.effects.env import UNKNOWN
from wardkeep.effects.programs.exclusions import read_whole
from wardkeep.effects.programs.options import Parsed
from wardkeep.effects.programs.roles import apply_roles
from wardkeep.effects.shell.command import Command
from wardkeep.effects.shell.values import FETCHED, is_known
from wardkeep.hosts import reaches_this_machine

_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
_IN_A_STORE = re.compile(r"[\w-]{2,}:")
_PRUNING_OPTIONS = ("--delete", "-d", "--delete-unmatched-destination-objects", "--delete-removed", "--remove")
"""With these, what the source lacks is removed from the target."""


def download(command: Command, parsed: Parsed) -> str:
    """curl and wget, which may name the file after the URL."""
    output = apply_roles(command, parsed).output or UNKNOWN
    is_curl = command.name == "curl"
    if is_curl and not parsed.has("-O", "--remote-name"):
        return output
    if not is_curl and parsed.has("-O", "--output-document", "--spider"):
        return output
    folder = parsed.value("-P", "--directory-prefix", "--output-dir")
    for url in parsed.operands:
        name = slashpath.basename(url.partition("?")[0].partition("://")[2].partition("/")[2]) or "index.html"
        path = slashpath.join(folder, name if is_known(name) else "download")
        command.write(path, ["overwrite"] if is_curl else [], output)  # wget picks a name that is free.
    return output


def httpie(command: Command, parsed: Parsed) -> str:
    words = list(parsed.operands)
    method = words.pop(0).upper() if words and words[0].upper() in _METHODS else ""
    url, *items = words or [""]
    headers, sent = [], []
    for item in items:
        if re.match(r"[\w-]+:[^=]", item):
            headers.append(item)
        elif file := re.match(r"[\w.-]*:?=?@(.+)", item):
            sent.append(command.read(file[1]))
        else:
            sent.append(item)
    if command.stdin:
        sent.append(command.stdin)
    queries.follow_sql_in_request(command, url, sent)
    if url.startswith(":"):
        url = f"localhost{url}"
    return command.request(url, method or ("POST" if sent else "GET"), sent, headers)


def socat(command: Command, parsed: Parsed) -> str:
    ends = [word.partition(":")[::2] for word in parsed.operands]
    files = [path.partition(",")[0] for kind, path in ends if kind.upper() in ("FILE", "OPEN")]
    sent = [command.stdin, *map(command.read, files)]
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
    local = [source for source in sources if not _IN_A_STORE.match(source)]
    moves = verb in ("mv", "move")
    prunes = (command.name, verb) == ("rclone", "sync") or parsed.has(*_PRUNING_OPTIONS)
    emulated = is_emulated(command, parsed)
    uploads = _IN_A_STORE.match(target)
    if uploads:
        command.send("localhost" if emulated else target, *(read_whole(command, parsed, source) for source in local))
    elif target != "-" and prunes:
        command.delete(target)
    elif target != "-":
        command.write(target)
    removes = (prunes and uploads) or (moves and local != sources)
    if removes and not emulated:
        command.emit("cloud.destroy")
    if moves:
        for source in local:
            command.delete(source)
    return UNKNOWN + FETCHED


_ALL = (download, httpie, socat, forge_api, cloud_api, serve, object_store)
HANDLERS = {handler.__name__: handler for handler in _ALL}
