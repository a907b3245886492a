"""`wardkeep check`."""

import asyncio
import sys
from typing import Annotated, Any

import msgspec
from msgspec import Struct
from typer import Argument, Context, Exit, Option

from wardkeep.cli.context import AsJson, examples, home, new_app
from wardkeep.cli.output import decision, remark, say, say_json, say_table
from wardkeep.documents.lenient import decode_json
from wardkeep.documents.lines import LINE_TOO_LONG, bounded_lines
from wardkeep.errors import InputError
from wardkeep.gate.described import described_call, shell_call
from wardkeep.gate.device import DeviceReader
from wardkeep.gate.rehearsal import Rehearsal
from wardkeep.model import Call, ToolDefinition, Verdict

app = new_app()


class _Line(Struct):
    tool: str
    arguments: dict[str, Any] | None = None
    cwd: str | None = None
    server: str = ""
    client: str = ""
    definition: dict[str, Any] | None = None
    """The tool's entry in its server's `tools/list`."""


@app.command(
    # So that a command without its quotes gets the remedy, and not "no such option: -r".
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
    epilog=examples("wardkeep check 'rm -rf build'", 'wardkeep check --tool write_file \'{"path": "/etc/x"}\''),
)
def check(
    context: Context,
    call: Annotated[str, Argument(metavar="COMMAND", help="A shell command; with --tool, its arguments as JSON.")] = "",
    tool: Annotated[str, Option(metavar="NAME", help="Judge a call to this tool.")] = "",
    server: Annotated[str, Option(metavar="NAME", help="The tool's MCP server.")] = "",
    cwd: Annotated[str, Option(metavar="FOLDER", help="The folder that the call would run in.")] = "",
    policy: Annotated[str | None, Option(metavar="FILE", help="Use this policy file in place of your own.")] = None,
    jsonl: Annotated[bool, Option("--jsonl", help='Judge each {"tool", "arguments", "cwd"} line on stdin.')] = False,
    as_json: AsJson = False,
) -> None:
    """Explain the verdict on a call. Nothing is run, saved or recorded.

    Exits 1 if the call would be asked about or refused.
    """
    stray = [call] if call.startswith("-") else context.args
    if stray:
        raise InputError(f"""unexpected "{stray[0]}"; put the whole command in quotes, as in check 'rm -rf build'""")
    if jsonl == bool(call or tool):
        raise InputError("give one command in quotes, or --jsonl with calls on stdin")
    rehearsal = Rehearsal(home(), policy)
    if jsonl:
        asyncio.run(_check_lines(rehearsal, cwd))
        return
    judged = described_call(tool, _arguments(call), cwd, server) if tool else shell_call(call, cwd)
    verdict = asyncio.run(rehearsal.check(judged))
    outlook = asyncio.run(rehearsal.confinement_of(judged, verdict))
    if as_json:
        say_json(_summary(verdict) | {"confined": outlook.tier})
    else:
        _explain(verdict)
    if outlook.words and not as_json:
        say("      Confined: ", outlook.words)
    _remark_on_device(rehearsal, judged, verdict)
    raise Exit(verdict.decision != "allow")


def _remark_on_device(rehearsal: Rehearsal, call: Call, verdict: Verdict) -> None:
    """The verdict is the policy's. Say so where the same checks, with this device as it is now, come to another."""
    device = DeviceReader(rehearsal.store).state()
    if device.is_locked:
        remark("Wardkeep is locked, so until `wardkeep unlock` every call is refused.")
        return
    if not (device.is_snoozed or device.absences):
        return
    rehearsal.device = device
    now = asyncio.run(rehearsal.check(call))
    if now.decision != verdict.decision:
        remark(f"Just now the gate would {now.decision} it [{now.approver or now.rule}]; `wardkeep status` says why.")


def _arguments(text: str) -> dict[str, Any]:
    try:
        return msgspec.convert(decode_json((text or "{}").encode(errors="replace")), dict[str, Any])
    except ValueError as error:
        raise InputError(
            f"""the arguments are not a JSON object ({error}); write them like '{{"path": "a"}}'"""
        ) from error


async def _check_lines(rehearsal: Rehearsal, cwd: str) -> None:
    rehearsal.policies.in_force("/")  # A bad policy is an error even with no input.
    for number, line in enumerate(bounded_lines(sys.stdin.buffer), start=1):
        try:
            call, definition = _call_in(line, cwd)
        except ValueError as error:
            reason = (
                f'line {number}: {error}; each line must be like {{"tool": "Bash", "arguments": {{"command": "ls"}}}}'
            )
            say_json({"decision": "deny", "rule": "malformed", "reason": reason, "effects": []})
        else:
            verdict = await rehearsal.check(call, definition)
            outlook = await rehearsal.confinement_of(call, verdict)
            say_json(_summary(verdict) | {"confined": outlook.tier})


def _call_in(line: bytes | None, cwd: str) -> tuple[Call, ToolDefinition | None]:
    if line is None:
        raise ValueError(LINE_TOO_LONG)
    given = msgspec.convert(decode_json(line), _Line)
    call = described_call(given.tool, given.arguments or {}, given.cwd or cwd, given.server, given.client)
    if given.definition is None:
        return call, None
    return call, msgspec.convert({"name": call.tool} | given.definition, ToolDefinition)


def _summary(verdict: Verdict) -> dict[str, Any]:
    fields = ("decision", "rule", "reason", "instead", "flags", "approver", "enforced")
    effects = [msgspec.to_builtins(effect, order="deterministic") for effect in verdict.effects]
    return {name: getattr(verdict, name) for name in fields} | {"effects": effects}


def _explain(verdict: Verdict) -> None:
    rule = "" if verdict.author == "nobody" else f"  [{verdict.approver or verdict.rule}]"
    say(decision(verdict.decision), " ", verdict.reason, (rule, "dim"))
    if verdict.instead and verdict.decision != "allow":
        say("      Instead: ", verdict.instead)
    if verdict.flags:
        say("      Flagged: ", ", ".join(verdict.flags))
    rows = [
        (effect.kind, effect.path or effect.target, (" ".join(sorted(effect.traits)), "dim"))
        for effect in verdict.effects
    ]
    say_table(rows, indent="      ")
    if not verdict.enforced and verdict.decision != "allow":
        remark("The profile is observe, so the call would be recorded and run.")
