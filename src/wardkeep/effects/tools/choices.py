"""What one call makes of a tool's purpose. A tool may do many things, chosen by an argument such as `action`."""

import re

from wardkeep.effects.identifiers import words_of
from wardkeep.effects.tools.actions import READS, Purpose, purpose_of, verb_in
from wardkeep.effects.tools.arguments import Arguments
from wardkeep.effects.tools.vocabulary import Action, gravest
from wardkeep.model import Call

ON_FILES: tuple[Action, ...] = ("append", "change", "copy", "edit", "write", "move", "delete")
_DELETING = ("delete", "purge", "remove", "delete_after_read")
# GraphQL and Cypher, which nothing here parses.
_WRITING_QUERY = re.compile(r"(?im)(?:^|\})[ \t]*mutation\b\s*+\w*+\s*+[({]|\bdetach\s+delete\b")


def chosen(call: Call, purpose: Purpose, arguments: Arguments) -> Purpose:
    if _command_is_a_choice(purpose, arguments):
        arguments.take_as_verbs()
    if purpose.remote == "send" and _only_drafts(call):
        purpose = purpose._replace(remote="change")
    if not purpose.known and arguments.has("verb", "method"):
        purpose = _by_verb(call, purpose, arguments)
    if purpose.is_query and purpose.action in READS and any(map(_WRITING_QUERY.search, arguments.texts("query"))):
        return purpose._replace(action="unknown", remote="unknown")
    if purpose.remote not in (*READS, "act", "run") and not purpose.known and arguments.is_dry_run():
        return purpose._replace(action="read", remote="read")
    if purpose.remote in READS and not purpose.known and any(call.arguments.get(name) is True for name in _DELETING):
        return purpose._replace(action="delete", remote="delete")
    if purpose.remote == "change":
        deeds: list[Action] = ["delete"] if _changes_every_row(call, purpose) else arguments.telling(call.server)
        return purpose._replace(remote=gravest([purpose.remote, *deeds]))
    return purpose


def _command_is_a_choice(purpose: Purpose, arguments: Arguments) -> bool:
    """Whether it is one word such as `replace_content`, given to a tool that runs nothing."""
    if purpose.known or purpose.sorts & {"shell", "machine", "container", "cloud"} or not arguments.has("shell"):
        return False
    is_listed = "enum" in (arguments.declared or {}).get("command", {})
    is_one_word = all(re.fullmatch(r"\w+", text) for text in arguments.texts("shell"))
    return is_one_word and (is_listed or purpose.action not in ("run", "unknown")) and not arguments.has("words")


def _only_drafts(call: Call) -> bool:
    """`send_message_draft` is given a text and makes a draft. A tool that sends one is told which."""
    words, names = words_of(call.tool), {word for name in call.arguments for word in words_of(name)}
    is_named_so = words[-1:] == ["draft"] and words[-2:-1] != ["send"]
    picks_one = "draft" in names or "id" in call.arguments
    return is_named_so and not picks_one and not {"message", "text", "body", "content"}.isdisjoint(call.arguments)


def _by_verb(call: Call, purpose: Purpose, arguments: Arguments) -> Purpose:
    texts = arguments.texts("verb")
    if "browser" in purpose.sorts:
        # `browser` with `action: "snapshot"` is `browser_snapshot`.
        looks = {purpose_of(call.server, f"browser_{text}").action for text in texts} == {"browse"}
        is_open = looks and not verb_in(words_of(call.tool))
        return purpose._replace(action="browse", remote="browse") if is_open else purpose
    verbs = [verb for text in texts if (verb := verb_in(words_of(text) or [""]))]
    if not arguments.has("url") and any("delete" in words_of(text) for text in arguments.texts("method")):
        verbs.append("delete")
    if not verbs:
        return purpose
    is_vague = purpose.action == "unknown" or "manage" in call.tool.lower()
    takes_verb = arguments.declared is None or arguments.declares("verb")
    # Only then may the argument make the tool milder than its name.
    action = gravest(verbs if is_vague and takes_verb else [purpose.action, *verbs])
    if action in ON_FILES and action != "delete":
        # Whether the change is harmless hangs on what it is done to, and the argument may say that too.
        remotes = [purpose_of(call.server, f"{text}_{call.tool}").remote for text in texts]
        # A verb that only looks says nothing of that: `add_collaborator` with `action: "list"` may still add one.
        is_unsettled = remotes and gravest(verbs) not in READS and purpose.remote in (*READS, "unknown")
        return purpose._replace(action=action, remote=gravest(remotes) if is_unsettled else purpose.remote)
    return purpose._replace(action=action, remote=action)


def _changes_every_row(call: Call, purpose: Purpose) -> bool:
    """As an UPDATE with no WHERE does."""
    if "database" not in purpose.sorts or "update" not in (words := words_of(call.tool)):
        return False
    filters = [call.arguments[name] for name in ("filter", "where", "query") if name in call.arguments]
    return not any(value and value != "{}" for value in filters) and bool(filters or "many" in words)
