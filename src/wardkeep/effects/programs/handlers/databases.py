"""Database clients and migration tools: which database, on which host, and what is said to it."""

import re
from collections.abc import Iterator

from wardkeep.effects import files, network
from wardkeep.effects.code import queries
from wardkeep.effects.code.queries import Database
from wardkeep.effects.env import UNKNOWN, variables_in
from wardkeep.effects.programs.options import Parsed
from wardkeep.effects.shell.command import Command
from wardkeep.effects.shell.values import FETCHED, derived, is_known, shown
from wardkeep.hosts import UNRESOLVED_HOST, reaches_this_machine
from wardkeep.model import Effect, Kind, Trait

_ENV_FILES = (".env.local", ".env.development", ".env", "prisma/.env")
_URL_NAMES = ("DATABASE_URL", "DATABASE_URI", "DB_URL", "POSTGRES_URL", "SQLALCHEMY_DATABASE_URI", "DB_HOST", "PGHOST")
_URL = re.compile(
    r"(?:jdbc:)?(?:postgres|mysql|mariadb|mongodb|redis|sqlserver|mssql|libsql|sqlite|clickhouse)[\w+]*:\S*"
)
_NO_HOST = re.compile(r"/|(sqlite|file)[\w+]*:|[\w+]+://([^/]*@)?(:\d+)?(/|$)")
"""A socket, a file, or a URL that names no host."""
_NOT_LOCAL = re.compile(r"(?i)(?<![a-z])(prod|production|staging|live|remote|linked)(?![a-z])")
_IN_MEMORY = Effect("file.write", ":memory:", traits=frozenset({"temp"}))
_OPENS = re.compile(r"[ \t]*\.open +(?P<options>(?:-\S+ +)*)(?P<name>.+)")
_BEFORE_OPEN = re.compile(r"\n(?=[ \t]*\.open )")
_ATTACHES = re.compile(r"""(?i)\battach\s+(?:database\s+)?['"]([^'"\n]+)""")
_PORT = re.compile(r"(?:(?<!/):|\bport=)(\d{2,5})(?=[/?&\s]|$)")
_NUMBER = re.compile(r"\d{2,5}")
# To other clients, these give a password.
_PORT_OPTIONS = {"-p": ("psql", "pgcli", "dropdb", "redis-cli", "valkey-cli"), "-P": ("mysql", "mariadb", "mycli")}
_USUAL_PORTS = ("", "5432", "3306", "6379", "27017")
_DIALECTS = {"mysql": "mysql", "mariadb": "mysql", "sqlcmd": "tsql", "clickhouse-client": "clickhouse"}


def _from_env_files(command: Command, name: str) -> Iterator[str]:
    """Every value is given, since which file a tool prefers is its own affair."""
    if command.state.site.kind == "here" and is_known(command.state.cwd):
        for folder in dict.fromkeys((command.state.cwd, *command.analysis.env.places.workspace[:1])):
            texts = (command.analysis.files.text_of(f"{folder}/{file}") or "" for file in _ENV_FILES)
            yield from (value for text in texts if (value := variables_in(text).get(name)))


def _urls_in_variables(command: Command) -> list[str]:
    return [value for name in _URL_NAMES if (value := command.state.text(name))]


def _urls_in_env_files(command: Command) -> list[str]:
    return [value for name in _URL_NAMES for value in _from_env_files(command, name)]


def _resolved(command: Command, text: str) -> list[str]:
    """`"$DATABASE_URL"` is most likely what the project's env file says it is."""
    variable = re.fullmatch(f"{UNKNOWN}[^$]*\\$(\\w+)", text)
    return (list(_from_env_files(command, variable[1])) if variable else []) or [text]


def _host(command: Command, addresses: list[str]) -> str:
    """Of several, one that is not local, so that a doubt never makes production look like a laptop."""
    hosts = [_host_in(command, address) for text in addresses for address in _resolved(command, text)]
    if command.state.site.kind in ("container", "throwaway"):
        # Containers reach each other by service name.
        hosts = ["localhost" if re.fullmatch(r"[\w-]+", host) else host for host in hosts]
    remote = [host for host in hosts if not reaches_this_machine(host)]
    return (remote or hosts or [UNRESOLVED_HOST])[0]


def _host_in(command: Command, address: str) -> str:
    named = re.search(r"\bhost(?:addr)?=([^\s&]+)", address)
    place = named[1] if named else address.removeprefix("jdbc:")
    return command.host("localhost" if not place or _NO_HOST.match(place) else place)


def change_project_database(command: Command, parsed: Parsed, kind: Kind) -> None:
    """A tool that finds its database by itself, as migration tools do."""
    given = [match[0] for word in command.argv[1:] if (match := _URL.search(word))]
    given = given or parsed.values("-h", "--host", "--url") or _urls_in_variables(command)[:1]
    stages = [str(value) for name, value in command.state.variables.items() if name.endswith("ENV")]
    elsewhere = "migration" in parsed.program.traits or _NOT_LOCAL.search(" ".join([*command.argv[1:], *stages]))
    if not (given or elsewhere):
        given = _urls_in_env_files(command)
        given += _URL.findall(re.sub(r"(?m)^[ \t]*#.*", "", shown(command.content("alembic.ini") or "")))
    if not given and (command.state.site.kind != "here" or parsed.has("--local")):
        given = ["localhost"]
    # Where nothing at all names a database, a tool uses its development default, which is not asked about.
    traits: list[Trait] = ["migration"] if kind == "db.write" and (given or elsewhere) else []
    command.add(network.on_host(kind, command.in_context(), _host(command, given), traits))


