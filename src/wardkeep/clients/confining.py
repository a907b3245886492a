"""The settings and scripts by which Wardkeep stands in for a client's shell."""

import os
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from wardkeep.client_table import Setting, Shell, clients
from wardkeep.clients import launcher, nested
from wardkeep.clients.config import Config
from wardkeep.clients.nested import Data
from wardkeep.clients.receipts import Receipts, path_in
from wardkeep.clients.site import Site
from wardkeep.home import Home, write_whole
from wardkeep.protection.settings import is_our_shell


class Placed(NamedTuple):
    """A setting, as it is to be in one file."""

    path: str
    place: tuple[str, ...]
    value: str | bool
    effect: str


def shells() -> dict[str, Shell]:
    """How to stand in for each client's shell, for the clients that can be confined."""
    return {name: client.shell for name, client in clients().items() if client.shell}


def script_of(home: Home, name: str) -> str:
    return home.file("launcher", "shell", name)


def is_a_script(path: str) -> bool:
    """Whether a path is one of the shell scripts that `init` has put in some state folder."""
    home = Home(path.removesuffix(os.path.join("launcher", "shell", os.path.basename(path))))
    return os.path.isfile(path_in(home)) and any(path == script_of(home, shell.script) for shell in shells().values())


def install_scripts(home: Home) -> None:
    path = shlex.quote(launcher.path_in(home))
    for name, shell in shells().items():
        values = {"launcher": path, "client": name, "title": clients()[name].title, "sign": shell.sign}
        values["launcher_in_a_line"] = shlex.quote(path)
        text = launcher.template("bash-env" if shell.sign else shell.script, **values)
        try:
            write_whole(script_of(home, shell.script), os.fsencode(text), 0o700)
        except OSError as error:
            raise home.unusable(error) from error


def settings_of(name: str, home: Home, site: Site) -> list[Placed]:
    """What turns confinement on for a client. The first setting names our script, and any other is a switch."""
    shell = shells()[name]
    first, *switches = shell.settings
    return [_placed(first, script_of(home, shell.script), site), *(_placed(one, True, site) for one in switches)]


def confined_clients(receipts: Receipts) -> set[str]:
    """The clients for which `init` has turned confinement on, whatever has become of the setting since."""
    places = {name: _place_of(shell.settings[0]) for name, shell in shells().items()}
    return {receipt.client for receipt in receipts.files.values() if places.get(receipt.client) in receipt.added}


def taken_by_user(name: str, home: Home, site: Site) -> str:
    """Where the setting that would name our script holds something of the user's own, if it does."""
    setting = settings_of(name, home, site)[0]
    config = Config.read(setting.path)
    value = nested.at(config.data, setting.place)
    return _where(config, setting.place) if value and not is_our_shell(value) else ""


def obstacles(name: str, home: Home, site: Site) -> Iterator[tuple[str, str]]:
    """What keeps a client that was wired for confinement from using it, each with its fix."""
    init = f"run `wardkeep init --client {name}`"
    wanted = settings_of(name, home, site)
    if not os.access(str(wanted[0].value), os.X_OK):
        yield f"{wanted[0].value} is missing", init
    for setting in wanted:
        if nested.at(Config.read(setting.path).data, setting.place) != setting.value:
            yield f'"{".".join(setting.place)}" is missing from {setting.path}, or was changed', init
    for path in site.all_existing(shells()[name].overridden_in):
        config = Config.read(path)
        for setting in wanted:
            value = nested.at(config.data, setting.place)
            if value not in (None, setting.value):
                yield "this project's settings override it", f"remove {_where(config, setting.place)}"
            elif value is None and config.is_env_file and setting is wanted[0]:
                yield f"{path} is loaded in place of yours", f"add this line to it: {setting.place[0]}={setting.value}"


def our_places(name: str, data: Data) -> list[tuple[str, ...]]:
    """Where a file names one of our scripts, with or without a receipt."""
    if name not in shells():
        return []
    places = map(_place_of, shells()[name].settings)
    return [place for place in places if is_our_shell(nested.at(data, place))]


def put(data: Data, setting: Placed) -> None:
    nested.made(data, setting.place[:-1])[setting.place[-1]] = setting.value


def _placed(setting: Setting, value: str | bool, site: Site) -> Placed:
    paths = [site.path(template) for template in setting.files]
    path = next(filter(os.path.isfile, paths), paths[0])
    return Placed(path, _place_of(setting), value, setting.effect)


def _place_of(setting: Setting) -> tuple[str, ...]:
    return tuple(setting.key.split("."))


def _where(config: Config, place: tuple[str, ...]) -> str:
    return f'"{".".join(place)}" at {config.path}:{config.line(place)}'
