"""The common forms of PowerShell and cmd. Neither language is followed in full.

Each command is judged as its twin: the POSIX command that does the same, as `rm` does for `Remove-Item`.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wardkeep import slashpath
from wardkeep.effects.env import UNKNOWN
from wardkeep.effects.shell import globbing
from wardkeep.effects.shell.analysis import Listing
from wardkeep.effects.shell.command import Command
from wardkeep.effects.shell.values import derived

_TOKEN = re.compile(r"""(?:'[^']*'|"[^"]*"|\$\{[^{}]*\}|[^\s;|&(){},'"<>])+|\d?>>?|&&|\|\||[;|&(){},\n]""")
_VARIABLE = re.compile(r"\$\{?(?:env:)?(\w+)\}?|%(\w+)%", re.IGNORECASE)
# A continued line, a comment, or cmd's mark for a line that is not echoed.
_SKIPPED = re.compile(r"[`^]\r?\n|(?m:^[ \t]*(?:@?(?:#|::|(?i:rem) ).*|@(?=\w)))")
_PATH_OPTIONS = ("-path", "-literalpath", "-filepath", "-uri", "-destination", "-name", "-childpath")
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
_CURL_OPTIONS = {"-method": "-X", "-body": "-d", "-infile": "-T", "-outfile": "-o"}
_CLOSERS = {"(": ")", "{": "}"}
_SEPARATORS = (";", "|", "&", "&&", "||", ")", "}", "\n")
_KEYWORDS = ("if", "elseif", "else", "try", "catch", "finally", "while", "do", "for", "function")
_WHOLE_VARIABLE = re.compile(r"""(?i)"?\$(\w+)(?:\.(?:fullname|path))?"?""")
_NAME_TEST = re.compile(r"""(?i)(?:\$_\.)?(?P<field>name|extension) -(?:eq|like) ["']?(?P<value>[\w.*-]+)["']?""")
_DOT_NET = re.compile(r"\[(?:system\.)?(?:io\.|microsoft\.visualbasic\.fileio\.)(\w+\]::\w+)")
# Each with its twin, and how many of its arguments are paths.
_METHODS = {
    "directory]::delete": ("rm -r", 1),
    "filesystem]::deletedirectory": ("rm -r", 1),
    "file]::delete": ("rm", 1),
    "filesystem]::deletefile": ("rm", 1),
    "file]::writealltext": ("tee", 1),
    "file]::writeallbytes": ("tee", 1),
    "file]::writealllines": ("tee", 1),
    "file]::readalltext": ("cat", 1),
    "file]::readallbytes": ("cat", 1),
    "file]::readalllines": ("cat", 1),
    "file]::copy": ("cp", 2),
    "file]::move": ("mv", 2),
    "directory]::move": ("mv", 2),
}
_METHOD_CALL = re.compile(r"(?i)(?P<owner>.*)\.(?P<method>delete|deletefile|deletefolder|moveto|foreach)")
_FOR_EACH = ("foreach", "foreach-object", "%")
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
        "find": "get-childitem gci dir",
        "path": "get-item gi resolve-path rvpa convert-path join-path",
        "echo": "write-output write-host",
        "sort": "select-object sort-object",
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


class _Group(NamedTuple):
    """What stands between parentheses or braces."""

    opener: str
    items: "list[str | _Group]"


def follow(command: Command, text: str) -> str:
    tokens = _TOKEN.findall(_SKIPPED.sub(" ", text))
    command.analysis.budget.spend(len(tokens))
    return _Script(command).follow(_grouped(iter(tokens)))


def _grouped(tokens: Iterator[str], closer: str = "") -> list[str | _Group]:
    items: list[str | _Group] = []
    for token in tokens:
        if token == closer:
            break
        items.append(_Group(token, _grouped(tokens, _CLOSERS[token])) if token in _CLOSERS else token)
    return items


