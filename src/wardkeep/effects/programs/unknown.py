"""General rules for a program that no table names. It may run; its words can still say that it does something grave."""

import re
from functools import cache

from msgspec import Struct

from wardkeep import slashpath
from wardkeep.documents import bundled
from wardkeep.effects import files, network
from wardkeep.effects.code import queries
from wardkeep.effects.program_table import Program
from wardkeep.effects.programs.handlers.databases import change_project_database
from wardkeep.effects.programs.options import Parsed
from wardkeep.effects.shell.command import Command
from wardkeep.effects.shell.values import carries_secret, derived, is_known, shown
from wardkeep.hosts import UNRESOLVED_HOST
from wardkeep.model import Kind

_LEADING_WORDS = 3


class _Deed(Struct):
    does: Kind
    verbs: frozenset[str]
    objects: frozenset[str] = frozenset()


class _Showing(Struct):
    verbs: frozenset[str]
    objects: frozenset[str]
    options: list[str]


class _Vocabulary(Struct):
    looks: frozenset[str]
    dry: str
    settings: str
    deeds: list[_Deed]
    shows_secret: _Showing
    sends: frozenset[str]
    keeps_secrets: frozenset[str]
    queries: frozenset[str]
    scaffolds: frozenset[str]
    jars: frozenset[str]
    outputs: str


@cache
def _vocabulary() -> _Vocabulary:
    return bundled(__file__, "unknown.yaml", _Vocabulary)


@cache
def _usual_options() -> Program:
    return Program(options={_vocabulary().outputs: "write"}, dry=_vocabulary().dry)


class _Words:
    """What a command says, apart from its values."""

    def __init__(self, command: Command, parsed: Parsed) -> None:
        # File names are not subcommands: `lint deploy.py` deploys nothing.
        leading = [*parsed.subcommands, *parsed.operands[:_LEADING_WORDS]]
        leading = [word for word in leading if re.fullmatch(r"[a-z][a-z:_-]*", word)]
        options = {option for option, _ in parsed.options}
        self.verbs = {part for word in leading for part in word.split(":")}
        self.parts = {part for word in leading for part in re.split(r"[:_-]", word)}
        self.all = self.parts | options | set(re.split(r"[._-]", command.name))
        self.option_names = {option.lstrip("-").partition("-")[0] for option in options}
        if "".join(command.argv[1:2]).startswith("--"):
            # With no subcommand, the verb is a whole option: `kafka-topics --delete`, but not `--remove-unused`.
            self.parts |= {option.lstrip("-") for option in options}

    def mean(self, deed: _Deed) -> bool:
        if not deed.objects:
            return bool(self.verbs & deed.verbs)
        return bool(self.parts & deed.verbs and self.all & deed.objects)


def follow(command: Command, *, read: bool = False) -> str:
    """`read` says that the program is a script whose own text has been followed."""
    if not read:
        check_paths(command)
    note_urls(command)
    if argv := _program_in_jar(command):
        return command.run(argv)
    parsed = Parsed(_usual_options(), command.argv[1:])
    if parsed.is_dry or _asks_for_help(command):
        return derived(command.stdin)
    for path in parsed.with_role("write"):
        if "/" in path and not re.search("://|=", path) and is_known(path):
            command.write(path, ["overwrite"])
    _note_scaffolding(command, parsed)
    words = _Words(command, parsed)
    if not words.verbs & _vocabulary().looks:
        _note_deeds(command, parsed, words)
    if not read and _shows_secret(words, parsed):
        return command.secret_output()
    return derived(command.stdin)


def _asks_for_help(command: Command) -> bool:
    """`-h` may name a host or mean "human-readable". It plainly asks for help in the likes of `acme db drop -h`."""
    if command.argv[-1] != "-h":
        return False
    vocabulary = _vocabulary()
    parsed = Parsed(Program(values=vocabulary.settings), command.argv[1:])
    # Any other option may name what it is to work on: `--all`, `--name web`.
    others = [option for option, _ in parsed.options if option not in vocabulary.settings.split()]
    if others != ["-h"] or parsed.operands[-1:] != [command.argv[-2]]:
        return False
    rows: list[_Deed | _Showing] = [*vocabulary.deeds, vocabulary.shows_secret]
    # Any other word may be the name of what it is to work on.
    parts = set(re.split(r"[_-]", parsed.operands[-1].rpartition(":")[2]))
    return any(parts <= row.verbs | row.objects for row in rows)


