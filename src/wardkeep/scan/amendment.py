"""Puts proposed rules into the person's policy. A rule that they have edited or removed is theirs from then on."""

import re
import textwrap
from typing import Any, Literal, NamedTuple

import msgspec
import yaml

from wardkeep.documents.syntax import parse
from wardkeep.documents.versions import refuse_newer
from wardkeep.errors import InputError
from wardkeep.home import Home, write_whole
from wardkeep.policy.schema import Profile
from wardkeep.policy.source import Source
from wardkeep.policy_files.personal import own_policy, replace_policy
from wardkeep.scan.proposal import Proposed

_NEW_FILE = """\
# `wardkeep configure` wrote the rules named scan-*. Edit or remove any of them: it never undoes your changes.
version: 1
profile: {profile}
"""
_RULES = re.compile(
    r"^rules[ \t]*:[ \t]*(\[[ \t]*\]|null|~)?[ \t]*(?:#.*)?\n(?=(?:[ \t]*(?:#.*)?\n)*(?:( *)- )?)", re.MULTILINE
)


class _Receipt(msgspec.Struct):
    version: Literal[1] = 1
    rules: dict[str, str] = {}
    """The text of each rule as it was last written."""


class Amendment(NamedTuple):
    before: str
    after: str
    kept: list[str]
    """The proposed rules that the person has made their own."""
    written: dict[str, str]

    def apply(self, home: Home) -> None:
        replace_policy(home, self.before, self.after)
        try:
            write_whole(home.file("configured.json"), msgspec.json.encode(_Receipt(rules=self.written)))
        except OSError as error:
            raise home.unusable(error) from error


def amendment(home: Home, profile: Profile, proposed: list[Proposed]) -> Amendment:
    """Changes nothing. Rules for what this scan did not see stay: a server may belong to another project."""
    before = own_policy(home).text
    text = before.replace("\r\n", "\n").removesuffix("\n") + "\n" if before else _NEW_FILE.format(profile=profile)
    written = _receipt(home).rules if before else {}
    data = _data(text)
    expected = data | {"rules": list(data.get("rules") or ())}
    present = {rule["id"]: rule for rule in expected["rules"] if "id" in rule}
    wanted = _informed(proposed, written)
    subjects = {_subject(name) for name in wanted}
    indent = found[2] if (found := _RULES.search(text)) and found[2] is not None else "  "
    kept, added = [], ""
    for name in dict.fromkeys([*wanted, *(name for name in written if _subject(name) in subjects)]):
        old = _as_it_stands(text, textwrap.indent(written.get(name, ""), indent))
        new = _spelled(wanted[name]) if name in wanted else ""
        if old and parse(written[name], "").data == [present.get(name)]:
            if new != written[name]:
                text = text.replace(f"\n{old}", f"\n{textwrap.indent(new, indent)}", 1)
            expected["rules"].remove(present[name])
            del written[name]
        elif name in written or name in present:
            kept += [name] * (name in wanted)
            continue
        else:
            added += textwrap.indent(new, indent)
        if new:
            written[name] = new
            expected["rules"].append(wanted[name].rule)
    after = _with_rules(text, added) if added else text
    if not _means(after, expected):
        raise InputError(
            f'{home.policy}: rules cannot be added as it is laid out; put each under "rules:" after a dash'
        )
    after = after.replace("\n", "\r\n") if "\r\n" in before else after
    return Amendment(before, before if after.strip() == before.strip() else after, kept, written)


def _as_it_stands(text: str, rule: str) -> str:
    """`comply --fix` and others lay the file out afresh, which is no edit. A comment inside the rule is one."""
    if not (head := re.match(r"(?: *#.*\n)?( *)- id: .*\n", rule)):
        return ""
    found = re.search(rf"(?m)^{re.escape(head[0])}(?:{head[1]} .*\n)*", text)
    return found[0] if found and found[0].count("#") == rule.count("#") else ""


def _informed(proposed: list[Proposed], written: dict[str, str]) -> dict[str, Proposed]:
    """A scan that did not see a server's tools must not replace the rules of one that did."""
    seen = {_subject(name) for name in written if not name.endswith("-unseen")}
    by_id = {item.rule["id"]: item for item in proposed}
    return {name: item for name, item in by_id.items() if not (name.endswith("-unseen") and _subject(name) in seen)}


def _subject(rule_id: str) -> str:
    """The server or skill that a rule is about."""
    return rule_id.rpartition("-")[0]


def _data(text: str) -> dict[str, Any]:
    data = parse(text, "").data or {}
    return data | {"rules": [data["rules"]]} if isinstance(data.get("rules"), dict) else data


def _receipt(home: Home) -> _Receipt:
    try:
        with open(home.file("configured.json"), "rb") as file:
            refuse_newer(file.name, content := file.read())
        return msgspec.json.decode(content, type=_Receipt)
    except (OSError, msgspec.DecodeError):
        return _Receipt()  # Every rule in the file then counts as the person's.


def _spelled(proposed: Proposed) -> str:
    lines = [f"# {proposed.comment}\n"] * bool(proposed.comment)
    for key, value in proposed.rule.items():
        start = f"{'- ' if key == 'id' else '  '}{key}: "
        width = 100 if isinstance(value, dict | list) else 1000
        flow = yaml.safe_dump([value], default_flow_style=True, sort_keys=False, width=width).strip()[1:-1]
        lines.append(start + re.sub(r"\n +", "\n      ", flow) + "\n")
    return "".join(lines)


def _with_rules(text: str, rules: str) -> str:
    if not (found := _RULES.search(text)):
        return f"{text}rules:\n{rules}"
    heading = found[0].replace(found[1], "", 1) if found[1] else found[0]
    return text[: found.start()] + heading + rules + text[found.end() :]


def _means(text: str, expected: dict[str, Any]) -> bool:
    def unordered(data: dict[str, Any]) -> dict[str, Any]:
        return data | {"rules": sorted(map(repr, data.get("rules") or ()))}

    try:
        Source(text, "", "personal")
    except InputError:
        return False
    return unordered(_data(text)) == unordered(expected)
