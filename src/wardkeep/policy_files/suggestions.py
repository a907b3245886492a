"""A narrow rule that would end a question, and a policy's text with that rule in it."""

import hashlib
import re
from collections.abc import Iterable
from typing import Any

import yaml

from wardkeep.home import near_home
from wardkeep.hosts import UNRESOLVED_HOST
from wardkeep.model import Effect
from wardkeep.policy.matching import as_list
from wardkeep.policy.source import Source
from wardkeep.policy_files.editing import amended
from wardkeep.record.log import LoggedCall
from wardkeep.visible import visible

NewRule = dict[str, Any]

_ONE_LINE: dict[str, Any] = {"default_flow_style": True, "sort_keys": False, "width": 2**20}
_WILDCARD = re.compile(r"[*?[{]")
# A rule that names an effect and a target lifts the profile's denials too, and was not meant to.
_STILL_JUDGED = {
    "file": ("only-copy", "privileged", "startup", "vital"),
    "secret": ("credential-store",),
    "net": ("http-delete", "secret"),
}


def narrow_rule(call: LoggedCall, effect: Effect) -> NewRule | None:
    """It holds in the call's project. None if what was asked about cannot be named exactly."""
    when = _place(effect)
    if effect.kind == "unknown" and not effect.command:
        when = {"tool": call.tool}
    if call.server:
        when |= {"server": call.server, "tool": call.tool}
    if call.workspace:
        when["project"] = near_home(call.workspace[0])
    vague = effect.host == UNRESOLVED_HOST or effect.traits & {"unresolved", "opaque", "unread", "wildcard"}
    if vague or not all(when.values()) or any(map(_WILDCARD.search, when.values())):
        return None
    when = {"effect": effect.kind} | when
    if effect.amount is not None or effect.recipients:
        if not (pinned := _pinned(call.arguments or {}, effect)):
            return None
        when["arguments"] = pinned
    digest = hashlib.sha256(repr(when).encode()).hexdigest()
    rule: NewRule = {"id": f"allow-{effect.kind.replace('.', '-')}-{digest[:4]}", "when": when}
    if unless := _exceptions(effect, when):
        rule["unless"] = unless
    rule["then"] = "allow"
    return rule if _is_legible(rule) else None


def _exceptions(effect: Effect, when: dict[str, Any]) -> list[dict[str, Any]]:
    """What the rule would also match, though the person was not asked about it."""
    seen = set(effect.traits)
    if effect.kind == "file.write":
        seen.add("only-copy")  # Writing a file again replaces an only copy, though the first time did not.
    family = effect.kind.partition(".")[0]
    unless: list[dict[str, Any]] = []
    if unseen := [trait for trait in _STILL_JUDGED.get(family, ("secret",)) if trait not in seen]:
        unless.append({"trait": unseen})
    if "command" in when:
        # A command also covers any longer one, and one more word can be one more branch or cluster.
        unless.append({"command": f"{effect.command} *"})
    return unless


def written(rule: NewRule) -> str:
    lines = (f"{key}: {yaml.safe_dump([value], **_ONE_LINE).strip()[1:-1]}" for key, value in rule.items())
    return "- " + "\n  ".join(lines) + "\n"


def with_rule(policy: Source, rule: NewRule, call: LoggedCall, own_asks: Iterable[int]) -> str:
    """The strictest rule wins, so the person's own rules that ask, given by their places, get an exception."""
    exception = rule["when"]
    if "command" in exception:
        # An exception has no `unless` to keep longer commands out, so it names the call's whole text.
        whole = (call.arguments or {}).get("command")
        exception = exception | {"arguments": {"command": {"one_of": [whole]}}}
        own_asks = own_asks if isinstance(whole, str) and _is_legible(whole) else ()
    return amended(policy, [*((f"rules.{place}.unless", exception) for place in own_asks), ("rules", rule)])


def _is_legible(value: object) -> bool:
    """Nothing invisible from an agent's call may reach the file."""
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        return all(map(_is_legible, value))
    return not isinstance(value, str) or visible(value) == value


def _place(effect: Effect) -> dict[str, Any]:
    named = {"path": near_home(effect.path), "host": effect.host, "command": effect.command}
    if not (effect.path or effect.command or "browser" in effect.traits):
        named["target"] = effect.target
    return {field: value for field, value in named.items() if value} or {"target": effect.target}


def _pinned(arguments: dict[str, Any], effect: Effect) -> dict[str, Any]:
    """The arguments that hold the amount, its currency and the recipients, or none if one of those is not found."""
    amounts = {name: {"max": value} for name, value in arguments.items() if value == effect.amount and value}
    texts: dict[str, Any] = {}
    for name, value in arguments.items():
        names_recipients = value and all(one in effect.recipients for one in as_list(value))
        if name == "currency" or names_recipients:
            texts[name] = {"every": {"one_of": list(value)}} if isinstance(value, list) else {"one_of": [value]}
    if effect.amount is not None and not amounts:
        return {}
    if effect.recipients and not texts.keys() - {"currency"}:
        return {}
    return amounts | texts