def _note_deeds(command: Command, parsed: Parsed, words: _Words) -> None:
    vocabulary = _vocabulary()
    note_sql(command, parsed)
    if words.parts & vocabulary.sends and not words.all & vocabulary.keeps_secrets:
        _note_secrets_sent(command, parsed)
    kind = next((deed.does for deed in vocabulary.deeds if words.mean(deed)), None)
    if kind == "db.destroy":
        change_project_database(command, parsed, kind)
    elif kind:
        command.emit(kind)


def _program_in_jar(command: Command) -> list[str]:
    """With its arguments. Empty unless the command runs a jar that the tables know."""
    if "-jar" not in command.argv[:-1]:
        return []
    jar, *arguments = command.argv[command.argv.index("-jar") + 1 :]
    name = re.split(r"[-._]", slashpath.basename(jar).lower())[0]
    return [name, *arguments] if name in _vocabulary().jars else []


def _note_scaffolding(command: Command, parsed: Parsed) -> None:
    verb, folder = [*parsed.operands, "", ""][:2]
    overwrites = verb in _vocabulary().scaffolds and parsed.has("--force", "--overwrite")
    if overwrites and folder and is_known(folder) and command.analysis.files.is_folder(command.absolute(folder)):
        command.clear(folder)


def _shows_secret(words: _Words, parsed: Parsed) -> bool:
    showing = _vocabulary().shows_secret
    if any(option in showing.options for option, _ in parsed.options):
        return True
    return bool(words.parts & showing.verbs and words.parts & showing.objects and "list" not in words.parts)


def note_sql(command: Command, parsed: Parsed) -> None:
    """For tools that reach a database among much else, such as a cloud's."""
    values = [re.sub(r"^--[\w-]+=", "", word) for word in command.argv[1:]]
    texts = [text for text in (*values, command.stdin) if " " in text and queries.CHANGING_SQL.search(text)]
    if texts and ((words := _Words(command, parsed)).all | words.option_names) & _vocabulary().queries:
        name = command.in_context(" ".join([command.name, *(value for value in values if value not in texts)]))
        for text in texts:
            queries.follow_sql(command, queries.Database(name, UNRESOLVED_HOST), text)


def _note_secrets_sent(command: Command, parsed: Parsed) -> None:
    env = command.analysis.env
    paths = [word for word in parsed.operands if is_known(word) and env.exists(command.absolute(word))]
    if carries_secret(command.stdin, *(command.read(path) for path in paths if not _is_key_option(command, path))):
        command.emit("net.send", traits=["secret"], host=UNRESOLVED_HOST)


def note_urls(command: Command) -> None:
    """A program that is given a URL most likely fetches it, as installers do."""
    for word in command.argv[1:]:
        if named := re.fullmatch(r"(?:--[\w-]+=|[\w.-]+ ?@ ?)?(?:git\+)?(https?://\S+)", word):
            command.add(network.on_host("net.fetch", shown(named[1]), command.host(named[1])))


def check_paths(command: Command) -> None:
    """Nothing says what it does with its arguments, so one that names credentials or the guard counts as using them."""
    if command.state.site.kind != "here":
        return
    env = command.analysis.env
    for word in command.argv[1:]:
        path = re.sub(r"^(-[\w-]+=|@)", "", word)
        if "/" not in path or "://" in path or "\n" in path or not is_known(path):
            continue
        effect = files.reading(env, env.absolute(path, command.state.cwd))
        if "credential-store" in effect.traits and not _is_key_option(command, word):
            command.add(effect)
        elif env.places.protected.is_state(effect.path):
            command.write(effect.path)


def _is_key_option(command: Command, word: str) -> bool:
    """`--key-file ~/.ssh/id` hands a credential to a program that signs in with it."""
    before = command.argv[command.argv.index(word) - 1]
    named = word if re.match(r"-|\w+=", word) else before
    return bool(re.match(r"-i$|(--?[\w-]*|(?=\w+=))(?i:key|identity|config|cred|cert|env)", named))
