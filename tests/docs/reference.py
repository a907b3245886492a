"""Writes docs/commands.md from the commands' own help. `make commands` runs it."""

import inspect
import re

from tests.support.commands import choices_of, every_command
from tests.support.programs import ROOT
from wardkeep.cli.groups import FOR_MACHINES, GROUPS

PAGE = ROOT / "docs/commands.md"
OPENING = """\
# Commands

<!-- `make commands` writes this page from the code. Change a command's help, and not this file. -->

`wardkeep` alone says where things stand, and what to do next. Every command takes `--help` and `--home`.
[Scripting](interfaces.md) explains the exit statuses and `--json`.
"""
_CODE = re.compile(r"`[^`]*`|(?<![\w-])--[a-z][a-z-]*|[$~][\w/.]*\w")


def page():
    commands = dict(every_command())
    groups = [(group.title, group.commands.split()) for group in GROUPS]
    groups.append(("Only for clients", FOR_MACHINES))
    parts = [OPENING, _overview(groups), _parameters(commands["wardkeep",])]
    for title, names in groups:
        parts.append(f"## {title}\n")
        for name in names:
            parts += [_section(words, command) for words, command in commands.items() if words[1:2] == (name,)]
    return "\n".join(parts)


def _overview(groups):
    rows = [(title, ", ".join(f"[`{name}`](#wardkeep-{name})" for name in names)) for title, names in groups]
    return _table(("Group", "Commands"), rows)


def _section(words, command):
    heading = "#" * (len(words) + 1)
    arguments = [_spelled(one) for one in command.params if one.param_type_name == "argument"]
    parts = [f"{heading} `{' '.join(words)}`\n", f"{_as_markdown(inspect.cleandoc(command.help))}\n"]
    if arguments:
        parts.append(f"Usage: `{' '.join([*words, *arguments])}`\n")
    examples = [line.strip() for line in command.epilog.splitlines()[2:]]
    return "\n".join(filter(None, [*parts, _parameters(command), "\n".join(["```text", *examples, "```\n"])]))


def _parameters(command):
    rows = [(f"`{_spelled(one)}`", _meaning(one)) for one in command.params if not one.hidden]
    return _table(("Argument or option", "Meaning"), rows) if rows else ""


def _spelled(parameter):
    if parameter.param_type_name == "argument":
        return parameter.metavar if parameter.required else f"[{parameter.metavar}]"
    names = ", ".join([*parameter.opts, *parameter.secondary_opts])
    return names if parameter.is_flag else f"{names} {parameter.metavar or 'CHOICE'}"


def _meaning(parameter):
    sentences = [_as_markdown(" ".join(parameter.help.split()))]
    if choices := choices_of(parameter):
        sentences.append(f"One of {', '.join(f'`{choice}`' for choice in choices)}.")
    if parameter.default is True:
        sentences.append("On by default.")
    elif parameter.default:
        sentences.append(f"Default: `{parameter.default}`.")
    if parameter.envvar:
        sentences.append(f"Also read from `{parameter.envvar}`.")
    if parameter.required and parameter.param_type_name == "option":
        sentences.append("Required.")
    return " ".join(sentences)


def _as_markdown(text):
    """Options and paths become code, and nothing else is taken for markup."""
    plain = [re.sub(r"[*<]", r"\\\g<0>", piece) for piece in _CODE.split(text.replace("\b\n", ""))]
    code = [f"`{piece.strip('`')}`" for piece in _CODE.findall(text)]
    return "".join(before + after for before, after in zip(plain, [*code, ""], strict=True))


def _table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |\n" for line in lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
