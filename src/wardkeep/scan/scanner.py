"""The two kinds of scan: of a path, and of all that this user's clients are set up with."""

import codecs
import glob
import os
import re
import site
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, NamedTuple

import re2

from wardkeep.client_table import clients
from wardkeep.clients import servers as client_servers
from wardkeep.clients.site import Site
from wardkeep.documents.text import decode_text
from wardkeep.errors import InputError
from wardkeep.home import Home
from wardkeep.model import ToolDefinition
from wardkeep.policy_files.tables import OwnTables
from wardkeep.scan import walk
from wardkeep.scan.collection import Collection
from wardkeep.scan.model import Gap, Report
from wardkeep.scan.sources import javascript_tools, listings, python_tools, servers, skills
from wardkeep.scan.supply import dependencies, hooks, loading, pickles
from wardkeep.store import Store

Progress = Callable[[list[str]], Iterable[str]]
"""Hands the files back one by one, and shows how far it is."""


class _Reader(NamedTuple):
    names: str
    """A pattern for the file's name."""
    read: Callable[[Collection, str, str], None]
    clue: str = ""
    """A pattern that the text must hold for it to be worth parsing."""


_TEXT_READERS = (
    _Reader(r".*\.py", python_tools.read, python_tools.CLUE),
    _Reader(r".*\.py", loading.read_python, loading.CLUE),
    _Reader(javascript_tools.NAMES, javascript_tools.read, javascript_tools.CLUE),
    _Reader(r".*\.ya?ml", loading.read_yaml, "python/"),
    _Reader(r".*\.json", listings.read, listings.CLUE),
    _Reader(r"skill\.md", skills.read),
    _Reader(r"setup\.py|(?:site|user)customize\.py", hooks.read_setup),
    _Reader(r"setup\.py", dependencies.read_setup, "_requires"),
    _Reader(r"(?:settings(?:\.local)?|hooks)\.json", hooks.read_agent_hooks, hooks.AGENT_CLUE),
    _Reader(r"package\.json", hooks.read_package),
    _Reader(r"package\.json", dependencies.read_package),
    _Reader(r"pyproject\.toml", dependencies.read_pyproject),
    _Reader(r".*requirements.*\.(?:txt|in)|pipfile|setup\.cfg", dependencies.read_requirements),
    _Reader(r"\.env(?:\.(?!example|sample|template|dist).+)?", servers.read_env_file),
)
_BY_NAME = [(re.compile(reader.names), reader) for reader in _TEXT_READERS]
_SETTINGS = re.compile(r".*\.(?:json[c5]?|toml)")
_SELF_STARTING = re.compile(r".*\.pth|(?:site|user)customize\.py|package\.json")
_FOLDERS_OF = ("requirements.txt", "requirements.in", "hooks.json")
_ARCHIVES = (".whl", ".egg", ".zip", ".tar", ".tgz", ".tar.gz", ".mcpb", ".dxt", ".skill")


def scan_path(path: str, home: Home, *, connect: bool = False, progress: Progress = iter) -> Report:
    if not (os.path.isdir(path) or os.path.isfile(path)):
        raise InputError(f"{path}: no such file or folder; check the path")
    found = Collection(os.getcwd())
    configured: list[client_servers.Server] = []
    files = _worth_reading(found, path) if os.path.isdir(path) else [path]
    for file in progress(files):
        configured += _read(found, file, named=file == path)
    if (manifest := os.path.join(path, "package.json")) in files:
        javascript_tools.note_unseen(found, manifest)
    # The name of a server in someone else's folder says nothing about the one that this user runs.
    servers.inspect(found, configured, {}, connect=connect)
    if files == [path] and found.gaps and not (configured or found.declared or found.skills or found.findings):
        raise InputError(f"{path}: {found.gaps[0].why}")
    return found.report(OwnTables(home).current().tools)


def scan_machine(where: Site, home: Home, *, connect: bool = False, progress: Progress = iter) -> Report:
    found = Collection(where.project or os.getcwd())
    configured, problems = client_servers.configured(where.user_home, where.project)
    found.gaps += [Gap(*problem.split(": ", 1)) for problem in problems]
    found.files += len({server.file for server in configured})
    seen = Store(home.state, write=False).mapping("tools", dict[str, ToolDefinition])
    servers.inspect(found, configured, seen, connect=connect)
    servers.add_unconfigured(found, seen, home.state)
    for file in progress(list({os.path.realpath(path): path for path in _installed(where)}.values())):
        _read(found, file)
    return found.report(OwnTables(home).current().tools)


