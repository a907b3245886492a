"""Shells and interpreters: finds the code that they would run, and has it read."""

import re
from collections.abc import Callable, Sequence

from wardkeep import slashpath
from wardkeep.effects.code import javascript, python, sdks, windows
from wardkeep.effects.env import UNKNOWN
from wardkeep.effects.program_table import known_programs
from wardkeep.effects.programs.options import Parsed
from wardkeep.effects.shell.command import STANDARD_INPUT, Command
from wardkeep.effects.shell.values import FETCHED, SETUP, derived, is_known
from wardkeep.globs import is_within
from wardkeep.model import Kind

_PATH = r"""[ (]*(?:glob[ (]*|File\.expand_path\()?(Dir\.home|\$?ENV\W+HOME\W['"\]}]*)?[ +.]*(?:["']<?([^"']*)["'])?"""
_REMOVALS = re.compile(rf"\b(rm_rf|rm_r|rmtree|remove_tree|remove_dir|unlink|File\.delete)\b{_PATH}")
_PERL_OPEN = r"""open[ (]+(?:my )?\$?\w+ *,(?: *["']<["'] *,)?"""
_READS = re.compile(rf"\b(?:(?:File|IO)\.(?:readlines|read|open)|file_get_contents|readfile|{_PERL_OPEN}){_PATH}")
_SHELL_LINES = re.compile(r"""(?:\b(?:system|exec|shell_exec|passthru)[ (]*(?:"([^"]*)"|'([^']*)'))|`([^`]*)`""")
_LIBRARY_CALLS = re.compile(r"\b([A-Z]\w{2,20})(?:::|\\)([\w:.\\>-]{1,100})\(")
"""As in Ruby's `Stripe::Refund.create(` and PHP's `Stripe\\Refund::create(`."""

# It matches even if it is never closed, so no quote inside it starts the search again.
_QUOTED = r'"((?:[^"\\]|\\.)*+)"?'
_APPLESCRIPT: dict[str, Kind] = {
    r"\bempty (the )?trash\b": "cloud.destroy",
    r'(?s)\A(?=.*"(Mail|Messages)").*\bsend\b': "message.send",
    r"\bto (shut down|restart|log out)\b": "system.change",
}

_SCRIPTS_WITH_TABLES = ("manage.py", "artisan", "console", "rails", "ace", "git-filter-repo")
_TEST_FILE = re.compile(r"/(test_[^/]*|conftest|[^/]*[._](test|spec))\.\w+$")

Reader = Callable[[Command, str], str]


def _unread(command: Command, _: str) -> str:
    """For a language that Wardkeep does not read. Its programs run like any unknown one."""
    return derived(command.stdin)


_READERS: dict[str, Reader] = {
    **dict.fromkeys(("sh", "bash", "zsh", "dash", "ksh", "bats"), Command.shell),
    **dict.fromkeys(("python", "py", "uv"), python.follow),
    **dict.fromkeys(("node", "js", "mjs", "cjs", "ts", "mts", "tsx", "bun", "deno"), javascript.follow),
    **dict.fromkeys(("pwsh", "ps", "cmd", "bat"), windows.follow),
}


def run_code(command: Command, reader: Reader, code: str, arguments: Sequence[str] = (), name: str = "") -> str:
    # A value spliced into `sh -c "cd $dir"` is a word like any other, unless it came from the network.
    unread = code.lstrip().startswith(UNKNOWN)
    if FETCHED in code or (unread and SETUP not in code):
        command.opaque(code)
    if unread:
        return derived(code)
    return reader(command.with_variables({"0": name or command.name, "BASH_SOURCE": name, "@": tuple(arguments)}), code)


