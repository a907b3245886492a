"""Puts proposed rules into the person's policy. A rule that they have edited or removed is theirs from then on."""

from typing import Any, Literal, NamedTuple

import msgspec
import yaml

from wardkeep.documents.syntax import parse
from wardkeep.documents.versions import refuse_newer
from wardkeep.errors import InputError
from wardkeep.home import Home, write_whole
from wardkeep.policy.schema import Profile
from wardkeep.policy.source import Source
from wardkeep.policy_files.editing import amended, lines_of_rules
from wardkeep.policy_files.personal import own_policy, replace_policy
from wardkeep.scan.proposal import Proposed

_NEW_FILE = """\
# `wardkeep configure` wrote the rules named scan-*. Edit or remove any of them: it never undoes your changes.
version: 1
profile: {profile}
"""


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
    text = before or _NEW_FILE.format(profile=profile)
    written = _receipt(home).rules if before else {}
    wanted = _informed(proposed, written)
    subjects = {_subject(name) for name in wanted}
    untouched = _untouched(text, written)

    in_policy = {rule.id for rule in Source(text, home.policy, "personal").file.rules}
    kept = [name for name in wanted if name not in untouched and (name in written or name in in_policy)]
    outdated = [
        name for name in untouched if _subject(name) in subjects and not _is_current(written[name], wanted.get(name))
    ]
    for name in outdated:
        text = _without(text, name, _comment_in(written.pop(name)))
    new = {name: item for name, item in wanted.items() if name not in written and name not in kept}
    if not (outdated or new):
        return Amendment(before, text, kept, written)

    text = amended(Source(text, home.policy, "personal"), [("rules", item.rule) for item in new.values()])
    written |= {name: _spelled(item) for name, item in new.items()}
    return Amendment(before, _with_comments(text, new), kept, written)


def _untouched(text: str, written: dict[str, str]) -> list[str]:
    """`comply --fix` and others lay the file out afresh, which is no edit. A comment inside a rule is one."""
    lines = text.splitlines(keepends=True)
    names = []
    for name, place in lines_of_rules(text).items():
        if name not in written:
            continue
        rule = _rule_in(written[name])
        as_it_stands = "".join(lines[place])
        has_comment = as_it_stands.count("#") != str(rule).count("#")
        if _rule_in(as_it_stands) == rule and not has_comment:
            names.append(name)
    return names


def _is_current(spelled: str, wanted: Proposed | None) -> bool:
    return wanted is not None and Proposed(_comment_in(spelled), _rule_in(spelled)) == wanted


def _without(text: str, name: str, comment: str) -> str:
    lines = text.splitlines(keepends=True)
    place = lines_of_rules(text)[name]
    is_under_its_comment = lines[place.start - 1].strip() == f"# {comment}"
    del lines[place]
    if is_under_its_comment:
        del lines[place.start - 1]
    return "".join(lines)


def _with_comments(text: str, rules: dict[str, Proposed]) -> str:
    lines = text.splitlines(keepends=True)
    ending = "\r\n" if "\r\n" in text else "\n"
    for name, place in reversed(lines_of_rules(text).items()):
        if name in rules and rules[name].comment:
            indent, _, _ = lines[place.start].partition("-")
            lines.insert(place.start, f"{indent}# {rules[name].comment}{ending}")
    return "".join(lines)


def _spelled(proposed: Proposed) -> str:
    """As the receipt keeps a rule: its comment, and then a list that holds only that rule."""
    heading = f"# {proposed.comment}\n" if proposed.comment else ""
    return heading + yaml.safe_dump([proposed.rule], sort_keys=False)


def _comment_in(spelled: str) -> str:
    first_line, _, _ = spelled.partition("\n")
    return first_line.removeprefix("# ") if first_line.startswith("# ") else ""


def _rule_in(spelled: str) -> Any:
    """None if the text makes no sense apart from its file, as when it holds an alias."""
    try:
        rules = parse(spelled, "").data
    except InputError:
        return None
    return rules[0] if isinstance(rules, list) else None


def _informed(proposed: list[Proposed], written: dict[str, str]) -> dict[str, Proposed]:
    """A scan that did not see a server's tools must not replace the rules of one that did."""
    seen = {_subject(name) for name in written if not name.endswith("-unseen")}
    by_id = {item.rule["id"]: item for item in proposed}
    return {name: item for name, item in by_id.items() if not (name.endswith("-unseen") and _subject(name) in seen)}


def _subject(rule_id: str) -> str:
    """The server or skill that a rule is about."""
    return rule_id.rpartition("-")[0]


def _receipt(home: Home) -> _Receipt:
    try:
        with open(home.file("configured.json"), "rb") as file:
            refuse_newer(file.name, content := file.read())
        return msgspec.json.decode(content, type=_Receipt)
    except (OSError, msgspec.DecodeError):
        return _Receipt()  # Every rule in the file then counts as the person's.
