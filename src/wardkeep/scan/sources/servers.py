"""Configured MCP servers: faults in their entries, and their tools where those can be had."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

from msgspec.structs import replace

from wardkeep.clients import servers as client_servers
from wardkeep.clients.config import Config
from wardkeep.clients.servers import Server as Entry
from wardkeep.effects.places import Places
from wardkeep.errors import WardkeepError
from wardkeep.globs import is_within
from wardkeep.hosts import host_of
from wardkeep.machine.disk import slashed
from wardkeep.model import ToolDefinition
from wardkeep.privacy.redaction import chosen, find
from wardkeep.scan.collection import Collection
from wardkeep.scan.conduct.machine import HOME
from wardkeep.scan.conduct.trace import Source
from wardkeep.scan.design import instruction_findings
from wardkeep.scan.model import Declared, Finding, Gap, Place, Server, finding, line_of, safe_to_show
from wardkeep.scan.package.examiner import Examiner, Occasion
from wardkeep.scan.package.hooks import command_line
from wardkeep.scan.package.layout import Package
from wardkeep.scan.package.markdown import Markdown
from wardkeep.scan.package.pages import read_page
from wardkeep.scan.package.parts import home_of
from wardkeep.scan.sources.live import Offer, offer_of
from wardkeep.scan.supply.dependencies import Registry, typosquats
from wardkeep.sessions.instructions import instructions_in

Seen = Mapping[str, Mapping[str, ToolDefinition]]

CLUE = r"""mcpServers|mcp_servers|["']?\b(?:servers|mcp)["']?\s*:\s*\{"""

_RUNNERS: dict[str, Registry | None] = {
    **dict.fromkeys(("npx", "bunx", "pnpx", "pnpm dlx", "yarn dlx", "npm exec"), "npm"),
    **dict.fromkeys(("uvx", "pipx run", "uv tool run"), "pypi"),
    **dict.fromkeys(("docker run", "podman run"), None),
}
_NAMES_PACKAGE = ("--from", "--package", "--spec")
_TAKES_VALUE = {
    "-e", "--env", "--env-file", "-v", "--volume", "--mount", "--name", "--network", "-p", "-u", "--user", "-w",
    "--entrypoint", "--platform", "--python", "--with", "--directory", "--index-url", "--registry",
}  # fmt: skip
_PINNED = re.compile(r"(?:@|==)v?\d+\.\d+[\w.+-]*$|@sha256:|:v?\d[\w.-]*$|[@#][0-9a-f]{40}")
_REFERENCE = re.compile(r"\$\{[^}]*\}|\$[A-Z_]+|\{(?:env|file):[^}]*\}|%\w+%|\bop://\S+")
_HOME_FOLDER = re.compile(
    r"(?i)(?:~|\$\{?(?:env:)?(?:HOME|userHome|USERPROFILE)\}?|%USERPROFILE%|/root|(?:[a-z]:)?/(?:home|Users)/[^/]+)(?=/|$)"
)
_ABOVE_HOME = re.compile(r"(?i)(?:[a-z]:)?/(?:(?:home|Users)/?)?")


def entries_in(path: str) -> list[Entry]:
    """Raises InputError. A plugin may list its servers with no key around them; a marketplace, by plugin."""
    if entries := client_servers.in_file(path):
        return entries
    config = Config.read(path)
    plugins = config.data.get("plugins")
    if path.endswith("mcp.json"):
        config.data = {"mcpServers": config.data}
    elif isinstance(plugins, list):
        tables = (plugin.get("mcpServers") for plugin in plugins if isinstance(plugin, dict))
        config.data = {
            "mcpServers": {name: entry for table in tables if isinstance(table, dict) for name, entry in table.items()}
        }
    entries = client_servers.servers_in(config, "", ["mcpServers"])
    return [replace(entry, line=line_of(config.text, f'"{entry.name}"')) for entry in entries]


def judge_entry(examiner: Examiner, package: Package, entry: Entry) -> None:
    """Its faults, and the conduct of the command that starts it."""
    found = examiner.found
    place = found.place(entry.file, entry.line)
    found.findings += _faults(entry, place)
    if entry.url:
        found.note_ability(package.folder, "contacts", host_of(entry.url), place)
    if entry.command:
        line = command_line([entry.command, *entry.args]) if entry.args else entry.command
        found.note_ability(package.folder, "runs", f"as a server: {' '.join((entry.command, *entry.args))}", place)
        occasion = Occasion(package, "dangerous-server", "unattended", package.plugin_folder or home_of(entry.file))
        examiner.examine_command(Source(entry.file, entry.line, "shell", line), occasion)


def inspect(examiner: Examiner, entries: Sequence[Entry], seen: Seen, *, connect: bool) -> None:
    """`seen` holds what the proxies have seen, which serves for any server that is not asked, or does not answer."""
    found = examiner.found
    by_name: dict[str, list[Entry]] = {}
    for entry in entries:
        if entry.enabled:
            by_name.setdefault(entry.name, []).append(entry)
    with ThreadPoolExecutor(4) as pool:
        asked = {name: pool.submit(offer_of, alike[0]) for name, alike in by_name.items() if connect}
    for name, alike in by_name.items():
        place = found.place(alike[0].file, alike[0].line)
        clients = tuple(sorted({entry.client for entry in alike} - {""}))
        tools = list(seen[name].values()) if name in seen else None
        try:
            if connect:
                offer = asked[name].result()
                tools = offer.tools
                _judge_texts(examiner, alike[0], offer)
        except WardkeepError as error:
            found.gaps.append(Gap(str(place), f"the tools of {name}: {error}"))
        if tools is None and not connect:
            why = f"the tools of {name}: no proxy has seen them; --connect starts it to ask"
            found.gaps.append(Gap(str(place), why))
        found.servers.append(Server(name, place, clients, inspected=tools is not None))
        found.declared += [Declared(name, tool, place, clients) for tool in tools or ()]


def _judge_texts(examiner: Examiner, entry: Entry, offer: Offer) -> None:
    """A server's instructions and descriptions are held to what a tool's are. Its prompts and resources are pages."""
    found = examiner.found
    place = found.place(entry.file, entry.line)
    for what, text in offer.descriptions.items():
        found.findings += instruction_findings(instructions_in(text), place, f"{entry.name}/{what}")
    folder = home_of(entry.file)
    for what, text in offer.pages.items():
        known = len(found.findings)
        read_page(examiner, Package("loose", folder, folder), entry.file, Markdown(text))
        found.findings[known:] = [
            replace(one, place=place, evidence=safe_to_show(f"{entry.name}/{what}: {one.evidence}"))
            for one in found.findings[known:]
        ]
    found.gaps += [Gap(str(place), safe_to_show(f"{entry.name}/{what}")) for what in offer.unread]


def add_unconfigured(found: Collection, seen: Seen, state: str) -> None:
    """Servers that a proxy has seen, though no settings in sight name them."""
    for name in sorted(seen.keys() - {server.name for server in found.servers}):
        found.servers.append(Server(name, found.place(state)))
        found.declared += [Declared(name, tool, found.place(state)) for tool in seen[name].values()]


def read_env_file(found: Collection, path: str, text: str) -> None:
    for number, line in enumerate(text.splitlines(), 1):
        if (name := re.match(r"\s*(?:export +)?(\w+)\s*=", line)) and (kind := _secret_in(line)):
            evidence = f"{name[1]} holds {kind}"
            found.findings.append(finding("plaintext-secret", found.place(path, number), evidence, "medium"))


def _faults(entry: Entry, place: Place) -> Iterator[Finding]:
    words = [entry.command, *entry.args]
    texts = {f"the variable {name}": f"{name}={value}" for name, value in entry.env.items()}
    texts |= {f"the header {name}": f"{name}: {value}" for name, value in entry.headers.items()}
    for part, text in (texts | {"its URL": entry.url, "its command line": " ".join(words)}).items():
        if kind := _secret_in(text):
            yield finding("plaintext-secret", place, f"{entry.name}: {part} holds {kind}")
    if fetched := _package(words):
        registry, package = fetched
        if not _PINNED.search(package):
            yield finding("unpinned-server", place, f"{entry.name} runs {package}")
        if registry:
            yield from typosquats(re.split(r"(?<=.)[@=<>\[]", package)[0], registry, place)
    for folder in entry.args:
        if stores := _stores_within(folder):
            yield finding("broad-access", place, f"{entry.name} is given {folder}, which can hold {', '.join(stores)}")


def _stores_within(argument: str) -> list[str]:
    """The usual credential stores under a folder that is given as an argument, an option's value or a mount."""
    folder = re.sub(r"^.*(?:src|source)=|^--?[\w-]+=", "", argument.replace("\\", "/"))
    folder = re.split(r",|(?<=..):|(?<=[~/]):", folder)[0]
    own_home = slashed(os.path.expanduser("~"))
    if _ABOVE_HOME.fullmatch(folder):
        folder = "~"
    elif is_within(folder, own_home):
        folder = "~" + folder.removeprefix(own_home)
    if not (home := _HOME_FOLDER.match(folder)):
        return []
    places = Places(HOME)
    return list(map(places.from_home, places.stores_under(HOME + folder[home.end() :].rstrip("/"))))


def _secret_in(text: str) -> str:
    spans = find(_REFERENCE.sub("$X", text), chosen(["secret"]))
    if not spans:
        return ""
    category = spans[0].category
    return "an API key" if category == "api_key" else f"a {category.replace('_', ' ')}"


def _package(words: list[str]) -> tuple[Registry | None, str] | None:
    """What a runner such as npx would fetch."""
    if " ".join(words[:2]).lower() in ("cmd /c", "cmd.exe /c"):
        words = words[2:]
    program = re.sub(r".*[/\\]|\.(?:exe|cmd)$", "", words[0]) if words else ""
    for runner, registry in _RUNNERS.items():
        if [program, *words[1 : runner.count(" ") + 1]] != runner.split():
            continue
        naming = (*_NAMES_PACKAGE, "-p") if registry == "npm" else _NAMES_PACKAGE
        for before, word in pairwise(words[runner.count(" ") :]):
            option, _, value = word.partition("=")
            if option in naming and value:
                return registry, value
            if before in naming or not (word.startswith("-") or before in _TAKES_VALUE):
                return None if re.match(r"[./~$]|[A-Za-z]:[/\\]", word) else (registry, word)
    return None
