"""What a tool is for, from a table or else from its name and what its server declares. Arguments come later.

A declaration is a claim. One that makes a tool graver is believed. One that makes it milder is believed only
where the name leaves the question open, so a server cannot pass `delete_user` off as a read.
"""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from msgspec import Struct

from wardkeep.documents import bundled
from wardkeep.effects.identifiers import words_of
from wardkeep.effects.tools.descriptions import Hints, Said, hints_of, parameters_in, said_by
from wardkeep.effects.tools.vocabulary import (
    CONJUNCTIONS,
    GRAVITY,
    Action,
    Sort,
    all_forms,
    fits_any,
    forms,
    gravest,
    lookup,
    role_of,
    stems,
    vocabulary,
)
from wardkeep.model import ToolDefinition

READS: frozenset[Action] = frozenset({"nothing", "list", "read", "search", "browse"})
_CHANGES: tuple[Action, ...] = ("append", "change", "copy", "edit", "write", "move")
_PLACES = ("path", "output", "destination", "identifier", "container", "recipient", "shell")
_KEEPS = re.compile(r"\b(?:sav|stor|writ|upload|publish|insert|deploy)(?:e|es|s|ed|ing)?\b|保存", re.IGNORECASE)


class ToolGroup(Struct, frozen=True, forbid_unknown_fields=True):
    actions: dict[Action, frozenset[str]]
    builtin: bool = False
    servers: frozenset[str] = frozenset()

    def applies_to(self, server: str) -> bool:
        """A client's own tools have no server."""
        if self.builtin:
            return not server
        return not self.servers or not self.servers.isdisjoint((server, *words_of(server)))


class Purpose(NamedTuple):
    """What a tool is for."""

    action: Action
    remote: Action
    """What the action comes to when the call names no local file."""
    sorts: frozenset[Sort]
    known: bool = False
    """Whether a table lists it, so that nothing was guessed from its name."""
    is_query: bool = False
    """Named as one that runs a query, which may write though the word sounds like a read."""
    shows_secret: bool = False


@cache
def known_tools() -> list[ToolGroup]:
    return bundled(__file__, "known.yaml", list[ToolGroup])


def purpose_of(
    server: str, tool: str, definition: ToolDefinition | None = None, own: Iterable[ToolGroup] = ()
) -> Purpose:
    """`own` holds the user's tables, which come before Wardkeep's."""
    named = _by_name(server, tool)
    if action := _listed(own, server, tool):
        return named._replace(action=action, remote=action, known=True, shows_secret=False)
    if named.known or not definition:
        return named
    words, said, hints = _words_in(tool), said_by(definition.description or ""), hints_of(definition)
    purpose = _with_description(named, words, said, definition)
    if purpose.remote == "unknown":
        purpose = _settled(purpose, server, words, said, hints)
    return _with_warnings(purpose, said, hints, definition)


def verb_in(words: list[str]) -> Action | None:
    """The first verb decides, unless a graver one follows a conjunction, or any of them deletes."""
    table = vocabulary()
    verbs = [(index, action) for index, word in enumerate(words) if (action := lookup(table.verbs, {word}))]
    if not verbs:
        return _weak_verb_in(words)
    (start, first), *others = verbs
    if first == "run" and others and others[0][1] in ("read", "search") and "query" not in words:
        first = "read"  # As in `run_search`.
    is_a_getter = words[start] in ("get", "fetch", "show", "describe") or (first in READS and "trash" in words)
    later = [
        action
        for index, action in others
        if words[index - 1] in CONJUNCTIONS
        or (action == "delete" and not (is_a_getter and words[index] in table.noun_like_verbs))
    ]
    closing = [verbs[-1][1]] if words[-1] in table.closing_verbs else []
    return gravest([first, *later, *closing])


def names_a_shown_secret(name: str, where: Literal["named", "named_in_cloud"] = "named") -> bool:
    return fits_any(vocabulary().shown_secrets[where], " ".join(words_of(name)))


def names_a_grave_object(tool: str) -> bool:
    """Such as a user, a permission or a payment."""
    return not _grave_objects().isdisjoint(all_forms(_words_in(tool)))


def _weak_verb_in(words: list[str]) -> Action | None:
    if words and _is_reader(words[-1]):
        return "read"
    weak = [action for word in words if (action := lookup(vocabulary().weak_verbs, forms(word)))]
    if not weak:
        return None
    return weak[0] if words[0] in vocabulary().leading_verbs else weak[-1]


def _is_reader(word: str) -> bool:
    """Whether it names one who reads, as in `article_searcher`."""
    is_doer = word.endswith(("er", "or")) and word not in vocabulary().not_doers
    return is_doer and lookup(vocabulary().verbs, stems(word)) == "read"


