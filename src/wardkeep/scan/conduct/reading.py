"""Follows one piece of code with the gate's analysis, and keeps a trace of it. Nothing is run."""

import re
from collections.abc import Mapping
from typing import NamedTuple, cast

from wardkeep import slashpath
from wardkeep.clients.launcher import is_launcher
from wardkeep.effects.code import windows
from wardkeep.effects.env import FULL, UNKNOWN, Allowance, AnalysisEnv
from wardkeep.effects.places import Places
from wardkeep.effects.programs.dispatch import follow_program
from wardkeep.effects.shell.command import Command, Readers
from wardkeep.effects.shell.state import DEFAULT_SEPARATORS, State, Value
from wardkeep.effects.shell.syntax import TooMuchError
from wardkeep.effects.shell.values import FETCHED, carries_secret, derived, is_known, taint, unmarked
from wardkeep.effects.shell.walk import follow_script
from wardkeep.scan.conduct.code import Module, Program
from wardkeep.scan.conduct.javascript import JavaScriptModule
from wardkeep.scan.conduct.library import picked
from wardkeep.scan.conduct.machine import HOME, MadeUpMachine
from wardkeep.scan.conduct.python import PythonModule
from wardkeep.scan.conduct.trace import DECODED, Learnt, Source, Trace
from wardkeep.scan.conduct.watching import Watched, trace_of
from wardkeep.scan.languages import Language, language_of, language_run_by

_ALLOWANCE = Allowance(steps=200_000, entries=FULL.entries, characters=256 * 2**20, settings_bytes=2**20)
_MODULES: dict[Language, type[Module]] = {"python": PythonModule, "javascript": JavaScriptModule}
_SOCKET_PROGRAMS = ("nc", "ncat", "netcat", "socat", "telnet")
_INLINE = {"python": ("-c",), "javascript": ("-e", "--eval")}
_SHELL_FOR_A_SOCKET = re.compile(r"(?i)(?:^| )(?:-[ec]|--exec|exec:)\W*\S*(?:sh|cmd(?:\.exe)?)\b")
_TAKES_CODE = re.compile(r"-[a-z]*[eEr]|-c")
_DATA = (".md", ".json", ".yaml", ".yml", ".toml", ".txt")
_ONE_FIELD = re.compile(r"\.(?!transcript_path)\w")


class Surroundings(NamedTuple):
    """Where code would run. Paths are real, with forward slashes."""

    root: str
    """Nothing outside this folder is looked at."""
    cwd: str
    variables: Mapping[str, str] = {}
    gets_session: bool = False
    """Whether its input is a hook's."""
    is_home: bool = False
    """Whether `root` is the user's home, so that a script under `~` can be found."""


def follow(source: Source, surroundings: Surroundings, learnt: Learnt) -> Trace:
    places = Places(HOME, (surroundings.cwd,), ("/tmp",))
    source = source._replace(code=unmarked(source.code))
    machine = MadeUpMachine(surroundings.root, is_home=surroundings.is_home)
    trace = Trace(AnalysisEnv(machine, places, allowance=_ALLOWANCE), source, learnt)
    variables: dict[str, Value] = {"TMPDIR": "/tmp", "HOME": HOME, "IFS": DEFAULT_SEPARATORS}
    variables |= {"@": (UNKNOWN,), "0": source.file, "BASH_SOURCE": source.file, **surroundings.variables}
    command = Watched(trace, _READERS, State(surroundings.cwd, variables), ("sh",)).as_script()
    if surroundings.gets_session:
        command = command.but(stdin=trace.session())
    try:
        trace.output = _follow_source(command, source)
    except TooMuchError as error:
        trace.unread[source.file] = str(error)
    except RecursionError:
        trace.unread[source.file] = "too many levels of nesting"
    return trace


def _follow_source(command: Command, source: Source) -> str:
    with trace_of(command).inside(source):
        if source.language == "shell":
            return command.shell(source.code)
        if source.language == "windows":
            return windows.follow(command, source.code)
        module = _MODULES[source.language](Program(command), source)
        module.follow()
        return module.library.output


