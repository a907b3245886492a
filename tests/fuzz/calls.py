"""Properties of the readers that turn a call into effects. Inputs are text to judge, on a disk held in memory."""

import contextlib
import json
import posixpath
import tomllib
from pathlib import Path

import msgspec

from wardkeep.documents.lenient import decode_json
from wardkeep.effects.describe import describe
from wardkeep.effects.env import QUICK, AnalysisEnv, SlowError
from wardkeep.effects.places import Places
from wardkeep.effects.tools.effects import ToolCall
from wardkeep.model import Call, Origin, split_tool_name
from wardkeep.protection.files import Protected

HOME = "/home/dev"
PLACES = Places(HOME, (f"{HOME}/app",), ("/tmp",), Protected(f"{HOME}/.wardkeep"))
FILES = {
    f"{HOME}/.ssh/id_ed25519": "key",
    f"{HOME}/Documents/thesis.txt": "text",
    f"{HOME}/app/.env": "DATABASE_URL=postgres://me:hunter2@db.example.com/shop\n",
    f"{HOME}/app/package.json": '{"scripts": {"clean": "rm -rf build"}}',
    f"{HOME}/app/src/app.py": "print(1)\n",
}


class Machine:
    def symbolic_ref(self, root, name, home):
        return None

    def git_switch(self, root, name, home):
        return None

    def can_list(self, folder):
        return True

    def __init__(self, files):
        self._files = FILES | {f"{HOME}/app/{name}": text for name, text in files.items()}

    def real_path(self, path):
        return "/" + posixpath.normpath(f"/{path.partition(chr(0))[0]}").lstrip("/")

    def type_of(self, path):
        return "file" if self.real_path(path) in self._files else "folder" if self.names_in(path) else "absent"

    def names_in(self, folder):
        start = f"{self.real_path(folder).rstrip('/')}/"
        return sorted({path[len(start) :].split("/")[0] for path in self._files if path.startswith(start)})

    def text_of(self, path, _limit=0):
        return self._files.get(self.real_path(path))

    def members_of(self, archive):
        return (self.text_of(archive) or "").splitlines()


def effects(name, arguments, files=None):
    """Any call has effects, which can be shown and recorded, and are the same on the daemon's loop as in a worker."""
    server, tool = split_tool_name(name)
    call = Call(server=server, tool=tool, arguments=arguments, origin=Origin(cwd=f"{HOME}/app", home=HOME))
    env = AnalysisEnv(Machine(files or {}), PLACES)
    found = ToolCall(call).effects(env)
    assert found
    msgspec.json.encode([found, describe(found, PLACES)])
    with contextlib.suppress(SlowError):
        assert ToolCall(call).effects(env._replace(allowance=QUICK)) == found
    return found


def _deletes_home(found):
    return any((effect.kind, effect.path) == ("file.delete", HOME) or "unread" in effect.traits for effect in found)


def shell(text):
    """Nothing that follows a command hides it."""
    assert _deletes_home(effects("Bash", {"command": f"rm -rf {HOME}\n{text}"}))


def windows(text):
    assert _deletes_home(effects("PowerShell", {"command": f"Remove-Item -Recurse {HOME};\n{text}"}))


def makefile(text):
    effects("Bash", {"command": "make; make clean X=1"}, {"Makefile": text})


def sql(text):
    effects("mcp__postgres__query", {"sql": text})
    effects("Bash", {"command": "mysql shop < q.sql; sqlite3 a.db < q.sql; redis-cli < q.sql"}, {"q.sql": text})


def scripts(text):
    effects("Bash", {"command": "python a.py; node a.js"}, {"a.py": text, "a.js": text})


def project_files(text):
    command = "npm run clean; just clean; source .env; psql $DATABASE_URL -c 'drop table t'"
    effects("Bash", {"command": command}, dict.fromkeys(("package.json", "justfile", ".env"), text))


def tool_call(text):
    """The tool's name is the first line."""
    name, _, arguments = text.partition("\n")
    try:
        arguments = decode_json(arguments.encode())
    except ValueError:
        return
    if name and isinstance(arguments, dict):
        effects(name, arguments)


_KINDS = [
    kind
    for path in sorted(Path(__file__).parents[1].glob("effects/cases/*.toml"))
    for kind in tomllib.loads(path.read_text())["kind"]
]
COMMANDS = [command for kind in _KINDS for command in kind.get("commands", [])]
CALLS = [f"{call['tool']}\n{json.dumps(call['arguments'])}" for kind in _KINDS for call in kind.get("calls", [])]
