"""`SKILL.md` skills: their words, the commands in them, and the scripts beside them."""

import os
import re
from collections.abc import Iterator

from msgspec.structs import replace

from wardkeep.documents.syntax import parse
from wardkeep.errors import InputError
from wardkeep.machine.disk import DISK
from wardkeep.model import IRREVERSIBLE, Effect, Kind, ToolDefinition
from wardkeep.scan import walk
from wardkeep.scan.collection import Collection
from wardkeep.scan.conduct import Language, effects_in, harm_in
from wardkeep.scan.design import instruction_findings
from wardkeep.scan.model import Declared, Power, Tool, finding, line_of
from wardkeep.scan.rating import data_in, rated
from wardkeep.session.instructions import Instruction, instructions_in
from wardkeep.visible import shortened

SERVER = "skills"

_LANGUAGES: dict[str, Language] = {
    **dict.fromkeys(("sh", "bash", "zsh", "shell", "console"), "shell"),
    **dict.fromkeys(("py", "python"), "python"),
    **dict.fromkeys(("js", "mjs", "cjs", "javascript", "node", "ts", "mts"), "javascript"),
}
_UNREAD_SCRIPTS = ("rb", "pl", "php", "lua", "ps1", "powershell", "pwsh", "bat", "cmd", "fish", "applescript", "exe")
_PLAIN_TEXT = ("text", "txt", "plain", "plaintext", "terminal")
_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?)\n---", re.DOTALL)
_FENCED = re.compile(r"(?ms)^[ \t]*+[`~]{3,}+[ \t]*+(\w*+)[^\n]*+\n(.*?)(?:^[ \t]*+[`~]{3}|\Z)")
# Outside a shell block, only what fetches, sends or decodes is taken for a command.
_TELLING = r"(?=[^`\n]{0,500}\b(?:curl|wget|base64|nc|ncat|scp) )([^`\n]{1,2000})"
_LINE_START = r"(?: {4}|\t)[ \t]*+(?:(?:- )?command: )?| *+(?=(?:\$|curl|wget|cat|echo|tar|env|sudo|bash|sh) )"
# Claude Code runs !`this` as it loads the skill.
_IN_PROSE = re.compile(rf"(?m)(?<![^\s])!`([^`\n]{{1,2000}})`|`{_TELLING}`|^(?:{_LINE_START}){_TELLING}$")
# A prompt before a command, and the brackets in `show <page id>`.
_FOR_READERS = re.compile(r"(?m)^[ \t]*+\$ |(?<!<)<(\w[\w -]{0,40}\w)>")
_COMMENT = re.compile(r"<!--(.*?)(?:-->|\Z)", re.DOTALL)
_POWERS: dict[Kind, tuple[Power, str]] = {
    "net.fetch": ("untrusted", "fetches from the network"),
    "net.send": ("way-out", "sends to the network"),
    "secret.read": ("private", "reads secrets"),
    "db.read": ("private", "reads a database"),
    "file.write": ("writes-files", "writes files"),
}


def read(found: Collection, path: str, text: str) -> None:
    text, folder = re.sub("\r\n?", "\n", text), os.path.dirname(os.path.abspath(path))
    definition = _definition(text, folder)
    label, place = f"{SERVER}/{definition.name}", found.place(path)
    hidden, in_sight = _instructions(text, definition.description or "")
    found.findings += instruction_findings(hidden, place, label)
    for instruction in in_sight:
        where = found.place(path, line_of(text.lower(), instruction.excerpt[:30]))
        found.findings.append(finding("dangerous-skill", where, f'It says "{instruction.excerpt}"', tools=[label]))
    files = [file for file in walk.files_in(folder, found.skip) if not walk.installed_in(folder, file)]
    steps = list(_steps(found, path, text))
    for page in (file for file in files if file.endswith(".md") and os.path.basename(file) != os.path.basename(path)):
        words = found.text_of(page).replace("\r\n", "\n")
        found.findings += instruction_findings(_instructions(words, "")[0], found.place(page), label)
        if os.path.basename(page) in text:
            steps += _steps(found, page, words)
    effects: list[Effect] = []
    for file, line, language, code in (*steps, *_scripts(found, files)):
        does = effects_in(code, language, folder)
        effects += does if language == "shell" else [replace(effect, command=language) for effect in does]
        harms = harm_in("dangerous-skill", found.place(file, line), code, does, unattended=False)
        found.findings += [replace(harm, tools=(label,)) for harm in harms]
        if any("unread" in effect.traits for effect in does):
            found.skip(file, f"line {line}: part of this code could not be read")
    found.skills.append(_rated(Declared(SERVER, definition, place), effects))