def _installed(where: Site) -> Iterable[str]:
    """Clients' hooks, skills, and the files that Python runs as it starts."""
    for client in clients().values():
        for template in (*client.switches, client.hooks.path) if client.hooks else ():
            yield from (path for path in where.existing(template) if path.endswith(".json"))
    skills = (template for client in clients().values() for template in client.skills)
    for folder in filter(None, map(where.path, skills)):
        # Skills are often links into a checkout, so links are followed, to a fixed depth.
        for depth in range(1, 7):
            yield from sorted(glob.glob(f"{glob.escape(folder)}{'/*' * depth}/SKILL.md"))
    patterns = [glob.escape(folder) for folder in site.getsitepackages()]
    for folder in filter(None, map(where.path, ("~/.local", "./.venv", "./venv"))):
        patterns += [f"{glob.escape(folder)}/{tail}/site-packages" for tail in ("lib/python*", "Lib")]
    yield from (path for pattern in patterns for path in sorted(glob.glob(f"{pattern}/*.pth")))


def _worth_reading(found: Collection, root: str) -> list[str]:
    """Of packages that are already installed, only what runs without being asked for."""
    files, installed = [], set()
    for path in walk.files_in(root, found.skip):
        if packages := walk.installed_in(root, path):
            installed.add(packages)
        if not packages or _SELF_STARTING.fullmatch(os.path.basename(path)):
            files.append(path)
    for folder in sorted(installed):
        found.skip(folder, "installed packages: only install hooks and start-up files were read; scan it for the rest")
    return files


def _read(found: Collection, path: str, *, named: bool = False) -> list[client_servers.Server]:
    """Has each reader that the file concerns look at it, and returns the servers that it configures."""
    found.files += 1
    try:
        return _dispatch(found, path, named)
    except OSError as error:
        found.skip(path, f"{error.strerror}; make it readable")
    except SyntaxError as error:
        found.skip(path, f"line {error.lineno or 1}: not valid Python ({error.msg})")
    except (RecursionError, MemoryError):
        found.skip(path, "nested too deeply to read")
    except (InputError, ValueError) as error:
        found.skip(path, re.sub(r"^(\d+):", r"line \1:", str(error).removeprefix(f"{path}:")))
    except Exception as error:  # noqa: BLE001 (one hostile file must not hide the findings in all the others)
        found.skip(path, f"it could not be read ({type(error).__name__})")
    return []


def _dispatch(found: Collection, path: str, named: bool) -> list[client_servers.Server]:
    name = os.path.basename(path).lower()
    if name.endswith(_ARCHIVES):
        raise InputError("an archive; unpack it and scan the folder")
    # Any file in such a folder is read as the one file of that name would be.
    alias = os.path.basename(os.path.dirname(path)) + os.path.splitext(name)[1]
    alias = alias if alias in _FOLDERS_OF else name
    readers = [reader for names, reader in _BY_NAME if names.fullmatch(name) or names.fullmatch(alias)]
    if pickles.read(found, path) or not (readers or named or _SETTINGS.fullmatch(name) or name.endswith(".pth")):
        return []
    content = _as_utf8(walk.read(path))
    if name.endswith(".pth"):
        hooks.read_pth(found, path, decode_text(content))
    for reader in readers:
        if _holds(content, reader.clue):
            reader.read(found, path, decode_text(content))
    if _SETTINGS.fullmatch(name) and _holds(content, servers.CLUE) and (configured := client_servers.in_file(path)):
        return configured
    if named and not (found.declared or found.findings or name.endswith(".pth")):
        _read_as_listing(found, path, decode_text(content), readers)
    return []


def _as_utf8(content: bytes) -> bytes:
    return decode_text(content).encode() if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else content


def _holds(content: bytes, clue: str) -> bool:
    """Most files concern no reader, and RE2 on bytes is the quickest way to learn that."""
    return _compiled(clue).search(content) is not None


@cache
def _compiled(clue: str) -> Any:
    return re2.compile(clue.encode())


def _read_as_listing(found: Collection, path: str, text: str, readers: list[_Reader]) -> None:
    """A file that was named by itself, and that nothing else explains, is taken for a saved list of tools."""
    if all(reader.read is listings.read for reader in readers) and not path.endswith(".toml"):
        if not (_SETTINGS.fullmatch(path.lower()) or text.lstrip().startswith(("{", "["))):
            raise InputError("not a kind of file that a scan reads; give its folder, or a saved tools/list result")
        listings.read(found, path, text, required=True)
