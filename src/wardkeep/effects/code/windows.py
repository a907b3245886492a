"""The common forms of PowerShell and cmd, read as their POSIX twins. Neither language is followed in full."""

import re

from wardkeep.effects.shell.command import Command
from wardkeep.effects.shell.values import FETCHED, UNKNOWN, derived

_TOKEN = re.compile(r"""(?:'[^']*'|"[^"]*"|\$\{[^{}]*\}|[^\s;|&(){},'"<>])+|\d?>>?|&&|\|\||[;|&(){}\n]""")
_VARIABLE = re.compile(r"\$\{?(?:env:)?(\w+)\}?|%(\w+)%", re.IGNORECASE)
# A continued line, a comment, or cmd's mark for a line that is not echoed.
_SKIPPED = re.compile(r"[`^]\r?\n|(?m:^[ \t]*(?:@?(?:#|::|(?i:rem) ).*|@(?=\w)))")
_PATH_OPTIONS = ("-path", "-literalpath", "-filepath", "-uri", "-destination", "-name")
_VALUE_OPTIONS = (
    "-erroraction",
    "-ea",
    "-filter",
    "-include",
    "-exclude",
    "-encoding",
    "-value",
    "-itemtype",
    "-headers",
)
_PROGRAM = re.compile(r"(?i)\.(exe|cmd|bat|ps1)\Z")
_POSIX_NAMES = {"userprofile": "HOME", "homepath": "HOME", "temp": "TMPDIR", "tmp": "TMPDIR"}

_TWINS = {
    name: twin.split()
    for twin, names in {
        "rm": "remove-item ri rm del erase rd rmdir",
        "cat": "get-content gc cat type",
        "tee": "set-content clear-content out-file clc tee-object",
        "tee -a": "add-content ac new-item ni md",
        "cp -r": "copy-item copy cpi xcopy",
        "mv": "move-item move mi rename-item ren",
        "ls": "get-childitem gci dir get-item",
        "echo": "write-output write-host",
        "sort": "where-object where select-object foreach-object sort-object % ?",
        "sh": "invoke-expression iex",
        "curl": "invoke-webrequest iwr invoke-restmethod irm",
        "sendmail": "send-mailmessage",
        "mkfs /dev/disk": "format format-volume clear-disk initialize-disk remove-partition diskpart",
        "shutdown": "stop-computer restart-computer set-executionpolicy vssadmin bcdedit schtasks set-mppreference "
        "stop-service remove-service remove-itemproperty register-scheduledtask",
    }.items()
    for name in names.split()
}
LOOKS_LIKE = re.compile(
    r"(?i)\s*((remove|get|set|invoke|clear|format|stop|copy|move)-"
    r"(item|content|childitem|volume|disk|webrequest|restmethod|expression|computer)\b"
    r"|(rd|rmdir|del|erase) +/[sqf]\b|format +[a-z]:)"
)
"""For clients on Windows whose shell tool does not say which shell it is."""


def follow(command: Command, text: str) -> str:
    output, flowing = "", command.stdin
    words: list[str] = []
    for token in [*_TOKEN.findall(_SKIPPED.sub(" ", text)), ";"]:
        command.analysis.budget.spend()
        if token not in (";", "|", "&", "&&", "||", "(", ")", "{", "}", "\n"):
            words.append(token)
        elif words:
            stage = command.but(stdin=flowing, captured=token == "|")
            # In `iex (irm URL)`, the download comes after the word that runs it.
            if token == "(" and _TWINS.get(words[0].lower()) == ["sh"]:
                stage = stage.but(stdin=UNKNOWN + FETCHED)
            command, result = _statement(command, stage, words)
            flowing, output, words = (result, output, []) if token == "|" else ("", output + result, [])
    return output


def _statement(shell: Command, command: Command, tokens: list[str]) -> tuple[Command, str]:
    if tokens[1:2] == ["="] and tokens[0].startswith("$"):
        value = _word(command, tokens[2]) if len(tokens) == 3 and tokens[2][0] in "'\"$" else UNKNOWN
        return shell.with_variables({tokens[0][1:].removeprefix("env:").lower(): value}), ""
    words, rest = [], iter(tokens)
    for token in rest:
        if not token.endswith(">"):
            words.append(_word(command, token))
        elif (target := next(rest, "nul")).lower() not in ("$null", "nul"):
            command.write(_word(command, target), [] if token.endswith(">>") else ["overwrite"])
    name = "".join(words[:1]).lower()
    if name in ("cd", "set-location", "sl", "pushd", "chdir"):
        return shell.within(words[-1]), ""
    if name in _TWINS:
        return shell, _as_twin(command, name, words[1:])
    words = words[1:] if name == "." else words
    if not words or (tokens[0][0] in "$['\"" and not _PROGRAM.search(words[0])):
        return shell, derived()  # An expression.
    # cmd looks in the working folder first.
    is_here = "/" not in words[0] and _PROGRAM.search(words[0]) and command.content(words[0]) is not None
    return shell, command.run([f"./{words[0]}" if is_here else words[0], *words[1:]])


def _as_twin(command: Command, name: str, words: list[str]) -> str:
    twin, operands, options = _TWINS[name], [], {}
    while words:
        word = words.pop(0)
        if not re.fullmatch(r"-[a-zA-Z][\w:]*|/[a-zA-Z](:\w+)?", word):
            operands.append(word)
        elif word.lower() not in _PATH_OPTIONS:
            takes_value = word.lower() in (*_VALUE_OPTIONS, "-method", "-body", "-infile", "-outfile")
            options[word.lower()] = words.pop(0) if takes_value and words else ""
    if "-whatif" in options:
        return UNKNOWN
    if twin == ["rm"]:
        recursive = (
            "/s" in options
            or not operands
            or any((len(o) > 1 and "-recurse".startswith(o[:8])) or o == "-rf" for o in options)
        )
        twin, operands = ["rm", "-r"] if recursive else twin, operands or command.stdin.split("\n")
    flags = {"-method": "-X", "-body": "-d", "-infile": "-T", "-outfile": "-o"}
    twin = [*twin, *(word for option, flag in flags.items() if option in options for word in (flag, options[option]))]
    if twin[0] in ("tee", "sh"):
        twin, operands = ["sh", "-c"] if twin == ["sh"] and operands else twin, operands[:1]
    return command.run([*twin, *(found for operand in operands for found in command.expanded(operand))])


def _word(command: Command, token: str) -> str:
    def value(match: re.Match[str]) -> str:
        name = (match[1] or match[2]).lower()
        values = map(command.state.text, (name, name.upper(), _POSIX_NAMES.get(name, name)))
        found = command.state.cwd if name in ("pwd", "cd") else next(filter(None, values), "")
        return command.analysis.budget.copy(found or f"{UNKNOWN}{match[0]}")

    text = re.sub("['\"]", "", token if token.startswith("'") else _VARIABLE.sub(value, token)).replace("\\", "/")
    return re.sub(r"^~(?=/|$)", lambda _: command.state.text("HOME") or "~", text)
