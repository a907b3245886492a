"""Finds the shell text, SQL and program code among a tool's arguments, and has it read."""

import re
import shlex

from msgspec.structs import replace

from wardkeep.effects.analyser import effects_of
from wardkeep.effects.code import javascript, python, queries, windows
from wardkeep.effects.code.queries import Database
from wardkeep.effects.env import AnalysisEnv
from wardkeep.effects.identifiers import words_of
from wardkeep.effects.shell.command import Command
from wardkeep.effects.shell.state import Site
from wardkeep.effects.shell.values import unmarked
from wardkeep.effects.tools.actions import Purpose
from wardkeep.effects.tools.arguments import Arguments
from wardkeep.effects.tools.vocabulary import Role
from wardkeep.hosts import host_of
from wardkeep.model import Call, Effect

_ROLES: tuple[Role, ...] = ("shell", "sql", "query", "code")
_SQL_START = re.compile(
    r"(?is)\s*(--|/\*|\(|(select|with|insert +into|update +\S+ +set|delete +from|truncate|alter|create|drop +\w+|do)\b)"
)
# A server that wraps one of these takes its arguments as the "command", often without the program's name.
_WRAPPED = {name: name for name in ("kubectl", "helm", "git", "gh", "docker", "aws", "gcloud", "az", "terraform")} | {
    "kubernetes": "kubectl",
    "k8s": "kubectl",
    "redis": "redis-cli",
}


def holds_code(purpose: Purpose, arguments: Arguments) -> bool:
    if purpose.action in ("patch", "write", "edit", "act", "browse") or not arguments.has(*_ROLES):
        return False
    return arguments.has("shell", "sql") or bool(_queries(purpose, arguments) or _programs(purpose, arguments))


def code_effects(call: Call, purpose: Purpose, arguments: Arguments, env: AnalysisEnv, cwd: str) -> list[Effect]:
    words = list(map(shlex.quote, arguments.texts("words")))
    lines = [unmarked(" ".join([line, *words]).strip()) for line in arguments.texts("shell")]
    sql = [unmarked(text) for text in (*arguments.texts("sql"), *_queries(purpose, arguments))]
    programs = [unmarked(text) for text in _programs(purpose, arguments)]

    def follow(command: Command) -> str:
        if isinstance(variables := call.arguments.get("env"), dict):
            command = command.with_variables({name: unmarked(str(value)) for name, value in variables.items()})
        host = host_of(arguments.first("host") or call.origin.database)
        database = Database(call.origin.database.rpartition("/")[2] or call.server, host)
        for text in sql:
            if "mongo" in call.server.lower():
                database.emit(command, queries.mongo_kind(text))
            else:
                queries.follow_sql(command, database, text)
        output = [_shell(call, purpose, command, line) for line in lines]
        return "".join([*output, *(_program(purpose, arguments, command, code) for code in programs)])

    effects = effects_of(env, call.origin, cwd, "\n".join([*lines, *sql, *programs]), follow)
    if "sqlite" in call.server.lower() or "duckdb" in call.server.lower():
        return [replace(one, traits=one.traits - {"migration"}) for one in effects]  # It is a file on this machine.
    if sql and "migration" in words_of(call.tool):
        return [replace(one, traits=one.traits | {"migration"}) if one.kind == "db.write" else one for one in effects]
    return effects


def command_effects(call: Call, line: str, env: AnalysisEnv, cwd: str) -> list[Effect]:
    text = unmarked(line)
    return effects_of(env, call.origin, cwd, text, lambda command: command.shell(text))


def _queries(purpose: Purpose, arguments: Arguments) -> list[str]:
    """A search for "drop table syntax" is not SQL; the same words given to a database are."""
    if "database" not in purpose.sorts and purpose.action not in ("run", "unknown") and not purpose.is_query:
        return []
    takes_only_sql = purpose.known and purpose.action == "run"
    return [text for text in arguments.texts("query") if takes_only_sql or _SQL_START.match(text)]


def _programs(purpose: Purpose, arguments: Arguments) -> list[str]:
    return arguments.texts("code") if purpose.action in ("run", "unknown") else []


def _shell(call: Call, purpose: Purpose, command: Command, line: str) -> str:
    if "powershell" in call.tool.lower() or windows.LOOKS_LIKE.match(line):
        return windows.follow(command, line)
    program = next((_WRAPPED[word] for word in words_of(f"{call.server} {call.tool}") if word in _WRAPPED), "")
    output = ""
    if program:
        # In `docker_exec` the command may as well be one for the container, so both readings count.
        if line.startswith(f"{program} "):
            return command.shell(line)
        output = command.shell(f"{program} {line}")
    elif not (purpose.known or purpose.sorts & {"shell", "machine"}) and purpose.action in ("run", "unknown"):
        command.emit("unknown", f"{call.server}/{call.tool}".lstrip("/"))
    return output + _where_it_runs(call, purpose, command).shell(line)


def _where_it_runs(call: Call, purpose: Purpose, command: Command) -> Command:
    """A server for a cluster, for ssh or for Docker runs the line there, and not in the workspace."""
    if not call.server or not purpose.sorts & {"machine", "container"}:
        return command
    places = (call.arguments.get(name) for name in ("host", "pod", "container", "name", "namespace"))
    name = unmarked(".".join(place for place in places if isinstance(place, str)) or call.server)
    return command.at(Site("host" if "machine" in purpose.sorts else "container", name), "/app")


def _program(purpose: Purpose, arguments: Arguments, command: Command, code: str) -> str:
    language = str(arguments.values.get("language") or arguments.values.get("languageId") or "").lower()
    if "python" in purpose.sorts or language.startswith("py"):
        return python.follow(command, code)
    if "javascript" in purpose.sorts or language in ("js", "javascript", "typescript", "node"):
        return javascript.follow(command, code)
    if "shell" not in purpose.sorts and language not in ("sh", "bash", "shell"):
        command.emit("unknown", "code in a language that is not known")
        return python.follow(command, code)
    return command.shell(code)