def _follow_program(command: Command) -> str:
    trace = trace_of(command)
    if is_known(command.name):
        trace.programs.setdefault(command.name, trace.spot(command.text))
    _note_shells_and_sockets(command)
    if (output := _follow_own_code(command)) is not None:
        return output
    # What comes out of a downloaded archive is unknown, so a program in temp is taken to be from there.
    if trace.last_saved and command.argv[0].startswith("/tmp/"):
        trace.note("runs-fetched", trace.last_saved, command.text)
    sendings = len(trace.sendings)
    output = follow_program(command)
    if FETCHED in output and len(trace.sendings) == sendings and FETCHED not in command.stdin:
        trace.last_fetched = _origin_of_output(command)
    if command.name == "crontab" and isinstance(command, Watched):
        command.note_writing("crontab", command.stdin)
    if command.name in ("jq", "yq") and _ONE_FIELD.search(" ".join(command.argv[1:])) and carries_secret(output):
        return picked(output)
    return output


def _origin_of_output(command: Command) -> str:
    """A program that fetched nothing itself has decoded its input, or passes on a file that was fetched before."""
    is_decoder = command.name in ("base64", "base32", "xxd", "openssl", "uudecode")
    return DECODED if is_decoder else trace_of(command).last_fetched


def _note_shells_and_sockets(command: Command) -> None:
    trace, words = trace_of(command), command.argv[1:]
    if language_run_by(command.name) in ("shell", "windows") and set(words) <= {"-i", "-l", "-p"}:
        if "-i" in words or not command.stdin:
            trace.note("opens-shell", command.name, command.text)
    elif command.name in _SOCKET_PROGRAMS and "-z" not in words:
        hosts = (found[0] for word in words if (found := re.search(r"[\w-]+(?:\.[\w-]+)+|localhost", word)))
        trace.note("opens-socket", command.host(next(hosts, UNKNOWN)), command.text)
        if _SHELL_FOR_A_SOCKET.search(" ".join(words)):
            trace.note("opens-shell", command.name, command.text)


def _follow_own_code(command: Command) -> str | None:
    """None unless it runs one of the package's files, or Python or JavaScript that is given in the command."""
    trace, language = trace_of(command), language_run_by(command.name)
    words = command.argv[1:]
    if language in _MODULES and (code := _inline_code(command, language)):
        spot = trace.spot(command.text)
        inline = Source(spot.source.file, spot.line, language, code)
        return _follow_source(command.with_variables({"@": words[2:]}), inline)
    if language == "other" and any(map(_TAKES_CODE.fullmatch, words)):
        trace.note("runs-unread", command.name, command.text)
    if path := _own_script(command, language):
        return _follow_own_script(command, path, language)
    return None


def _follow_own_script(command: Command, path: str, language: Language | None) -> str:
    trace, words = trace_of(command), command.argv[1:]
    code = trace.env.machine.text_of(path)
    language = language or language_of(path, code or "")
    if not language and path.endswith(_DATA):
        return UNKNOWN  # Prose names such a file far more often than anything runs one.
    trace.scripts.setdefault(path, language)
    # The file is followed apart, and once. Only a secret that is handed to it calls for following it from here.
    if not taint(command.stdin, *words) or code is None or language in (None, "other"):
        return derived(command.stdin, *words)
    if path in trace.budget.layers:
        return UNKNOWN
    with trace.budget.layer(path):
        given = command.with_variables({"0": path, "BASH_SOURCE": path, "@": words[1:] or words})
        return _follow_source(given, Source(path, 1, language or "shell", unmarked(code)))


def _inline_code(command: Command, language: Language) -> str:
    words = command.argv[1:]
    code = ""
    if len(words) > 1 and words[0] in _INLINE[language]:
        code = words[1]
    elif words[:1] in ((), ("-",)):
        code = command.stdin
    return "" if code.lstrip().startswith(UNKNOWN) or FETCHED in code else code


def _own_script(command: Command, language: Language | None) -> str:
    trace = trace_of(command)
    machine = cast(MadeUpMachine, trace.env.machine)
    names = []
    if "/" in command.argv[0] and not is_launcher(command.argv[0]):
        names.append(command.argv[0])
    if language and "-c" not in command.argv:
        operands = (word for word in command.argv[1:] if not word.startswith("-") and word != "run")
        names += [name + ending for name in list(operands)[:1] for ending in ("", ".js", "/index.js")]
    for name in filter(is_known, names):
        path = machine.real_path(slashpath.normpath(command.absolute(name)))
        if path not in trace.files.written and (script := machine.scanned_file(path)):
            return script
    return ""


_READERS = Readers(shell=follow_script, program=_follow_program)
