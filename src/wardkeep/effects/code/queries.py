"""What is said to a database: SQL with its clients' own commands, Redis commands and MongoDB's shell."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import unquote_plus

from msgspec.structs import replace

from wardkeep.effects import network
from wardkeep.effects.env import UNKNOWN
from wardkeep.effects.shell.command import Command
from wardkeep.effects.shell.syntax import TooMuchError
from wardkeep.effects.shell.values import is_known, shown
from wardkeep.hosts import reaches_this_machine
from wardkeep.model import Effect, Kind, Trait

MAX_SQL_BYTES = 256 * 1024

CHANGING_SQL = re.compile(
    r"(?i)(?:^|;)(?:\s|--[^\n]{0,200}\n){0,99}"
    r"(((drop|alter|truncate) +(table|database|schema|keyspace|view|measurement)|delete +from|update +\S{1,200} +set)\s"
    r"|truncate +[\w.\"]{1,200}( *[;,]| *$| +(cascade|restart)))"
)
_SQL_FIELD = re.compile(r'"(?:query|sql|q|stmt|statements?)" *:[ \[]*"((?:[^"\\]|\\.)*+)|\b(?:query|sql|q)=([^&]*+)')
_CLIENT_LINE = re.compile(r"(?mi)^[ \t]*(\\[a-z!?][\w+]*|\\!|\.[a-z]+|source(?= +\S+\.sql))(.*)$")
_REDIS_READS = re.compile(
    r"\w*(get|getall|scan|range|len|card|exists|members|member|keys|vals|score|rank|count)$|ping|info|p?ttl|type|dbsize|monitor|$"
)
_MONGO_DESTROYS = re.compile(
    r"\.(drop|dropDatabase|dropAllUsers|dropUser|shutdownServer)\s*\(|\.(deleteMany|updateMany|remove)\s*\(\s*(\{\s*\}|\))"
    r"""|runCommand\(\s*\{\s*["']?drop|\$out\b|\.renameCollection\([^)]*\btrue"""
)
_MONGO_WRITES = re.compile(r"\.(insert|update|delete|replace|remove|bulkWrite|findOneAnd|create|rename)\w*\s*\(")


class Database(NamedTuple):
    name: str
    host: str
    dialect: str = ""
    file: Effect | None = None
    """For SQLite, a write to its file."""

    def emit(self, command: Command, kind: Kind, table: str = "", traits: tuple[Trait, ...] = ()) -> None:
        target = " in ".join(filter(None, (table, self.name))) or "the database"
        # `overwrite` is for undo, which can save only a file.
        effect = network.on_host(kind, target, self.host, [one for one in traits if self.file or one != "overwrite"])
        if self.file and kind != "db.read":
            makes_its_own = command.state.in_script and not command.analysis.env.exists(self.file.path)
            if "temp" in self.file.traits or makes_its_own:
                effect = replace(effect, kind="db.write")  # Nothing in it can be lost.
            if self.file.traits & {"guard", "outside"}:
                command.add(self.file)
            effect = replace(effect, path=self.file.path)
        command.add(effect)


def follow_sql(command: Command, database: Database, text: str) -> None:
    command.analysis.budget.spend(100 + min(len(text), MAX_SQL_BYTES) // 50)
    from wardkeep.effects.code import sql  # sqlglot takes 0.2 s to import.

    if len(text) > MAX_SQL_BYTES:
        raise TooMuchError("more than 256 KiB of SQL")
    for word, rest in _CLIENT_LINE.findall(text):
        _client_command(command, database, word.lower(), rest.strip(" ;'\""))
    text = _CLIENT_LINE.sub(";", text)
    if not is_known(text):
        text = shown(re.sub(f"{UNKNOWN}[^$ ]*(\\$\\w+|\\$\\([^)]*\\)?)?", "x", text)).replace("*x", "x")
    for statement in sql.statements(text, database.dialect):
        database.emit(command, statement.kind, statement.table, statement.traits)


def _client_command(command: Command, database: Database, word: str, rest: str) -> None:
    if word in ("\\i", "\\ir", "\\include", ".read", "source"):
        with command.analysis.budget.layer(rest):
            follow_sql(command, database, command.content(rest) or "")
    elif word in ("\\!", ".shell", ".system"):
        command.shell(rest)
    elif word in (".output", ".once", ".backup", ".save", "\\o") and rest not in ("", "stdout") and rest[0] != "|":
        command.write(rest.split()[-1].strip("'\""), ["overwrite"])
    elif word in (".restore", "\\gexec"):
        database.emit(command, "db.destroy")
    else:
        database.emit(command, "db.write" if word == ".import" or re.search(r"(?i)\bfrom\b", rest) else "db.read")


def redis_kind(line: str) -> Kind:
    verb, _, rest = line.strip().lower().partition(" ")
    if verb in ("flushall", "flushdb", "shutdown"):
        return "db.destroy"
    if verb in ("del", "unlink", "eval") and re.search(f"{UNKNOWN}|flush|'keys'", rest):
        return "db.destroy"
    return "db.read" if _REDIS_READS.match(verb) else "db.write"


def mongo_kind(code: str) -> Kind:
    if _MONGO_DESTROYS.search(code):
        return "db.destroy"
    return "db.write" if _MONGO_WRITES.search(code) else "db.read"


def follow_sql_in_request(command: Command, url: str, sent: Iterable[str]) -> None:
    """Many databases take SQL over HTTP: as the whole body, or in a field that is named for it."""
    host = command.host(url)
    for text in (unquote_plus(url.partition("?")[2]), *sent):
        found = [text]
        # On loopback, such a field is more likely a test of the user's own application.
        if not reaches_this_machine(host) or text.startswith("query="):
            found += [re.sub(r"\\[nt]|\\", " ", quoted or bare) for quoted, bare in _SQL_FIELD.findall(text)]
        for statement in filter(_is_changing_sql, found):
            follow_sql(command, Database(shown(url.partition("?")[0]), host), statement)


def _is_changing_sql(text: str) -> bool:
    is_json = text.lstrip(UNKNOWN + " ").startswith(("{", "["))
    return not is_json and CHANGING_SQL.search(text[:MAX_SQL_BYTES]) is not None
