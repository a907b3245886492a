"""Joins a tool's purpose to its arguments."""

import copy
import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from wardkeep import slashpath
from wardkeep.effects import files, network, search_filters
from wardkeep.effects.env import AnalysisEnv
from wardkeep.effects.identifiers import words_of
from wardkeep.effects.tools import builtin
from wardkeep.effects.tools.actions import READS, ToolGroup, names_a_grave_object, names_a_shown_secret, purpose_of
from wardkeep.effects.tools.arguments import Arguments
from wardkeep.effects.tools.choices import ON_FILES, chosen
from wardkeep.effects.tools.code import code_effects, command_effects, holds_code
from wardkeep.effects.tools.commands import as_command
from wardkeep.effects.tools.vocabulary import Action, Role, all_forms, vocabulary
from wardkeep.hosts import UNRESOLVED_HOST, host_of
from wardkeep.model import Call, Effect, Kind, ToolDefinition, Trait

REMOTE_DOORS = ("mcp-http", "mcp-remote")
"""The servers behind these may be on another machine."""

_REMOTE_KINDS: dict[Action, Kind] = {
    "nothing": "process.run",
    **dict.fromkeys(("list", "read", "search", "browse"), "net.fetch"),
    "change": "net.send",
    "send": "message.send",
    "publish": "publish",
    "merge": "git.rewrite",
    "spend": "money.spend",
    "delete": "cloud.destroy",
}
_DATABASE_KINDS: dict[Kind, Kind] = {"net.fetch": "db.read", "net.send": "db.write", "cloud.destroy": "db.destroy"}
_FILE_CHANGES: set[Kind] = {"file.write", "file.delete"}
_DATA_CHANGES: set[Kind] = {"db.write", "db.destroy"}
_RESOURCES = {"instance", "instances", "pod", "gpu", "droplet", "vm", "cluster"}
_URL = re.compile(r"\s*[\w+.:-]+://")
_PLAINLY_ON_FILES: tuple[Action, ...] = ("read", "search", "append", "edit", "write", "move", "delete")
_LEADING_AWAY: tuple[Role, ...] = ("container", "output", "cwd", "host", "url", "words")
"""An argument of these roles can put a call in another place, or make a mere input of its path."""
_URL_IN_TEXT = re.compile(r"(?:https?|file)://[^\s\"'<>]+")


