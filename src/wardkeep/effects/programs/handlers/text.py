"""Tools whose first operand is a pattern or a program, unless an option gave it."""

import re

from wardkeep.effects.code import awk
from wardkeep.effects.credentials import SERVICES
from wardkeep.effects.env import UNKNOWN
from wardkeep.effects.programs.options import Parsed
from wardkeep.effects.programs.roles import worth_reading
from wardkeep.effects.search_filters import secrets_picked
from wardkeep.effects.shell.analysis import Listing
from wardkeep.effects.shell.command import Command
from wardkeep.effects.shell.env_files import is_secret_setting
from wardkeep.effects.shell.values import (
    CREDENTIAL,
    ENVIRONMENT,
    FETCHED,
    REWORKED,
    UNSIFTED,
    derived,
    is_known,
    listings_in,
    passed_on,
    reworked,
    secrets_in,
)
from wardkeep.privacy.secrets import holds_secret

_SEEKS_SECRET = re.compile(
    rf"(?i)(?<![a-z])(?:(?:secret|token|passw(?:or)?d|pass|credential)s?(?![a-z])|(?:database|db|redis|mongo(?:db)?)_ur[li]"
    rf"|(?:(?:api)?key|(?:{'|'.join(SERVICES)})_?)(?![a-z_]))"
)
# Each choice in it holds a word, so it does not match every line as `.` and `=` do.
_PICKS_BY_NAME = re.compile(r"(?:[^|\w]*+\w\w[^|]*+(?:\||$))+")
# The usual ways to list an env file's names without their values.
_GREP_NAMES = re.compile(r"\^(\[(A-Z|a-z|0-9|_)+\]|\[\^#?=#?\]|\\w)(\*|\\?\+)=?")
_SED_NAMES = re.compile(r"s/=\.\*\$?/[^/&\\]*/g?")
_SED_RUNS = re.compile(r"(?m)^[\d,$ ]{0,20}e +(.+)")
_SED_TIDIES = re.compile(r"(?:(?:/[^/]*/d|s/\^export \*?//)(?:[; ]+|$))+")
_ASSIGNMENTS = re.compile(r"^env \||\.(env|dev\.vars)[^/]*$|/environ$")
_AWK_NAMES = re.compile(r"\{ *print \$1 *\}")


def search(command: Command, parsed: Parsed) -> str:
    paths = parsed.operands if parsed.has("-e", "--regexp", "-f", "--file", "--files") else parsed.operands[1:]
    recursive = "tree" in parsed.program.operands or parsed.has("-r", "-R", "--recursive")
    if recursive and not paths and not command.stdin:
        paths = ["."]
    if recursive and (filters := parsed.values("--include", "-g", "--glob", "--iglob")):
        env = command.analysis.env
        paths = [*paths, *(found for path in paths for found in secrets_picked(env, command.absolute(path), filters))]
    contents = [command.read(path, recursive=recursive) for path in worth_reading(command, paths)]
    found = passed_on(command.stdin, *contents)
    # To rg, -L means to follow links.
    only_names = parsed.has("-l", "--files-with-matches", "--files") or (parsed.has("-L") and command.name != "rg")
    if only_names and paths:
        names = [path if listings_in(path) else command.listing(Listing(command.absolute(path))) for path in paths]
        return "".join(f"{name}\n" for name in names)
    patterns = " ".join(parsed.values("-e", "--regexp") or parsed.operands[:1])
    if parsed.has("-q", "--quiet", "-c", "--count"):
        return UNKNOWN
    if parsed.has("-o") and _GREP_NAMES.fullmatch(patterns):
        return _without_values(command, found, other_lines=not patterns.endswith("="))
    setting = re.fullmatch(r"\^(\w+)=", patterns)
    if paths and setting and _is_plain_setting(command, parsed, found, setting[1]):
        return UNKNOWN
    if not paths and listings_in(command.stdin) and UNKNOWN not in command.stdin and not parsed.has("-o"):
        return command.stdin
    return _lines_found(command, parsed, patterns, found)