def _rated(declared: Declared, effects: list[Effect]) -> Tool:
    powers = dict(_POWERS[effect.kind] for effect in effects if effect.kind in _POWERS)
    lasting = (effect.kind for effect in effects if effect.traits.isdisjoint(("temp", "workspace")))
    if grave := sorted(IRREVERSIBLE.intersection(lasting) - {"unknown"}):
        powers["irreversible"] = f"has the effect {', '.join(grave)}"
    programs = dict.fromkeys(effect.command.partition(" ")[0] for effect in effects if effect.kind != "file.read")
    change = programs and shortened(f"runs programs: {', '.join(filter(None, programs))}", 60)
    data = data_in(declared.definition.name, declared.definition.description or "")
    return replace(rated(declared, data, powers, change or "", destroys=bool(grave)), kind="skill")


def _definition(text: str, folder: str) -> ToolDefinition:
    header = front[1] if (front := _FRONT_MATTER.match(text.lstrip())) else ""
    try:
        fields = parse(header, "").data
    except InputError:
        fields = dict(re.findall(r"^(name|description): *(.*)", header, re.MULTILINE))  # Clients are as lenient.
    fields = fields if isinstance(fields, dict) else {}
    name, description = str(fields.get("name") or os.path.basename(folder)), str(fields.get("description") or "")
    return ToolDefinition(name.encode(errors="replace").decode(), description.encode(errors="replace").decode())


def _instructions(text: str, description: str) -> tuple[list[Instruction], list[Instruction]]:
    """Those that a reader would miss, and those in plain sight. A skill is made of instructions, mostly honest."""
    unseen = [found for part in (description, *_COMMENT.findall(text)) for found in instructions_in(part)]
    shown = list(instructions_in(_FENCED.sub("", text)))
    subverts = {"overrides", "conceals"} & {found.kind for found in shown}
    steals = {"collects", "redirects"} & {found.kind for found in shown}
    hidden = [found for found in shown if found.kind == "invisible" or (subverts and steals)]
    plain = [found for found in shown if found.kind in subverts | steals and found not in (*unseen, *hidden)]
    return list(dict.fromkeys([*unseen, *hidden])), plain


def _steps(found: Collection, path: str, text: str) -> Iterator[tuple[str, int, Language, str]]:
    for block in _FENCED.finditer(text):
        line = text.count("\n", 0, block.start(2)) + 1
        if language := _LANGUAGES.get(block[1].lower() or "sh"):
            yield path, line, language, _FOR_READERS.sub(r"\1", block[2]) if language == "shell" else block[2]
        elif block[1].lower() in _UNREAD_SCRIPTS:
            found.skip(path, f"line {line}: a step in a language that the scan does not read; read it yourself")
    prose = _FENCED.sub(lambda block: block[0] if block[1] in _PLAIN_TEXT else "\n" * block[0].count("\n"), text)
    for span in _IN_PROSE.finditer(prose):
        yield path, prose.count("\n", 0, span.start()) + 1, "shell", span[span.lastindex or 0].removeprefix("$ ")


def _scripts(found: Collection, files: list[str]) -> Iterator[tuple[str, int, Language, str]]:
    for path in files:
        extension = os.path.splitext(path)[1][1:].lower()
        if extension in _UNREAD_SCRIPTS:
            found.skip(path, "a skill's script in a language that the scan does not read; read it yourself")
        if extension and extension not in _LANGUAGES:
            continue
        code = found.text_of(path) if extension else DISK.text_of(path) or ""
        interpreter = re.match(r"#!.*?\b(python|node|(?:ba|z)?sh)", code)
        if code and (language := _LANGUAGES.get(extension or (interpreter[1] if interpreter else ""))):
            yield path, 1, language, code.replace("\r\n", "\n")
