"""Does to each operand and option value what its role in the table says."""

import posixpath
import re
from collections.abc import Callable, Hashable

from wardkeep import slashpath
from wardkeep.effects import files, network
from wardkeep.effects.code import queries
from wardkeep.effects.env import UNKNOWN
from wardkeep.effects.program_table import Role
from wardkeep.effects.programs.options import Parsed
from wardkeep.effects.secret_files import secrecy_of
from wardkeep.effects.shell.command import Command
from wardkeep.effects.shell.values import FETCHED, derived, is_known, taint

MAX_NAMED_READS = 1000
_NAMES_A_COMMAND = re.compile(
    r"(?is)(?:(?:silent +)?!"  # An editor's way to the shell.
    r"|(?!remotecommand)[\w.-]*(?:command|pager|editor|fsmonitor|external|askpass|cmd|program|helper|clean|smudge"
    r"|textconv)[ =]+!?)(.*)"
)

_ON_FILES: dict[Role, Callable[[Command, str], object]] = {
    "list": Command.look_at,
    "load": Command.read,
    "touch": Command.write,
    "folder": Command.make_folder,
    "edit": lambda command, path: command.write(path, ["overwrite"]),
    "wipe": lambda command, path: command.write(path, ["overwrite"], wipes=True),
    "unlink": lambda command, path: command.delete(path, recursive=False),
    "delete": Command.delete,
    "clear": Command.clear,
    "own": Command.take_over,
}


class Flow:
    """What goes into a program, and comes out."""

    def __init__(self, recipients: list[str]) -> None:
        self.read = ""
        """The marks of what it read."""
        self.paths: list[str] = []
        self.recipients = recipients
        self.output: str | None = None
        """Set where the roles alone settle it."""


def apply_roles(command: Command, parsed: Parsed) -> Flow:
    given: dict[Role, list[str]] = {}
    for option, value in parsed.options:
        if role := parsed.program.option_roles.get(option):
            given.setdefault(role, []).append(value)
    for role, operands in parsed.program.roles_of(parsed.operands):
        given.setdefault(role, []).extend(operands)

    flow = Flow(given.get("recipient", []))
    flow.paths = [path for role in ("read", "tree", "list") for path in given.get(role, ())]
    flow.read += "".join(command.read(path) for path in worth_reading(command, given.get("read", [])))
    flow.read += "".join(command.read(path, recursive=True) for path in given.get("tree", ()))
    given["list"] = worth_reading(command, given.get("list", []))
    for role, deed in _ON_FILES.items():
        for path in given.get(role, ()):
            deed(command, path)
    if "url" in given or "address" in given:
        flow.output = _exchange(command, parsed, given)
    if diverted(command, given.get("write", []), flow.output or derived(command.stdin, flow.read)):
        flow.output = UNKNOWN
    return _run(command, given, flow)


def worth_reading(command: Command, paths: list[str]) -> list[str]:
    """The thousands of files that a wildcard finds count as a search of their folder. This leaves the others.

    Of the files that the policy names in the same way, one is left too, so that every rule still meets its file.
    """
    analysis, env = command.analysis, command.analysis.env
    if min(len(paths), len(analysis.swept)) <= MAX_NAMED_READS or command.state.site.kind != "here":
        return paths
    folders = {folder: command.absolute(folder or ".") for folder in set(map(slashpath.dirname, paths))}
    if not all(map(is_known, folders.values())):
        return paths
    folders = {folder: slashpath.normpath(path) for folder, path in folders.items()}
    real_folders = {folder: command.real_path(folder or ".") for folder in folders}
    command.add(files.searching(env, posixpath.commonpath(list(folders.values()))))
    seen: set[frozenset[Hashable]] = {frozenset()}

    def needs_own_effect(path: str) -> bool:
        folder, name = slashpath.dirname(path), slashpath.basename(path)
        real = slashpath.join(real_folders[folder], name)
        named = slashpath.join(folders[folder], name)
        if named not in analysis.swept or real in analysis.files.written:
            return True
        fitting = env.globs_fitting(real)
        if named != real:
            fitting |= env.globs_fitting(named)
        if fitting not in seen:
            seen.add(fitting)
            return True
        return bool(secrecy_of(env.places, real)) or env.machine.type_of(real) == "link"

    return list(filter(needs_own_effect, paths))


def diverted(command: Command, paths: list[str], output: str) -> bool:
    """Write a program's output to the files that it was given for that, and say whether there were any."""
    targets = [path for path in paths if path not in ("-", "/dev/stdout")]
    for path in targets:
        command.write(path, ["overwrite"], output)
    return bool(targets)


def run_hook(command: Command, line: str) -> str:
    """A command line in an option, such as tar's compressor. It gets the program's data, and not the shell's input."""
    return command.but(stdin="").shell(line.removeprefix("exec="))


def run_configured(command: Command, parsed: Parsed, variables: list[str]) -> None:
    """The commands that the call gives it as settings, as in `git -c core.pager=…` and `GIT_SSH_COMMAND=…`."""
    lines = [found[1] for setting in parsed.with_role("setting") if (found := _NAMES_A_COMMAND.match(setting))]
    lines += [command.state.text(name) or "" for name in variables if command.has_changed(name)]
    for line in filter(is_known, lines):
        # Without those variables, or a pager that is git itself would be followed for ever.
        others = {name: value for name, value in command.state.variables.items() if name not in variables}
        run_hook(command.but(state=command.state._replace(variables=others)), line)


def _run(command: Command, given: dict[Role, list[str]], flow: Flow) -> Flow:
    if words := given.get("package"):
        # `npx @scope/tool@1` runs tool, and `pipx run tool==1` too.
        name = re.sub(r"(?<=.)[@=[].*", "", slashpath.basename(words[0])) if words[0][:1] not in "./" else words[0]
        flow.output = command.run([name, *words[1:]])
    if words := given.get("command"):
        while words and re.match(r"\w+=", words[0]):
            name, _, value = words.pop(0).partition("=")
            command = command.with_variables({name: value})
        flow.output = command.run(words) if words else None
    if words := given.get("line"):
        flow.output = command.shell(" ".join(words))
    return flow


def _exchange(command: Command, parsed: Parsed, given: dict[Role, list[str]]) -> str:
    """An HTTP request or a raw connection."""
    sent = [_body(command, data) for data in given.get("data", ())]
    sent += [command.read(path) for path in given.get("upload", ())]
    headers = [_body(command, header) if header[:1] == "@" else header for header in given.get("header", ())]
    for address in given.get("address", ())[:1]:
        command.send(address, command.stdin, *sent)
    if socket := parsed.value("--unix-socket"):
        command.write(socket)
        return UNKNOWN + FETCHED
    default = "POST" if sent and not parsed.has("-G", "--get") else "GET"
    output = UNKNOWN + FETCHED
    for url in given.get("url", ()):
        if (path := network.local_file(url)) is not None:
            output += command.read(path)
        else:
            command.request(url, (given.get("method") or [default])[-1], sent, headers)
            queries.follow_sql_in_request(command, url, sent)
    return output


def _body(command: Command, data: str) -> str:
    """`@file`, `name=@file` and `name=<file` send a file."""
    named = re.match(r"(?:[\w.\[\]-]*=?@|[\w.\[\]-]+=<)([^;]+)", data)
    if not named:
        return data
    marks = command.read(named[1])
    # The text itself may say what the request does.
    return marks + data if taint(marks) else command.content(named[1]) or data