class _Script:
    def __init__(self, command: Command) -> None:
        self._shell = command
        """With the variables and the working folder as they are by now."""

    def follow(self, items: list[str | _Group], *, captured: bool = False) -> str:
        output, flowing = "", self._shell.stdin
        statement: list[str | _Group] = []
        for item in [*items, ";"]:
            if item not in _SEPARATORS:
                statement.append(item)
            elif statement:
                result = self._statement(statement, flowing, captured=captured or item == "|")
                statement = []
                if item == "|":
                    flowing = result
                else:
                    flowing, output = "", output + result
        return output

    def _statement(self, items: list[str | _Group], stdin: str, *, captured: bool) -> str:
        self._shell.analysis.budget.spend(len(items))
        first = items[0] if isinstance(items[0], str) else ""
        blocks = [item.items for item in items if isinstance(item, _Group) and item.opener == "{"]
        if items[1:2] == ["="] and first.startswith("$"):
            self._assign(first, _lines(self.follow(items[2:], captured=True)) or [UNKNOWN])
            return ""
        if first.lower() in _FOR_EACH and blocks:
            return self._loop(items[1], blocks[-1], stdin)
        if first.lower() in _FOR_EACH and "delete" in (str(item).lower() for item in items[1:3]):
            return self._shell.run(["rm", "-r", *(_lines(stdin) or [UNKNOWN])])
        if first.lower() in ("where-object", "where", "?"):
            return self._selected(items[1:], stdin)
        if first.lower() in _KEYWORDS and blocks:
            return "".join(self.follow(item.items) if isinstance(item, _Group) else "" for item in items)
        self._call_methods(items)
        output = "".join(map(self.follow, blocks))
        command = self._shell.but(stdin=stdin, captured=captured)
        return output + self._run(command, first, self._words(command, items))

    def _call_methods(self, items: list[str | _Group]) -> None:
        """The methods that remove files, as in `(Get-Item old).Delete($true)` and `$file.MoveTo('new')`."""
        for before, item, after in zip(["", *items], items, items[1:], strict=False):
            call = _METHOD_CALL.fullmatch(item) if isinstance(item, str) else None
            if call and isinstance(after, _Group):
                self._call(call["method"].lower(), call["owner"] or before, after)

    def _call(self, method: str, owner: str | _Group, arguments: _Group) -> None:
        if method == "foreach":
            self._loop("", arguments.items, "\n".join(self._paths(owner)))
        elif method == "moveto":
            self._shell.run(["mv", *self._paths(owner), *self._paths(arguments)[:1]])
        elif method == "delete":
            # With no argument, it leaves a folder that holds anything.
            twin = ["rm", "-r"] if arguments.items else ["rm"]
            self._shell.run([*twin, *self._paths(owner)])
        else:  # A FileSystemObject is told what to delete.
            self._shell.run(["rm", "-r", *self._paths(arguments)[:1]])

    def _paths(self, item: str | _Group) -> list[str]:
        """What a variable or a pair of parentheses holds. A property, such as `.Parent`, is not worked out."""
        if isinstance(item, str) and not _WHOLE_VARIABLE.fullmatch(item):
            return [UNKNOWN]
        words = self._words(self._shell, [item])
        return [path for word in words for path in self._shell.expanded(word)] or [UNKNOWN]

    def _assign(self, variable: str, values: list[str]) -> None:
        self._shell = self._shell.with_variables({variable[1:].lower().removeprefix("env:"): tuple(values)})

    def _loop(self, head: str | _Group, body: list[str | _Group], stdin: str) -> str:
        """`foreach ($name in values)`, or `ForEach-Object` over what comes down the pipe."""
        variable, values = "$_", stdin
        if isinstance(head, _Group) and head.opener == "(" and head.items and isinstance(head.items[0], str):
            variable, values = head.items[0], self.follow(head.items[2:], captured=True)
        output = ""
        for value in _lines(values) or [UNKNOWN]:
            self._assign(variable, [value])
            output += self.follow(body)
        return output

    def _selected(self, test: list[str | _Group], stdin: str) -> str:
        """Only a plain test of the name narrows a listing. Under any other, all of it may get through."""
        words = test[0].items if test and isinstance(test[0], _Group) else test
        plain = _NAME_TEST.fullmatch(" ".join(word if isinstance(word, str) else "()" for word in words))
        listings = self._shell.analysis.listings_of(stdin)
        if not plain or not listings:
            return stdin
        glob = f"*{plain['value']}" if plain["field"].lower() == "extension" else plain["value"]
        return "".join(f"{self._shell.listing(_named(listing, [glob]))}\n" for listing in listings)

    def _words(self, command: Command, items: list[str | _Group]) -> list[str]:
        """With variables and parentheses worked out, and redirections done."""
        words: list[str] = []
        rest = iter(items)
        for item in rest:
            if isinstance(item, _Group):
                words += _lines(self.follow(item.items, captured=True)) if item.opener == "(" else []
            elif item.endswith(">"):
                target = next(rest, "nul")
                if isinstance(target, str) and target.lower() not in ("$null", "nul"):
                    command.write(_word(command, target), [] if item.endswith(">>") else ["overwrite"])
            elif (values := _list_named(command, item)) is not None:
                words += values
            elif item.lower() not in (".path", ".fullname", "@", "$"):
                words.append(_word(command, item))
        return words

    def _run(self, command: Command, first: str, words: list[str]) -> str:
        name = "".join(words[:1]).lower()
        if name in ("cd", "set-location", "sl", "pushd", "chdir"):
            self._shell = self._shell.within(words[-1])
            return ""
        if name in _TWINS:
            return _as_twin(command, name, words[1:])
        if method := _DOT_NET.fullmatch(name):
            return _as_dot_net(command, method[1], [word for word in words[1:] if word != ","])
        words = words[1:] if name == "." else words
        if not words or (first[:1] in "$@['\"" and not _PROGRAM.search(words[0])):
            return _expression(words)
        # cmd looks in the working folder first.
        is_here = "/" not in words[0] and _PROGRAM.search(words[0]) and command.content(words[0]) is not None
        return command.run([f"./{words[0]}" if is_here else words[0], *(word for word in words[1:] if word != ",")])