def run_file(command: Command, reader: Reader, path: str, arguments: Sequence[str]) -> str:
    """A script that is absent runs nothing. One that is binary, or too large to read, is an unknown program."""
    if path in STANDARD_INPUT:
        return run_code(command.but(stdin=""), reader, command.stdin, arguments)
    if re.match("https?://", path):
        return run_code(command, reader, command.request(path))
    if not is_known(slashpath.basename(path)):
        command.opaque(path)
    command.read(path)
    code, real = command.content(path), command.real_path(path)
    fresh = real in command.analysis.files.written
    if code is None or real in command.analysis.budget.layers or (code.startswith(UNKNOWN) and not fresh):
        return derived(command.stdin)
    if not fresh:
        command = command.as_script()
    with command.analysis.budget.layer(real):
        return run_code(command, reader, code, arguments, path)


def run_executable(command: Command) -> str | None:
    """A program named by its path. None if it is not a script in the project, in temp, or written by this call."""
    path, analysis = command.absolute(command.argv[0]), command.analysis
    if command.state.site.kind != "here" or not is_known(path):
        return None
    real = analysis.env.machine.real_path(path)
    installed = analysis.env.places.region(real) == "outside" and not real.startswith(f"{analysis.env.places.home}/")
    if installed or re.search(r"/(node_modules|\.?v?env|\.local|\.cache|\.pyenv|\.nvm|\.cargo)/", real):
        return None
    if (code := command.content(path)) is None or (code.startswith(UNKNOWN) and FETCHED not in code):
        return None
    shebang = re.match(r"#!(?:\S*/env +(?:-\S+ +)*)? *(?:\S*/)?([a-z]+)", code)
    language = shebang[1] if shebang else re.sub(r"\d", "", slashpath.splitext(real)[1][1:].lower()) or "sh"
    return run_file(command, _READERS.get(language, _unread), command.argv[0], command.argv[1:])


def _interpret(command: Command, parsed: Parsed, reader: Reader, inline: Sequence[str]) -> str:
    if pieces := parsed.values(*inline):
        return run_code(command, reader, "\n".join(pieces), parsed.operands)
    path, *arguments = parsed.operands or ["-"]
    return run_file(command, reader, path, arguments)


def shell(command: Command, parsed: Parsed) -> str:
    words = parsed.operands
    if parsed.has("-c") and words:
        return run_code(command, Command.shell, words[0], words[2:], "".join(words[1:2]))
    path, *arguments = ["-", *words] if parsed.has("-s") or not words else words
    return run_file(command, Command.shell, path, arguments)


def python_(command: Command, parsed: Parsed) -> str:
    if parsed.has("-c") and parsed.operands:
        return run_code(command, python.follow, parsed.operands[0], parsed.operands[1:])
    if parsed.has("-m") and parsed.operands:
        module, *arguments = parsed.operands
        local = (f"{module.replace('.', '/')}{ending}" for ending in (".py", "/__main__.py"))
        package, output = module.partition(".")[0], ""
        if path := next((path for path in local if command.content(path)), ""):
            output = run_file(command, python.follow, path, arguments)
            # The project's own `batch` is not the system's. A file called pip.py must not hide the real pip, though.
            if not ((program := known_programs().get(package)) and program.has_subcommands):
                module = slashpath.basename(path)
        return output + command.run([package if package == "wardkeep" else module, *arguments])
    return _with_table(command, parsed) + _interpret(command, parsed, python.follow, ())


def node(command: Command, parsed: Parsed) -> str:
    if parsed.has("--test"):
        return tests(command, parsed)
    prints = parsed.has("-p", "--print")
    if (prints or parsed.subcommands == ["eval"]) and parsed.operands and not parsed.has("-e", "--eval"):
        code, *arguments = parsed.operands
        code = f"console.log({code})" if prints and ";" not in code and is_known(code[:1]) else code
        return run_code(command, javascript.follow, code, arguments)
    return _with_table(command, parsed) + _interpret(command, parsed, javascript.follow, ("-e", "--eval"))