def _lines_found(command: Command, parsed: Parsed, patterns: str, found: str) -> str:
    is_inverted = parsed.has("-v", "--invert-match")
    if _PICKS_BY_NAME.fullmatch(patterns) and not is_inverted:
        found = found.replace(UNSIFTED, "")
    if ENVIRONMENT in command.stdin and _SEEKS_SECRET.search(patterns) and not (is_inverted or parsed.has("-o")):
        return found + command.but(label=f"env | {command.text}").secret_output()
    if parsed.has("-o", "--only-matching", "--replace"):
        found = reworked(found)
    # Some lines out of a secret file: most likely one credential.
    return found + CREDENTIAL if secrets_in(found) and not is_inverted else found


def _is_plain_setting(command: Command, parsed: Parsed, found: str, name: str) -> bool:
    """Whether `grep ^PORT= .env` would print a value that is no secret, and nothing more."""
    sources = list(command.analysis.secret_paths(found))
    if not sources or REWORKED in found or any(option not in ("-E", "-h", "-n", "-m") for option, _ in parsed.options):
        return False
    texts = (command.analysis.files.text_of(source) or UNKNOWN for source in sources)
    lines = [line for text in texts for line in text.splitlines() if line.startswith(f"{name}=") or not is_known(line)]
    return all(is_known(line) and not is_secret_setting(*line.split("=", 1)) for line in lines)


def edit_stream(command: Command, parsed: Parsed) -> str:
    """sed and awk."""
    # BSD sed takes the backup's suffix as a word of its own, and it is usually empty.
    operands = [word for word in parsed.operands if word]
    code = parsed.values("-e", "--expression")
    if not (code or parsed.has("-f", "--file")):
        code, operands = operands[:1], operands[1:]
    marks = passed_on(command.stdin, *(command.read(path) for path in operands if not re.match(r"\w+=", path)))
    if command.name.lower().endswith("awk"):
        variables = dict(word.split("=", 1) for word in (*parsed.values("-v"), *operands) if "=" in word)
        files = [command.content(path) or "" for path in parsed.values("-f")]
        marks += awk.follow(command.as_script() if files else command, "\n".join(code + files), variables, marks)
    else:
        for line in _SED_RUNS.findall("\n".join(code)):
            command.but(stdin="").shell(line)
    if not parsed.has("-i", "--in-place", "-I"):
        names = _AWK_NAMES if parsed.value("-F") == "=" else _SED_NAMES
        # `FS=:` among the files, or one more option, can change what the program prints.
        plain = not (parsed.has("-f", "--file", "-v") or any("=" in word for word in operands))
        if plain and _SED_TIDIES.fullmatch(" ".join(code)):
            return marks
        return _without_values(command, marks) if plain and names.fullmatch(" ".join(code)) else reworked(marks)
    for path in operands:
        command.write(path, ["overwrite"])
    return ""


def cut(command: Command, parsed: Parsed) -> str:
    output = derived(command.stdin, *map(command.read, parsed.operands))
    names_only = (parsed.value("-d"), parsed.value("-f")) == ("=", "1") and not parsed.has("--complement")
    return _without_values(command, output, other_lines=not parsed.has("-s")) if names_only else reworked(output)


def _without_values(command: Command, text: str, *, other_lines: bool = True) -> str:
    """The names in `NAME=value` lines. Any other secret, such as a key file, comes through whole."""
    if REWORKED in text:
        return text
    marks = UNKNOWN + FETCHED if FETCHED in text else UNKNOWN
    for source in command.analysis.secret_paths(text):
        is_env_file = _ASSIGNMENTS.search(source)
        if not is_env_file or (other_lines and _has_loose_secret(command.analysis.files.text_of(source) or "")):
            marks += command.analysis.secret_mark(source)
    return marks


def _has_loose_secret(text: str) -> bool:
    """On a line with no `=`: in a comment, or as the rest of a value that spans lines."""
    lines = (line.strip() for line in text.splitlines() if "=" not in line and is_known(line))
    return any(holds_secret(line) if line.startswith("#") else line for line in lines)


HANDLERS = {handler.__name__: handler for handler in (search, edit_stream, cut)}