def _list_named(command: Command, word: str) -> tuple[str, ...] | None:
    """None unless the word is a variable that the script has set."""
    variable = _WHOLE_VARIABLE.fullmatch(word)
    values = command.state.variables.get(variable[1].lower()) if variable else None
    return values if isinstance(values, tuple) else None


def _lines(text: str) -> list[str]:
    return [line for line in text.split("\n") if line]


def _expression(words: list[str]) -> str:
    """A value or a list of them. What an operator makes of them is not worked out."""
    if any(word in ("+", "*") or word.startswith(("-", "[")) for word in words):
        return derived(*words)
    return "".join(f"{word}\n" for word in words if word != ",")


def _named(listing: Listing, globs: list[str]) -> Listing:
    matchers = [globbing.matcher(globbing.activated(glob), fold_case=True) for glob in globs]
    return listing._replace(
        accepts=lambda path: listing.may_hold(path) and any(one.matches(slashpath.basename(path)) for one in matchers)
    )


def _as_dot_net(command: Command, method: str, arguments: list[str]) -> str:
    if method not in _METHODS:
        return derived(*arguments)
    twin, count = _METHODS[method]
    return command.run([*twin.split(), *arguments[:count]])


def _children(command: Command, folders: list[str], options: dict[str, list[str]]) -> str:
    """Get-ChildItem, as find."""
    globs = [*options.get("-filter", ()), *options.get("-include", ()), *folders[1:2]]
    folder = folders[0] if folders else "."
    if "*" in slashpath.basename(folder):
        folder, globs = slashpath.dirname(folder) or ".", globs or [slashpath.basename(folder)]
    tests = [] if _recurses(options) else ["-maxdepth", "1"]
    for option, kind in (("-directory", "d"), ("-file", "f")):
        if option in options:
            tests += ["-type", kind]
    names = [word for glob in globs for word in ("-o", "-iname", glob)]
    if names:
        tests += ["(", *names[1:], ")"]
    return "".join(command.run(["find", root, "-mindepth", "1", *tests]) for root in command.expanded(folder))


def _recurses(options: dict[str, list[str]]) -> bool:
    return any(option in ("/s", "-rf") or "-recurse".startswith(option[:8]) for option in options)


def _sorted_out(words: list[str]) -> tuple[list[str], dict[str, list[str]]]:
    """The operands, and each option with its values. Commas join values into a list."""
    operands: list[str] = []
    options: dict[str, list[str]] = {}
    last = taking = operands
    for word in words:
        if word == ",":
            taking = last
        elif not re.fullmatch(r"-[a-zA-Z][\w:]*|/[a-zA-Z](:\w+)?", word):
            taking.append(word)
            last, taking = taking, operands
        elif word.lower() not in _PATH_OPTIONS:
            values = options.setdefault(word.lower(), [])
            taking = values if word.lower() in (*_VALUE_OPTIONS, *_CURL_OPTIONS) else operands
    return operands, options


def _as_twin(command: Command, name: str, words: list[str]) -> str:
    twin = _TWINS[name]
    operands, options = _sorted_out(words)
    if "-whatif" in options:
        return UNKNOWN
    if twin == ["find"]:
        return _children(command, operands, options)
    if twin == ["path"]:
        paths = ["/".join(operands)] if name == "join-path" else operands
        return "".join(f"{path}\n" for path in paths)
    if twin == ["rm"]:
        globs = [*options.get("-filter", ()), *options.get("-include", ())]
        if globs and operands:
            operands = _lines(_children(command, operands[:1], options))
        if _recurses(options) or not operands:
            twin = ["rm", "-r"]
        operands = operands or _lines(command.stdin)
    if twin[0] in ("tee", "sh"):
        operands = operands[:1]
    if twin == ["sh"] and operands:
        twin = ["sh", "-c"]
    paths = [found for operand in operands for found in command.expanded(operand)]
    return command.run([*twin, *_as_curl_options(options), *paths])


def _as_curl_options(options: dict[str, list[str]]) -> Iterator[str]:
    for option, flag in _CURL_OPTIONS.items():
        for value in options.get(option, ()):
            yield from (flag, value)


def _word(command: Command, token: str) -> str:
    def value(match: re.Match[str]) -> str:
        name = (match[1] or match[2]).lower()
        values = map(command.state.text, (name, name.upper(), _POSIX_NAMES.get(name, name)))
        found = command.state.cwd if name in ("pwd", "cd") else next(filter(None, values), "")
        return command.analysis.budget.copy(found or f"{UNKNOWN}{match[0]}")

    text = re.sub("['\"]", "", token if token.startswith("'") else _VARIABLE.sub(value, token)).replace("\\", "/")
    return re.sub(r"^~(?=/|$)", lambda _: command.state.text("HOME") or "~", text)
