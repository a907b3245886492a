"""The stable launcher: the one path that clients' files name, so that the package can be upgraded or moved."""

import os
import re
import shlex
import sys

from wardkeep.clients.config import read_bytes
from wardkeep.doors.booting import BOOT, CODE
from wardkeep.home import Home, write_whole

BLOCKING_STAGES = ("before", "after", "prompt")
"""Those whose answer the client acts on. The others only tell of a session's start or a turn's end."""

_WINDOWS = sys.platform == "win32"
_SETTING = re.compile(r'^(?:set ")?(python|code)=(.*?)"?\r?$', re.MULTILINE)
_PATH = re.compile(r".*[/\\]launcher[/\\]wardkeep(?:\.cmd)?")
_HOOK = re.compile(r"""[/\\]launcher[/\\]wardkeep(?:\.cmd)?['"]? hook """)
_ANY_HOOK = re.compile(
    r"""\bwardkeep(?:\.cmd|\.exe)?\\?['"]? (?:--home[ =].+? )?(?:hook\b|route\b[^;&|\n]* --hook\b)"""
)


def path_in(home: Home) -> str:
    return home.file("launcher", "wardkeep.cmd" if _WINDOWS else "wardkeep").replace(os.sep, "/")


def is_launcher(word: object) -> bool:
    return isinstance(word, str) and bool(_PATH.fullmatch(word))


def hook_command(home: Home, client: str, stage: str, deadline: int) -> str:
    """For a client's shell. Its ending turns a crash or a missing launcher into the status that blocks."""
    path = path_in(home)
    words = f"hook {client} {stage} {deadline}"
    if _WINDOWS:
        # One line for cmd, Git Bash and PowerShell. That takes a leading quote for text, and turns exit 2 into 1.
        return f'{path[:3]}"{path[3:]}" {words} ; exit $LASTEXITCODE'
    on_failure = "exit 2" if stage in BLOCKING_STAGES else "true"
    return f"{shlex.quote(path)} {words} || {on_failure}"


def is_hook_command(command: object) -> bool:
    return isinstance(command, str) and bool(_HOOK.search(command))


def runs_a_hook(text: object) -> bool:
    """One that `init` wrote, or one that the person did, such as `wardkeep route --hook`."""
    return isinstance(text, str) and bool(_ANY_HOOK.search(text))


def template(name: str, **values: str) -> str:
    with open(os.path.join(os.path.dirname(__file__), "templates", name), encoding="utf-8") as file:
        return re.sub(r"@(\w+)@", lambda found: values[found[1]], file.read())


def install(home: Home) -> None:
    """Point the launcher at this copy of Wardkeep."""
    off = home.file("launcher", "off")
    values = {
        "state": home.path,
        "python": sys.executable,
        "code": CODE,
        "hook": BOOT.format("hook"),
        "shell": BOOT.format("shell"),
        "launched": BOOT.format("launched"),
        "off": shlex.quote(off),
    }
    if _WINDOWS:
        text = template("launcher.cmd", **{name: value.replace("%", "%%") for name, value in values.items()})
    else:
        text = template("launcher.sh", **{name: shlex.quote(value) for name, value in values.items()})
    home.create()
    try:
        write_whole(path_in(home), os.fsencode(text.replace("\n", os.linesep)), 0o700)
        if os.path.exists(off):
            os.unlink(off)
    except OSError as error:
        raise home.unusable(error) from error


def problem(home: Home) -> str:
    """Why the launcher cannot run Wardkeep, if it cannot."""
    path = path_in(home)
    found = _settings_in(path)
    if len(found) < 2 or not os.access(path, os.X_OK):
        return f"the launcher {path} is missing or damaged"
    hook = os.path.join(found["code"], "wardkeep", "doors", "hook.py")
    if not (os.access(found["python"], os.X_OK) and os.path.isfile(hook)):
        return f"the launcher points to {found['code']}, where Wardkeep no longer is"
    return ""


def _settings_in(path: str) -> dict[str, str]:
    """A launcher's `python` and `code`, as far as they can be read."""
    found = dict(_SETTING.findall(os.fsdecode(read_bytes(path) or b"")))
    if _WINDOWS:
        return found
    try:
        return {name: "".join(shlex.split(quoted)) for name, quoted in found.items()}
    except ValueError:
        return {}


def repair(home: Home) -> None:
    """After a move. A launcher that works is left alone, so that trying another copy does not take the clients over."""
    if os.path.exists(path_in(home)) and problem(home):
        install(home)
