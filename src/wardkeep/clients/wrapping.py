"""Puts the proxy in front of a server's entry, and takes it away again. No file is touched here."""

import re
from typing import Any

from wardkeep.client_table import Remote
from wardkeep.clients import launcher
from wardkeep.clients.nested import Data, made, prune
from wardkeep.clients.servers import URL_KEYS, headers_in, proxied, url_of, words_of
from wardkeep.home import Home
from wardkeep.hosts import host_of, reaches_this_machine
from wardkeep.ipc.origin import HEADER_PREFIX

_SIGN_IN_KEYS = {"auth", "oauth", "headersHelper", "bearer_token_env_var", "env_http_headers", "authProviderType"}
_CREDENTIAL = re.compile(r"auth|key|token|secret", re.IGNORECASE)


def why_unwrapped(entry: Data, remote: Remote) -> str:
    """Why a server must stay as it is, if it must."""
    if words := words_of(entry):
        if not isinstance(entry.get("args", []), list):
            return 'its "args" is not a list'
        # A space after the first slash may be part of a path.
        whole_line = " " in str(words[0]).partition("/")[0].partition("\\")[0]
        return "its command and arguments are one string" if whole_line else ""
    url = url_of(entry)
    headers = entry.get(remote.headers) or {}
    if url.startswith(("$", "{")):
        return "its URL is in a variable"
    if not url.startswith("http") or entry.get(remote.transport) == "ws" or not isinstance(headers, dict):
        return "the proxy does not speak its transport"
    if any(entry.get(key) not in (None, False) for key in _SIGN_IN_KEYS):
        return "the client signs in to it"
    if any(map(_CREDENTIAL.search, headers)) or reaches_this_machine(host_of(url)):
        return ""
    # With no credential in sight the server may ask for OAuth, which is bound to its URL.
    return "it may sign in with OAuth"


def wrap(entry: Data, home: Home, client: str, name: str, remote: Remote) -> None:
    start = [launcher.path_in(home), "proxy", "--name", name, "--client", client]
    words = words_of(entry)
    if words and launcher.is_launcher(words[0]):
        _set_words(entry, [start[0], *words[1:]], remote)
    elif proxied(words) or why_unwrapped(entry, remote):
        return
    elif words:
        _set_words(entry, [*start, "--", *words], remote)
    else:
        legacy = ["--transport", "sse"] if entry.get(remote.transport) == "sse" else []
        _set_words(entry, [*start, "--url", url_of(entry), *legacy], remote)
        for number, (header, value) in enumerate((entry.get(remote.headers) or {}).items(), 1):
            made(entry, (remote.env,))[f"{HEADER_PREFIX}{number}"] = f"{header}: {value}"
        for key in (*URL_KEYS, remote.headers):
            entry.pop(key, None)
        if remote.transport in entry:
            entry[remote.transport] = remote.types[0]


def unwrap(entry: Data, original: Data, remote: Remote) -> None:
    """`original` is the entry as it was, where that is known."""
    words = words_of(entry)
    if not (words and launcher.is_launcher(words[0]) and (wrapper := proxied(words))):
        return
    options, command = wrapper
    if command:
        _set_words(entry, command, remote)
    else:
        _make_remote_again(entry, original, options, remote)
    prune(entry, original, ("args",))
    # A key that comes back takes its old place.
    for key in dict.fromkeys([*original, *entry]):
        if key in entry:
            entry[key] = entry.pop(key)


def _make_remote_again(entry: Data, original: Data, options: list[tuple[str, str]], remote: Remote) -> None:
    """Move the URL and the headers out of the proxy's `options` and variables, back into the entry."""
    given = dict(options)
    env = made(entry, (remote.env,))
    variables = {name: str(env.pop(name)) for name in list(env) if HEADER_PREFIX in name}
    headers = headers_in(options, variables)
    entry.pop("command")
    entry.pop("args", None)
    url_key = next((key for key in URL_KEYS if key in original), "url")
    entry[url_key] = given.get("--url", "")
    if headers or remote.headers in original:
        entry[remote.headers] = headers
    if remote.transport in entry:
        entry[remote.transport] = original.get(remote.transport, given.get("--transport", remote.types[1]))
    prune(entry, original, (remote.env,))


def _set_words(entry: Data, words: list[Any], remote: Remote) -> None:
    is_one_list = isinstance(entry["command"], list) if "command" in entry else remote.one_list
    if is_one_list:
        entry["command"] = words
    else:
        entry["command"] = words[0]
        entry["args"] = words[1:]
