"""What a shell command leaves in its shell that says which database later commands reach.

Some clients keep one shell for a whole session. Only what leads away from this machine is remembered: the shell may as
well have forgotten it, so it may make a later verdict stricter, and never milder.
"""

import re
from collections.abc import Iterator, Mapping

from wardkeep.effects.analyser import effects_of, watched
from wardkeep.effects.env import AnalysisEnv, variables_in
from wardkeep.effects.shell.command import Command
from wardkeep.effects.shell.values import is_known, unmarked
from wardkeep.hosts import host_of, reaches_this_machine
from wardkeep.model import Origin

_ADDRESS = re.compile(r"DATABASE_UR[LI]|DB_URL|POSTGRES_URL|SQLALCHEMY_DATABASE_URI|DB_HOST|PGHOST|MYSQL_HOST")
_STAGE = re.compile(r"(?:RAILS|RACK|APP|MIX|NODE|FLASK)_ENV")
_DEPLOYED = re.compile(r"(?i)prod|staging|live")
_NAMES_ONE = re.compile(rf"\b(?:{_ADDRESS.pattern}|{_STAGE.pattern})\b")
_LOADS_FILE = re.compile(r"(?:\bsource|(?<![^\s;&|])\.|\bexport|\beval) [^;&\n]*(?:(?<!v)env|\.sh\b)(?!/)")
_SIGN_IN_OR_QUERY = re.compile(r"(?<=://)\S*@|\?.*|\bpassword=\S*")
_SQLITE = re.compile(r"/|(?:sqlite|file)[\w+]*:")
_UNKNOWN_ADDRESS = "an-exported-host.invalid"
_LAST_COMMAND = "wardkeep-end-of-line"


def may_export(line: str) -> bool:
    """A quick look, which spares most commands a second reading."""
    return bool(_NAMES_ONE.search(line) or _LOADS_FILE.search(line))


def exports_after(env: AnalysisEnv, origin: Origin, line: str, before: Mapping[str, str]) -> dict[str, str]:
    """With no passwords. The line may end in several ways, and what any of them leaves counts."""
    endings: list[dict[str, str]] = []

    def note(command: Command) -> None:
        if command.name == _LAST_COMMAND:
            endings.append(dict(_remote_settings(command)))

    def follow(command: Command) -> str:
        return watched(command.with_variables(before), note).shell(f"{unmarked(line)}\n{_LAST_COMMAND}")

    effects_of(env, origin, origin.cwd, line, follow)
    if not endings:  # It could not be read to its end.
        return dict(before)
    return {name: value for ending in endings for name, value in ending.items()}


def _remote_settings(command: Command) -> Iterator[tuple[str, str]]:
    for name in filter(command.has_changed, command.state.variables):
        value = command.state.text(name) or ""
        if _STAGE.fullmatch(name) and _DEPLOYED.search(value):
            yield name, "production"
        elif _ADDRESS.fullmatch(name) and (address := _remote_address(command, name, value)):
            yield name, address


def _remote_address(command: Command, name: str, value: str) -> str:
    """Empty for a database on this machine. An env file's value is a mark in the shell, so its file is read again."""
    for path in command.analysis.secret_paths(value):
        value = variables_in(command.analysis.files.text_of(path) or "").get(name, value)
    address = _SIGN_IN_OR_QUERY.sub("", value)
    if not is_known(address):
        return _UNKNOWN_ADDRESS
    if not address or _SQLITE.match(address) or ":///" in address:
        return ""
    return "" if reaches_this_machine(host_of(address)) else address