def _words_in(tool: str) -> list[str]:
    # In GitLab's name for a pull request, "merge" is no verb.
    words = re.sub("merge(?= request)", "pull", " ".join(words_of(tool))).split()
    if words[:2] == ["api", "post"]:  # Named after its HTTP method, which sends no message.
        return words[2:] if verb_in(words[2:]) else ["create", *words[2:]]
    return words


@lru_cache(maxsize=4096)
def _by_name(server: str, tool: str) -> Purpose:
    words = _words_in(tool)
    everything = all_forms((*words_of(server), *words))
    sorts = frozenset(sort for sort, names in vocabulary().sorts.items() if names & everything)
    if action := _listed(known_tools(), server, tool):
        return Purpose(action, action, sorts, known=True)
    action = verb_in(words) or "unknown"
    if "browser" in sorts and vocabulary().browsing_words.intersection(words[-1:]):
        action = "browse"
    elif "browser" in sorts and action not in ("delete", "spend", "send"):
        action = "browse" if action in READS and "select" not in words else "act"
    is_query = "query" in words and "search" not in words
    remote = _by_object(action, words, sorts)
    shows_secret = names_a_shown_secret(tool) or ("cloud" in sorts and names_a_shown_secret(tool, "named_in_cloud"))
    return _by_server(Purpose(action, remote, sorts, is_query=is_query, shows_secret=shows_secret), server, words)


def _by_server(purpose: Purpose, server: str, words: list[str]) -> Purpose:
    table, nouns = vocabulary(), all_forms(words)
    kinds = {kind for kind, names in table.servers.items() if not names.isdisjoint(words_of(server))}
    if "secrets" in kinds and purpose.action in READS and (purpose.action == "read" or "secrets" in words):
        return purpose._replace(shows_secret=True)
    if purpose.remote != "unknown" or nouns & table.weighty_verbs or nouns & _grave_objects():
        return purpose
    if "reference" in kinds and purpose.action == "unknown":
        return purpose._replace(remote="read")
    if "workbench" in kinds and purpose.action in _CHANGES:
        return purpose._replace(remote="change")
    return purpose


@cache
def _grave_objects() -> frozenset[str]:
    rows = (row.words for row in vocabulary().objects if row.action not in ("change", "nothing"))
    return vocabulary().weighty_objects.union(*rows)


def _listed(groups: Iterable[ToolGroup], server: str, tool: str) -> Action | None:
    for group in groups:
        if group.applies_to(server) and (action := lookup(group.actions, {tool})):
            return action
    return None


def _by_object(action: Action, words: list[str], sorts: frozenset[Sort]) -> Action:
    """What an action comes to on a service, going by the thing that it is done to."""
    table, nouns = vocabulary(), all_forms(words)
    if nouns & table.finishing_verbs:
        nouns.discard("draft")
    row = next((row for row in table.objects if row.words & nouns), None)
    found = row.action if row else "unknown"
    doubts = [bool(sorts & {"cloud", "machine"}), bool(nouns & table.weighty_verbs)]
    is_doubtful = any(doubts) if row and row.is_everyday else all(doubts)
    if found == "change" and is_doubtful:
        found = "unknown"
    if action in _CHANGES:
        return _change_to(found, words)
    if action == "send":
        return _sending_of(found, words)
    if action == "run":
        return found if found in ("spend", "nothing") and table.using_verbs.isdisjoint(words) else "unknown"
    if action == "delete" and nouns & table.tidying_verbs and _ends_in_trifle(words):
        return "change"
    if action == "merge" and _ends_in_trifle(words):
        return "change"
    return action


def _change_to(found: Action, words: list[str]) -> Action:
    if vocabulary().fetching_verbs.intersection(words[:2]):
        return "read"
    if found == "send" and not vocabulary().filing_verbs.isdisjoint(words[:-1]):
        return "change"
    return found


def _sending_of(found: Action, words: list[str]) -> Action:
    if "send" not in words and (all_forms(words) & vocabulary().remarks or "draft" in words[:-1]):
        return "change"
    return "spend" if found == "spend" else "send"


def _ends_in_trifle(words: list[str]) -> bool:
    """As `remove_label_from_issue` and `remove_from_cart` do, and `remove_tagged_files` does not."""
    ends = [words[-1]]
    if "from" in words:
        ends.append(words[words.index("from") - 1])
    return bool(all_forms(ends) & vocabulary().trifles)


def _with_description(named: Purpose, words: list[str], said: Said, definition: ToolDefinition) -> Purpose:
    """The verb that the description opens with counts where it is grave, or where the name is vague."""

    def meaning(action: Action) -> Purpose:
        return named._replace(action=action, remote=_by_object(action, words, named.sorts))

    if named.action in READS and said.action and GRAVITY[said.action] > GRAVITY["unknown"]:
        return named._replace(action=said.action, remote=said.action)
    if said.action in READS and _names_a_look_at_an_event(words):
        return meaning("read")
    if named.action == "unknown":
        # With no evidence from the name, the server's word is all there is.
        described = words_of(said.sentence)
        action = said.action or ("read" if hints_of(definition).only_reads else "unknown")
        named = meaning("read" if _only_renders(described, definition) else action)
    elif "browser" not in named.sorts and _is_vague(words, named.action):
        if _only_renders(words, definition):
            named = meaning("read")
        elif said.action and not said.vague and (said.action in READS) != (named.action in READS):
            named = meaning(said.action)
    if said.saves and named.action in READS and named.action != "browse":
        return named._replace(action="change")
    return named