class ToolCall:
    """One call, read. `effects()` asks the machine; constructing it does not."""

    def __init__(self, call: Call, definition: ToolDefinition | None = None, own: Iterable[ToolGroup] = ()) -> None:
        self.call = call
        self.arguments = Arguments(call.arguments, definition)
        groups = (*own, *builtin.groups_for(call))
        self.purpose = chosen(call, purpose_of(call.server, call.tool, definition, groups), self.arguments)

    def effects(self, env: AnalysisEnv) -> list[Effect]:
        """Never empty, so that a rule on a tool or a server always has something to match."""
        if line := builtin.command_behind(self.call, env):
            return command_effects(self.call, line, env, self.call.origin.cwd)
        if self.purpose.action == "nothing" and self.purpose.known:
            return [self._remote(env)]
        found = self._by_words(env) if self.purpose.known else self._unlisted(env)
        if self.arguments.has(*_LEADING_AWAY):
            return with_new(found, self._if_others_are_ignored(env))
        return found

    def _unlisted(self, env: AnalysisEnv) -> list[Effect]:
        if not (command := as_command(self.call)):
            return self._by_words(env)
        found = command_effects(self.call, command.line, env, self._cwd(env))
        return found if command.whole and not self._is_elsewhere else [*found, *self._by_words(env)]

    @property
    def _is_elsewhere(self) -> bool:
        return self.call.origin.door in REMOTE_DOORS

    @property
    def _is_listed_file_tool(self) -> bool:
        return self.purpose.known and self.purpose.action in _PLAINLY_ON_FILES

    def _if_others_are_ignored(self, env: AnalysisEnv) -> list[Effect]:
        """A server ignores an argument that it does not take, so `write_note` with a `repo` may well write here."""
        doubted = [role for role in self._roles_in_doubt() if not self.arguments.declares(role)]
        if not self.arguments.has(*doubted):
            return []
        plain = copy.copy(self)
        plain.arguments = self.arguments.without(*doubted)
        found = list(filter(None, plain._on_files(env)))
        if holds_code(plain.purpose, plain.arguments):
            found += code_effects(plain.call, plain.purpose, plain.arguments, env, plain._cwd(env))
        if "url" in doubted:
            found.append(plain._remote(env))
        return found

    def _roles_in_doubt(self) -> Iterator[Role]:
        """The roles in `_LEADING_AWAY` whose arguments this tool may well ignore."""
        purpose, server = self.purpose, self.call.server
        if not (server or self._is_listed_file_tool):
            return  # A client's own shell does take its folder, and a function takes all that it is given.
        yield from ("output", "cwd")
        if self._is_listed_file_tool or vocabulary().servers["forge"].isdisjoint(words_of(server)):
            yield "container"
        if purpose.known:
            yield "host"  # The listed servers are told their database when they start.
        if purpose.action == "act":
            yield "url"
        if " " in self.arguments.first("shell"):
            yield "words"  # The command is whole without them.

    def _by_words(self, env: AnalysisEnv) -> list[Effect]:
        """From what its name and the names of its arguments say."""
        code = []
        if holds_code(self.purpose, self.arguments):
            code = code_effects(self.call, self.purpose, self.arguments, env, self._cwd(env))
        local = list(filter(None, self._on_files(env)))
        found = [*code, *local, *self._on_urls(env)]
        if not self._explained_by(env, code, found):
            remote = self._remote(env)
            if remote.kind != "unknown" and any(effect.kind == "secret.read" for effect in local):
                remote = replace(remote, traits=remote.traits | {"secret"})
            found.append(remote)
        elif self._is_elsewhere and all(effect.path for effect in found):
            # A server on another machine gets the arguments, whatever they seem to name here.
            found.append(Effect("net.fetch", f"{self.call.server}/{self.call.tool}"))
        if self._shows_secret:
            names = self.arguments.texts("container", "identifier", "path")
            found.append(Effect("secret.read", " ".join([f"{self.call.server}/{self.call.tool}", *names])))
        return list({repr(effect): effect for effect in found}.values()) if len(found) > 1 else found

    @property
    def _shows_secret(self) -> bool:
        if self.purpose.known or self.purpose.action not in ("read", "list", "write"):
            return False
        verbs = self.arguments.texts("verb")
        names = [name for verb in verbs for name in (verb, f"{verb} {self.call.tool}")]
        return self.purpose.shows_secret or any(map(names_a_shown_secret, names))

    def _explained_by(self, env: AnalysisEnv, code: list[Effect], found: list[Effect]) -> bool:
        """Whether the arguments account for all that the tool's name promises."""
        action, remote = self.purpose.action, self.purpose.remote
        if action in ("run", "unknown") and remote != "spend":
            return bool(code) or (self.arguments.has("url") and self.arguments.has("method"))
        if action in READS:
            return bool(found)
        if action == "delete" and self.call.server and not self.purpose.known:
            # A file that is not here is where the server keeps it: in a vault, on a drive.
            found = [effect for effect in found if effect.kind != "file.delete" or env.exists(effect.path)]
        if remote in ("send", "spend", "publish", "act"):
            return False
        return not self._kinds_that_explain(env).isdisjoint(effect.kind for effect in found)

    def _kinds_that_explain(self, env: AnalysisEnv) -> set[Kind]:
        """The kinds of local change that may be all that the tool does.

        An argument that may be ignored must fit the name: `delete_user` with a `path` still deletes a user.
        """
        declares = self.arguments.declares
        if not self.call.server or declares("shell"):
            return _FILE_CHANGES | _DATA_CHANGES
        if self.purpose.remote in ("delete", "merge"):
            may_be_on_data = False
            may_be_on_files = self._may_remove_from_a_file(env)
        else:
            is_grave = self.purpose.action == "change" and names_a_grave_object(self.call.tool)
            may_be_on_data = "database" in self.purpose.sorts
            may_be_on_files = self._names_a_file or not is_grave
        kinds: set[Kind] = set()
        if may_be_on_data or declares("sql") or declares("query"):
            kinds |= _DATA_CHANGES
        if may_be_on_files or declares("path") or declares("destination") or declares("output"):
            kinds |= _FILE_CHANGES
        return kinds

    @property
    def _names_a_file(self) -> bool:
        return not vocabulary().files.isdisjoint(all_forms(words_of(self.call.tool)))

    def _may_remove_from_a_file(self, env: AnalysisEnv) -> bool:
        """Whether its name allows that, and all that the call names is on this disk."""
        paths = self._located(env, "path")
        if self._is_listed_file_tool:
            return bool(paths)
        is_bare_verb = self.purpose.action == "delete" and len(words_of(self.call.tool)) == 1
        has_an_id = any(words_of(name)[-1:] in (["id"], ["ids"]) for name in self.call.arguments)
        return (self._names_a_file or is_bare_verb) and not has_an_id and bool(paths) and all(map(env.exists, paths))

    def _on_files(self, env: AnalysisEnv) -> Iterator[Effect | None]:
        action, arguments = self.purpose.action, self.arguments
        if action == "patch":
            yield from self._patch(env)
            return
        paths, sources = self._located(env, "path"), self._located(env, "source")
        if action in ("move", "copy"):
            yield from self._transfer(env, [*sources, *paths], self._located(env, "destination"))
        elif action in ON_FILES and not arguments.has("container") and not self._takes_files:
            yield from (self._changing(env, path) for path in (*paths, *self._located(env, "destination")))
            yield from (files.reading(env, path) for path in sources)
        else:
            paths = paths or ([self._cwd(env)] if action in ("list", "search") and not self.call.server else [])
            if action == "read":  # What a wildcard spells out is the least that it matches: `.env*`.
                paths += [path.replace("*", "") for path in paths if "*" in path]
            for path in (*paths, *sources):
                yield self._reading(env, path)
            yield from self._picked_by_filter(env, paths)
        for path in self._located(env, "output"):
            yield files.writing(env, path, ["overwrite"])
        if not self.purpose.known:
            reads = (files.reading(env, path) for path in self._located(env, "loose_path"))
            yield from (read for read in reads if read.kind == "secret.read")

    def _picked_by_filter(self, env: AnalysisEnv, paths: list[str]) -> Iterator[Effect]:
        if self.purpose.action != "search" or not (filters := search_filters.filters_in(self.call.arguments)):
            return
        # OpenCode's filter is also taken for a path, and then stands where the folder would.
        for folder in [path for path in paths if env.exists(path)] or [self._cwd(env)]:
            yield from (files.reading(env, path) for path in search_filters.secrets_picked(env, folder, filters))

    def _located(self, env: AnalysisEnv, role: Role) -> list[str]:
        """Where on this disk the arguments of one role may lead."""
        found: list[str] = []
        for text in self.arguments.texts(role):
            # With an owner or a bucket beside it, a relative path is on the service, not on this disk.
            is_on_service = text[0] not in "/~" and self.arguments.has("container")
            # A server that takes `a://../.env` for a path folds the `..` away.
            is_url = _URL.match(text) and ".." not in text
            if not (is_url or is_on_service):
                is_plain = text[0] == "/" and ".." not in text and not slashpath.WINDOWS
                found += [text] if is_plain else self._locations(env, text)
        return found

    @property
    def _takes_files(self) -> bool:
        """Whether the paths are what the tool sends or converts, not what it changes."""
        takers = {"upload", "attach", "import", "convert", "load", "open", "git", "comment", "issue", "review"}
        sends = self.purpose.remote in ("send", "spend", "publish") and self.purpose.action == "change"
        words = words_of(self.call.tool)
        if "cloud" in self.purpose.sorts and self.purpose.remote in ("unknown", "delete") and "file" not in words:
            return self.purpose.action != "write" and not self.purpose.known  # A manifest, a template or a bundle.
        return sends or self.arguments.has("output") or not takers.isdisjoint(words)

    def _reading(self, env: AnalysisEnv, path: str) -> Effect | None:
        action = self.purpose.action
        if action == "browse":
            return files.writing(env, path, ["overwrite"])  # A browser's file arguments are screenshots and PDFs.
        return files.listing(env, path) if action == "list" else files.reading(env, path, recursive=action != "read")

    def _changing(self, env: AnalysisEnv, path: str) -> Effect | None:
        if self.purpose.action == "delete":
            return files.deleting(env, path, ["unresolved"] if "*" in path else [])
        traits: list[Trait] = [] if self.purpose.action == "append" else ["overwrite"]
        return files.writing(env, path, traits, self.arguments.change)

    def _transfer(self, env: AnalysisEnv, sources: list[str], destinations: list[str]) -> Iterator[Effect | None]:
        for source in sources:
            read = files.reading(env, source, recursive=True, shown=False)
            gone = files.deleting(env, source, ["moved"]) if self.purpose.action == "move" else None
            yield from (read, gone)
            for path in destinations:
                if env.machine.type_of(env.machine.real_path(path)) == "folder":
                    path = slashpath.join(path, slashpath.basename(read.target))  # noqa: PLW2901
                change = files.Change(env.machine.text_of(read.path) or "")
                yield files.writing(env, path, ["overwrite"], change, gone.path if gone else "")

    def _patch(self, env: AnalysisEnv) -> Iterator[Effect | None]:
        change = files.Change(str(self.call.arguments))
        previous = ""
        for deed, name in self.arguments.patched_files():
            path = env.absolute(name, self._cwd(env))
            if deed in ("Delete File", "Move to"):
                yield files.deleting(env, previous if deed == "Move to" else path)
            if deed != "Delete File":
                yield files.writing(env, path, ["overwrite"], change)
            previous = path

    def _on_urls(self, env: AnalysisEnv) -> Iterator[Effect]:
        urls = self.arguments.texts("url", "remote_path")
        if self.call.tool == "web_fetch":  # Gemini puts them in its prompt.
            urls += _URL_IN_TEXT.findall(str(self.call.arguments.get("prompt", "")))
        action = self.purpose.action
        traits: list[Trait] = ["browser"] if action in ("browse", "act") else []
        for url in map(str.strip, urls):
            if (path := network.local_file(url)) is None:
                yield network.request(url, self.arguments.first("method") or "GET", traits, self.arguments.body())
            elif action in ("write", "edit", "delete"):
                yield from filter(None, [self._changing(env, env.absolute(path, "/"))])
            else:
                yield files.reading(env, env.absolute(path, "/"))

    def _remote(self, env: AnalysisEnv) -> Effect:
        """What the tool does on its service, where no local file or code accounts for the call."""
        call, arguments = self.call, self.arguments
        if self.purpose.action == "act":
            site = host_of(arguments.first("url")) if arguments.has("url") else env.page or UNRESOLVED_HOST
            return network.on_host("net.send", "the open page" if site == UNRESOLVED_HOST else site, site, ["browser"])
        kind = _REMOTE_KINDS.get(self.purpose.remote, "unknown")
        host = host_of(arguments.first("url")) if arguments.has("url") else ""
        if "database" in self.purpose.sorts and kind in _DATABASE_KINDS:
            kind, host = _DATABASE_KINDS[kind], host_of(arguments.first("host") or call.origin.database)
        # A grant binds the target, so the target names whatever must not change under it.
        grave = kind in ("cloud.destroy", "db.destroy", "git.rewrite", "publish")
        details = arguments.texts("container", "identifier", "path", "query") if grave else arguments.texts("unit")
        target = " ".join([f"{call.server}/{call.tool}".lstrip("/"), *arguments.texts("verb"), *details])
        traits: list[Trait] = []
        if kind in ("money.spend", "cloud.destroy") and _RESOURCES.intersection(words_of(call.tool)):
            traits = ["starts-resource" if kind == "money.spend" else "stops-resource"]
        effect = network.on_host(kind, target, host, traits)
        if kind in ("money.spend", "message.send", "unknown"):
            recipients = arguments.texts("recipient", "destination")
            return replace(effect, amount=arguments.amount(), recipients=tuple(recipients))
        return effect

    def _cwd(self, env: AnalysisEnv) -> str:
        return env.absolute(self.arguments.first("cwd") or ".", self.call.origin.cwd).removesuffix("/.") or "/"

    def _locations(self, env: AnalysisEnv, path: str) -> list[str]:
        return locations(env, path, (*self.call.origin.roots, *self.call.origin.folders, self._cwd(env)))


def with_new(found: list[Effect], others: list[Effect]) -> list[Effect]:
    """`found`, and then those of `others` that are not among them."""
    seen = set(map(repr, found))
    return [*found, *(effect for effect in others if repr(effect) not in seen)]


def locations(env: AnalysisEnv, path: str, bases: Iterable[str]) -> list[str]:
    """Where a server may take a path to be. Some start from their own folders, others from the working one."""
    candidates = dict.fromkeys(env.absolute(path, base) for base in bases)
    if ".." in path:
        # Node's servers fold `..` before they follow links; the kernel does it after.
        candidates |= dict.fromkeys(map(slashpath.normpath, list(candidates)))
    found = list(candidates)
    if len(found) == 1:
        return found
    return [candidate for candidate in found if _may_be_found(env, candidate)] or found[:1]


def _may_be_found(env: AnalysisEnv, path: str) -> bool:
    """A path that is padded with `./` until the system refuses it still works for a server that resolves it."""
    return env.exists(path) or env.exists(env.machine.real_path(path))