def tests(command: Command, parsed: Parsed) -> str:
    """A test runner. Of the files that it is given, those that this call has written are read like any other code."""
    written = command.analysis.files.written
    named = [command.real_path(word.partition("::")[0]) for word in parsed.operands]
    for path in list(written):
        is_found = _TEST_FILE.search(path) and (not named or any(is_within(path, folder) for folder in named))
        reader = _READERS.get(slashpath.splitext(path)[1][1:])
        if reader and (path in named or is_found):
            # As a project's own file, since tests are full of clean-ups whose paths come from fixtures.
            run_file(command.as_script(), reader, path, ())
    return derived(command.stdin)


def other_language(command: Command, parsed: Parsed) -> str:
    """Perl, Ruby and PHP. Only the plainest reads, removals and shell commands in their inline code are followed."""
    code = "\n".join(parsed.values("-e", "-E", "-r"))
    for line in _SHELL_LINES.findall(code):
        command.shell("".join(line))
    if FETCHED in code:
        command.opaque(code)
    for package, name in _LIBRARY_CALLS.findall(code):
        if sdks.package_of(package.lower()) and (kind := sdks.deed_of(package.lower(), re.sub(r"\W+", ".", name))):
            command.emit(kind)
    for deed, home, path in _REMOVALS.findall(code):
        for found in _paths(command, home, path):
            command.delete(found, recursive=deed not in ("unlink", "File.delete"))
    read = [command.read(found) for home, path in _READS.findall(code) for found in _paths(command, home, path)]
    if not code:
        return _with_table(command, parsed) + _interpret(command, parsed, _unread, ())
    edits_in_place = any(re.fullmatch(r"-[a-z\d]*i\S*", word) for word in parsed.words) and command.name != "php"
    for path in parsed.operands:
        if edits_in_place:
            command.write(path, ["overwrite"])
        else:
            read.append(command.read(path))
    return derived(command.stdin, *read)


def applescript(command: Command, parsed: Parsed) -> str:
    code = "\n".join(parsed.values("-e")) or command.content("".join(parsed.operands[:1]) or "-") or ""
    for quoted, privileged in re.findall(rf"do shell script +{_QUOTED}( +with administrator)?", code):
        line = re.sub(r"\\(.)", r"\1", quoted)
        command.shell(f"sudo true; {line}" if privileged else line)
    # Of what is in quotes, only the names of these apps say anything.
    words = re.sub(_QUOTED, lambda quoted: quoted[0] if quoted[1] in ("Mail", "Messages") else "", code)
    for pattern, kind in _APPLESCRIPT.items():
        if re.search(pattern, words):
            command.emit(kind)
    return UNKNOWN


def _paths(command: Command, home: str, path: str) -> list[str]:
    whole = re.sub(r"^~", lambda _: command.state.text("HOME") or "~", "~" + path if home else path)
    return command.expanded(whole or UNKNOWN + "…")


def powershell(command: Command, _: Parsed) -> str:
    """PowerShell and cmd. Both take the rest of the line as their command."""
    words = [re.sub(r"^//(?=\w\Z)", "/", word) for word in command.argv[1:]]  # Git Bash takes /c for a path.
    while words and re.fullmatch(r"[-/]\w+", words[0]):
        option = words.pop(0)[1:].lower()
        if "encodedcommand".startswith(option) or option == "ec":
            return run_code(command, windows.follow, UNKNOWN + FETCHED)
        if "file".startswith(option) and words:
            return run_file(command, windows.follow, words[0], words[1:])
        if option in ("executionpolicy", "ep", "windowstyle"):
            del words[:1]
    return run_code(command, windows.follow, " ".join(words) or command.stdin)


def _with_table(command: Command, parsed: Parsed) -> str:
    """`python manage.py flush` and `php artisan db:wipe` are known by their script's name."""
    name = slashpath.basename(parsed.operands[0]) if parsed.operands else ""
    return command.run([name, *parsed.operands[1:]]) if name in _SCRIPTS_WITH_TABLES else ""


_ALL = (shell, python_, node, tests, other_language, applescript, powershell)
HANDLERS = {handler.__name__.rstrip("_"): handler for handler in _ALL}