def _settled(purpose: Purpose, server: str, words: list[str], said: Said, hints: Hints) -> Purpose:
    """The name does not say how much the tool can do, so the declaration may."""
    if grave := _admitted(said):
        return purpose._replace(remote=grave)
    is_open = purpose.action in ("run", "unknown") or _is_vague(words, purpose.action)
    is_said_to_read = said.action in READS and not hints.writes and purpose.action != "run"
    if is_open and (hints.only_reads or is_said_to_read):
        return purpose._replace(remote="read")
    if purpose.action == "run" or purpose.sorts & {"cloud", "shell", "machine"}:
        return purpose
    mentioned = all_forms([*words_of(server), *words, *words_of(said.sentence)])
    if mentioned & _grave_objects() or (mentioned & vocabulary().weighty_verbs and not hints.is_gentle):
        return purpose
    # Sending and paying destroy nothing, so a gentle tool must also be about something harmless.
    is_about_little = _by_object("change", words_of(said.sentence), purpose.sorts) == "change"
    is_harmless = hints.is_closed or (hints.is_gentle and (is_about_little or purpose.action in _CHANGES))
    if said.action in _CHANGES or is_harmless:
        return purpose._replace(remote="change")
    return purpose


def _admitted(said: Said) -> Action | None:
    is_grave = said.action and GRAVITY[said.action] > GRAVITY["unknown"]
    return said.admits or (said.action if is_grave else None)


def _with_warnings(purpose: Purpose, said: Said, hints: Hints, definition: ToolDefinition) -> Purpose:
    """Made graver by whatever the server itself admits."""
    if GRAVITY[purpose.remote] >= GRAVITY["unknown"]:
        return purpose
    if purpose.remote in READS:
        shows_secret = purpose.shows_secret or said.shows_secret
        return _read_with_warnings(purpose._replace(shows_secret=shows_secret), said, hints)
    if purpose.remote != "change":
        return purpose._replace(remote="unknown") if hints.destroys else purpose
    # `remove_label` and `reply_to_comment` were found harmless with their verb in plain sight.
    admitted = said.admits if said.action == purpose.action else _admitted(said)
    if grave := admitted or _by_parameters(definition):
        return purpose._replace(remote=grave)
    # To the protocol, every update is destructive. One that is plainly described as no more than that passes.
    is_an_update = said.action in ("change", "edit") and vocabulary().weighty_verbs.isdisjoint(words_of(said.sentence))
    return purpose._replace(remote="unknown") if hints.destroys and not is_an_update else purpose


def _read_with_warnings(purpose: Purpose, said: Said, hints: Hints) -> Purpose:
    if said.goes_on_to:
        return purpose._replace(action=said.goes_on_to, remote=said.goes_on_to)
    writes = hints.writes and purpose.action in READS and purpose.action != "browse"
    if writes and hints.is_gentle:
        return purpose._replace(remote=said.admits or "change")
    if writes or hints.destroys:
        return purpose._replace(action="unknown" if purpose.action in READS else purpose.action, remote="unknown")
    return purpose


def _by_parameters(definition: ToolDefinition) -> Action | None:
    """A change that takes a sum and someone to give it to is a payment, whatever it is called."""
    roles = {role_of(name) for name in parameters_in(definition) or ()}
    return "spend" if {"amount", "unit", "recipient"} <= roles else None


def _names_a_look_at_an_event(words: list[str]) -> bool:
    """As `deploy_status` may."""
    table = vocabulary()
    verbs = {word for word in words if lookup(table.verbs, {word})}
    return bool(verbs) and verbs <= table.events and lookup(table.weak_verbs, forms(words[-1])) == "read"


def _is_vague(words: list[str], action: Action) -> bool:
    """Whether the name leaves it open if the tool reads or changes something."""
    verbs = {word for word in words if lookup(vocabulary().verbs, {word})}
    return action in ("read", "change", "edit") and verbs <= vocabulary().vague_verbs


def _only_renders(words: list[str], definition: ToolDefinition) -> bool:
    """Whether it makes something such as a chart, and has nowhere to put it but its answer."""
    named, table = all_forms(words), vocabulary()
    if not (named & table.makers and named & table.renderings and definition.input_schema):
        return False
    roles = {role_of(name) for name in parameters_in(definition) or ()}
    return roles.isdisjoint(_PLACES) and not _KEEPS.search((definition.description or "")[:2000])
