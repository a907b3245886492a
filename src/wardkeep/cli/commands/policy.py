"""`wardkeep policy`."""

import asyncio
import os
from collections.abc import Iterator
from typing import Annotated, Any

import msgspec
from typer import Argument, Exit

from wardkeep.cli.context import AsJson, examples, home, new_app
from wardkeep.cli.output import Part, decision, remark, say, say_json, say_table
from wardkeep.errors import InputError
from wardkeep.gate.examples import flaws_in, rehearsal_of
from wardkeep.gate.rehearsal import Rehearsal
from wardkeep.policy.changes import in_words
from wardkeep.policy.difference import differences
from wardkeep.policy.evaluate import ADDING_UP, Policy
from wardkeep.policy.layers import profile_rules
from wardkeep.policy.schema import Limit, PolicyFile, Rule, json_schema
from wardkeep.policy_files.loading import own_policy_in_force
from wardkeep.protection.files import PROJECT_POLICY
from wardkeep.quantities import counted

app = new_app(help="Check, show or compare policies.", no_args_is_help=True, epilog=examples("wardkeep policy check"))

_NOT_TRUSTED = ", not trusted: it can only tighten"


@app.command(epilog=examples("wardkeep policy check team.yaml"))
def check(
    file: Annotated[str | None, Argument(metavar="FILE", help="By default, your policy and this project's.")] = None,
    as_json: AsJson = False,
) -> None:
    """Validate a policy. Each rule's examples are judged, and dead rules are named.

    Exits 2 if it is not valid, and 1 if an example fails, a rule is dead, or a feed or stamp lacks its extra.
    """
    rehearsal, cwd = rehearsal_of(home(), file)
    policy = asyncio.run(rehearsal.policy_in(cwd))
    sources = [*policy.sources, *policy.untrusted]
    if file and os.path.realpath(file) not in (os.path.realpath(source.name) for source in sources):
        raise InputError(f"{file}: it applies only at the root of a workspace; move it to the top of the repository")
    findings = [str(finding) for finding in asyncio.run(flaws_in(rehearsal, sources, cwd))]
    if not sources:
        remark(f"There is no {home().policy}, and no {PROJECT_POLICY} at the root of this project.")
    rules = [rule for source in sources for rule in source.file.rules]
    tried = sum(len(group) for rule in rules for group in msgspec.structs.astuple(rule.examples))
    if as_json:
        say_json({"rules": len(rules), "examples": tried, "findings": findings})
    else:
        for finding in findings:
            say(finding)
        summary = counted(len(findings), "problem") if findings else "The policy is valid"
        say(f"{summary}: profile {policy.profile}, {counted(len(rules), 'rule')}, {counted(tried, 'example')}.")
    raise Exit(bool(findings))


@app.command(epilog=examples("wardkeep policy show --json"))
def show(as_json: AsJson = False) -> None:
    """Print what is in force here, and where each part comes from."""
    policy = asyncio.run(Rehearsal(home()).policy_in())
    settings, entries = list(_settings(policy)), list(_entries(policy))
    if as_json:
        say_json({"profile": policy.profile, "digest": policy.digest, "settings": settings, "entries": entries})
        return
    say_table((setting["name"], _brief(setting["value"]), (setting["from"], "dim")) for setting in settings)
    for origin in dict.fromkeys(entry["source"] for entry in entries):
        say()
        say((origin, "bold"))
        say_table((_entry_row(entry) for entry in entries if entry["source"] == origin), indent="  ")


@app.command(epilog=examples("wardkeep policy diff ~/.wardkeep/policy.yaml draft.yaml"))
def diff(
    old: Annotated[str, Argument(metavar="OLD", help="A policy file.")],
    new: Annotated[str, Argument(metavar="NEW", help="The one to compare with it.")],
    as_json: AsJson = False,
) -> None:
    """Say what is looser or tighter in NEW than in OLD.

    Exits 1 if anything is looser, or changed in a way that may be.
    """
    changes = differences(own_policy_in_force(home(), old), own_policy_in_force(home(), new))
    if as_json:
        say_json({"changes": [change._asdict() for change in changes]})
    elif changes:
        styles = {"looser": "bold red", "tighter": "green", "changed": "yellow"}
        say_table(((change.direction, styles[change.direction]), change.words) for change in changes)
    else:
        say("They say the same.")
    raise Exit(any(change.direction != "tighter" for change in changes))


@app.command(epilog=examples("wardkeep policy schema > ~/.wardkeep/policy.schema.json"))
def schema() -> None:
    """Print the JSON Schema of policy files, for editors."""
    print(msgspec.json.format(msgspec.json.encode(json_schema())).decode())


def _settings(policy: Policy) -> Iterator[dict[str, Any]]:
    """A row for each file that has a say."""

    def row(name: str, file: PolicyFile, origin: str) -> dict[str, Any]:
        value = getattr(file, name)
        value = msgspec.structs.asdict(value) if isinstance(value, msgspec.Struct) else value
        return {"name": name, "value": msgspec.to_builtins(value), "from": origin}

    for name in (name for name in PolicyFile.__struct_fields__ if name not in ("version", "rules", "limits")):
        if name not in policy.setters:
            yield row(name, PolicyFile(profile=policy.profile), "default")
        for source in (source for source in reversed(policy.sources) if name in source.keys):
            if source is policy.setters[name] or name in ADDING_UP:
                yield row(name, source.file, source.where(name))
            elif (name, source.role) == ("profile", "team") and source.file.profile != "observe":
                yield row(name, source.file, f"{source.where(name)}, for its denials")
        for source in policy.untrusted:
            if name in ("profile", "data") and name in source.keys:
                yield row(name, source.file, source.where(name) + _NOT_TRUSTED)


def _entries(policy: Policy) -> Iterator[dict[str, Any]]:
    for source in (*policy.sources, *policy.untrusted):
        note = _NOT_TRUSTED if source in policy.untrusted else ""
        for section in ("rules", "limits"):
            for index, entry in enumerate(getattr(source.file, section)):
                place = {"source": f"{source.name} ({source.role}{note})", "from": source.where(section, index)}
                yield {"then": entry.then, **msgspec.to_builtins(entry), **place}
    standing = [limit.entry for limit in policy.limits if limit.entry in profile_rules().limits]
    for entry in list[Rule | Limit]((*profile_rules().rules, *standing)):
        yield {
            "then": entry.then,
            **msgspec.to_builtins(entry),
            "source": f"profile {policy.profile}",
            "from": "profile",
        }


def _entry_row(entry: dict[str, Any]) -> list[Part]:
    terms = " ".join(
        f"{key} {_brief(entry[key])}" for key in ("when", "unless", "require", "max", "sum", "per") if key in entry
    )
    return [decision(entry["then"]), entry["id"], (os.path.basename(entry["from"]), "dim"), terms]


def _brief(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_brief(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return _brief(value[0]) if len(value) == 1 else "[" + ", ".join(map(_brief, value)) + "]"
    if isinstance(value, bool):
        return str(value).lower()
    return "none" if value == "" else in_words(value)