def _server(command: Command, parsed: Parsed, variable: str) -> Database:
    """The database that a client is pointed at. `variable` names its host where no argument does."""
    words = (*parsed.operands, *parsed.values("-d", "--dbname", "--uri", "--url"))
    urls = [word for word in words if re.search(f"://|host=|^{UNKNOWN}", word)]
    default = [command.state.text(variable) or next(_from_env_files(command, variable), "localhost")]
    host = _host(command, parsed.values("-h", "--host", "-S") or urls[:1] or default)
    name = parsed.value("-d", "--dbname", "-D", "--database") or "".join(parsed.operands[:1])
    name = re.sub(r"^\w+://[^/]*/?", "", _resolved(command, name)[0])
    name = re.sub(r"(?m)^.*\b(?:host|password)=.*|\?.*", "", name)
    name = _on_port(command, parsed, name, [url for text in urls[:1] for url in _resolved(command, text)])
    return Database(name, host, _DIALECTS.get(command.name, "postgres"))


def _on_port(command: Command, parsed: Parsed, name: str, urls: list[str]) -> str:
    """An unusual port on loopback may be a tunnel to production, so a grant must bind it."""
    ports = parsed.values("--port", *(option for option, names in _PORT_OPTIONS.items() if command.name in names))
    ports += [found[1] for url in urls if (found := _PORT.search(url))] + [command.state.text("PGPORT") or ""]
    port = next(filter(_NUMBER.fullmatch, ports), "")
    return shown(name if port in _USUAL_PORTS else f"{name or 'the database'} at port {port}")


def _say(command: Command, database: Database, texts: list[str]) -> str:
    for text in texts:
        if text.lstrip().startswith(UNKNOWN) or FETCHED in text:
            command.opaque(text)
        else:
            queries.follow_sql(command, database, text)
    if not any(texts):
        database.emit(command, "db.read")
    return UNKNOWN


def _sql(command: Command, parsed: Parsed) -> list[str]:
    scripts = [command.content(path) or "" for path in parsed.with_role("load")]
    return [*parsed.with_role("data"), *scripts] or [command.stdin]


def sql_client(command: Command, parsed: Parsed) -> str:
    database = _server(command, parsed, "PGHOST" if command.name[:1] == "p" else "MYSQL_HOST")
    return _say(command, database, _sql(command, parsed))


def hosted_sql(command: Command, parsed: Parsed) -> str:
    """A provider's own way into one of its databases."""
    database = Database(command.in_context(parsed.value("-a", "--app")), UNRESOLVED_HOST)
    return _say(command, database, _sql(command, parsed))


def project_sql(command: Command, parsed: Parsed) -> str:
    """A framework's way into the project's database."""
    addresses = parsed.values("--url") or _urls_in_variables(command) or _urls_in_env_files(command)
    return _say(command, Database("", _host(command, addresses or ["localhost"])), _sql(command, parsed))


def shadow_database(command: Command, parsed: Parsed) -> str:
    """Prisma empties the database that it is given to try migrations on. A local one is there for that."""
    addresses = parsed.values("--shadow-database-url")
    if addresses and not reaches_this_machine(host := _host(command, addresses)):
        Database("the shadow database", host).emit(command, "db.destroy")
    return UNKNOWN


def sql_operands(command: Command, parsed: Parsed) -> str:
    return _say(command, Database("", UNRESOLVED_HOST, "bigquery"), parsed.operands or [command.stdin])


def sqlite(command: Command, parsed: Parsed) -> str:
    name, *statements = parsed.operands or [":memory:"]
    attached: list[str] = []
    if not statements and not parsed.has("-c"):
        statements = [command.stdin]
    for text in (*parsed.values("-cmd", "-c"), *statements):
        for piece in _BEFORE_OPEN.split(text):
            if opened := _OPENS.match(piece):
                name = opened["name"].strip(" '\"")
            if opened and "-new" in opened["options"]:
                command.delete(name, recursive=False)
            attached += _ATTACHES.findall(piece)
            command.analysis.budget.spend(len(attached))
            # What is said in memory can only last in an attached file.
            paths = attached if name == ":memory:" and attached else [name]
            for path in paths:
                _say(command, _file_database(command, path), [piece])
    return UNKNOWN


def _file_database(command: Command, name: str) -> Database:
    file: Effect | None = _IN_MEMORY
    if name != ":memory:":
        command.read(path := re.sub(r"^file:|\?.*", "", name))
        local = command.state.site.kind == "here" and is_known(command.absolute(path))
        file = files.writing(command.analysis.env, command.absolute(path)) if local else None
    dialect = "duckdb" if command.name == "duckdb" else "sqlite"
    return Database(shown(name), _host(command, ["localhost"]), dialect, file)


def drop_database(command: Command, parsed: Parsed) -> str:
    _server(command, parsed, "PGHOST").emit(command, "db.destroy")
    return UNKNOWN


def redis(command: Command, parsed: Parsed) -> str:
    name = _on_port(command, parsed, "redis", parsed.values("-u"))
    database = Database(name, _host(command, parsed.values("-h", "-u") or ["localhost"]))
    lines = [" ".join(parsed.operands)] if parsed.operands else command.stdin.splitlines()
    for line in lines:
        database.emit(command, queries.redis_kind(line))
    return derived()


def mongo(command: Command, parsed: Parsed) -> str:
    database = _server(command, parsed, "MONGODB_URI")
    paths = (*parsed.values("-f", "--file"), *parsed.operands)
    scripts = [command.content(path) or "" for path in paths if path.endswith(".js")]
    database.emit(command, queries.mongo_kind("\n".join([*parsed.values("--eval"), *scripts, command.stdin])))
    return UNKNOWN


_ALL = (sql_client, hosted_sql, project_sql, shadow_database, sql_operands, sqlite, drop_database, redis, mongo)
HANDLERS = {handler.__name__: handler for handler in _ALL}
