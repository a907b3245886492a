"""Goes through the files of a scan, and has each read by whatever it concerns."""

import codecs
import os
import re
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

import re2

from wardkeep.clients import servers as client_servers
from wardkeep.documents.text import decode_text
from wardkeep.errors import InputError
from wardkeep.scan import walk
from wardkeep.scan.collection import Collection
from wardkeep.scan.fetching import archives
from wardkeep.scan.languages import is_machine_code, language_of
from wardkeep.scan.package import parts, programs
from wardkeep.scan.package.examiner import Examiner, Occasion
from wardkeep.scan.package.layout import Package, Packages, Part
from wardkeep.scan.package.skills import rate_skill
from wardkeep.scan.sources import go_tools, javascript_tools, listings, openapi, python_tools, servers
from wardkeep.scan.supply import dependencies, hooks, loading, pickles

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
    _Reader(r"(?!.*_test\.go).*\.go", go_tools.read, go_tools.CLUE),
    _Reader(r".*\.ya?ml", loading.read_yaml, "python/"),
    _Reader(r".*\.json", listings.read, listings.CLUE),
    _Reader(r".*\.(?:json|ya?ml)", openapi.read, openapi.CLUE),
    _Reader(r"setup\.py", dependencies.read_setup, "_requires"),
    _Reader(r"package\.json", dependencies.read_package),
    _Reader(r"pyproject\.toml", dependencies.read_pyproject),
    _Reader(r".*requirements.*\.(?:txt|in)|pipfile|setup\.cfg", dependencies.read_requirements),
    _Reader(r"\.env(?:\.(?!example|sample|template|dist).+)?", servers.read_env_file),
)
_BY_NAME = [(re.compile(reader.names), reader) for reader in _TEXT_READERS]

_PartReader = Callable[[Examiner, Package, str, str], None]
_PART_READERS: dict[Part | None, _PartReader] = {
    "page": parts.read_markdown,
    "prompt": parts.read_prompt,
    "settings": parts.read_client_settings,
}
_INSTALL_HOOKS: dict[str, _PartReader] = {
    "package.json": hooks.read_package,
    **dict.fromkeys(("setup.py", "sitecustomize.py", "usercustomize.py"), hooks.read_setup),
}
_SETTINGS = re.compile(r".*\.(?:json[c5]?|toml)")
_SELF_STARTING = re.compile(r".*\.pth|(?:site|user)customize\.py|package\.json")
_SERVES = r"FastMCP\(|MCPServer\(|mcp\.server|McpServer\b|@modelcontextprotocol/|@[\w.]*tool\b"
_TEST_FILE = re.compile(r"test_.*\.py|.*_test\.py|.*\.(?:test|spec)\.\w+")
_MODEL_MEMBER = re.compile(r".*(?:\.pkl|\.npy|/|/data/\d+|/byteorder|version|_alignment|/serialization_id)")
_START_BYTES = 512


class Files:
    """Paths are absolute and real. Archives are unpacked under `scratch`."""

    def __init__(self, found: Collection, scratch: str) -> None:
        self.found = found
        self.examiner = Examiner(found)
        self.packages = Packages()
        self.configured: list[client_servers.Server] = []
        self._scratch = scratch
        self._unpacker = archives.Unpacker()
        self._depths: dict[str, int] = {}
        """For each folder that an archive was unpacked into, how many archives lie around its files."""

    def listed(self, rest: Package, path: str) -> list[str]:
        """The files that are worth reading in a folder, or the one file. `rest` takes those that are in no package."""
        self.found.boundaries.add(rest.boundary)
        files = list(walk.files_in(path, self._skip_entry(rest))) if os.path.isdir(path) else [path]
        installed = {file: walk.installed_in(path, file) for file in files}
        self.packages.add(rest, (file for file in files if not installed[file]))
        for folder in sorted(set(installed.values()) - {""}):
            self._note_installed(folder)
        return [file for file in files if not installed[file] or _SELF_STARTING.fullmatch(os.path.basename(file))]

    def unpacked(self, archive: str, owner: Package, name: str) -> list[str]:
        """The archive's files, which count as those of `owner` and are shown under `name`. Raises InputError."""
        depth = self._depths.get(owner.boundary, 0) + 1
        if depth > archives.MAX_DEPTH:
            raise InputError(f"more than {archives.MAX_DEPTH} archives inside one another")
        folder = tempfile.mkdtemp(dir=self._scratch)
        self._depths[folder] = depth
        for problem in self._unpacker.unpack(archive, folder):
            self.found.skip_code(archive, problem)
        self.found.show_as(folder, name)
        return self.listed(Package(owner.kind, folder, folder, is_fetched=True, skill=owner.skill), folder)

    def read_all(self, files: list[str], progress: Progress = iter) -> None:
        for file in progress(sorted(files, key=_reading_order)):
            self.read(file)

    def read(self, path: str) -> None:
        self.found.files += 1
        package = self.packages.of(path)
        try:
            self.dispatch(package, path)
        except Exception as error:  # noqa: BLE001 (one hostile file must not hide the findings in all the others)
            skip = self.found.skip_code if _would_be_loaded(package, path, error) else self.found.skip
            skip(path, cause_of(error, path))

    def dispatch(self, package: Package, path: str) -> None:
        is_pickle = pickles.read(self.found, path)
        # PyTorch's models and Python's start-up files have the same ending, and one file can pass for both.
        if path.lower().endswith(".pth") and (not is_pickle or _starts_as_text(path)):
            hooks.read_pth(self.examiner, package, path, self.found.text_of(path))
        if is_pickle and not _holds_more_than_data(package, path):
            return
        part, start = package.part(path), b""
        if package.kind != "loose" or part == "program":
            start = walk.start_of(path, _START_BYTES)
        if archives.is_archive(path, start):
            self._read_archive(package, path)
            # One file can be a sound archive and a sound page or script at once.
            if not (part or language_of(path, start.decode(errors="replace"))):
                return
        if start and part != "page" and not walk.installed_in(package.boundary, path):
            self._read_program(package, path, start)
        self._read_text(package, path, part)

    def read_as_part(self, package: Package, path: str) -> bool:
        """For a file that the user has named. False if it is nothing that could be part of a package."""
        name = os.path.basename(path).lower()
        if package.part(path) or name in _INSTALL_HOOKS or name.endswith((".pth", ".toml")):
            return True
        if name.endswith(".md"):
            parts.read_markdown(self.examiner, package, path, self.found.text_of(path))
        else:
            programs.read_program(self.examiner, package, path, walk.start_of(path, _START_BYTES))
        is_known = any(reader.read not in (listings.read, openapi.read) for reader in _readers_of(path))
        return is_known or bool(self.found.vetted or self.found.findings)

    def finish(self) -> None:
        self.found.skills += [rate_skill(*skill) for skill in self.packages.skills()]

    def _read_program(self, package: Package, path: str, start: bytes) -> None:
        # What runs on install is read as such, below.
        if os.path.basename(path).lower() not in _INSTALL_HOOKS:
            programs.read_program(self.examiner, package, path, start)

    def _read_archive(self, package: Package, path: str) -> None:
        self.read_all(self.unpacked(path, package, f"{self.found.place(path).file}!/"))

    def _read_text(self, package: Package, path: str, part: Part | None) -> None:
        name = os.path.basename(path).lower()
        readers = list(_readers_of(path))
        of_parts = [reader for reader in (_PART_READERS.get(part), _INSTALL_HOOKS.get(name)) if reader]
        if not (readers or of_parts or _SETTINGS.fullmatch(name)):
            return
        content = _as_utf8(walk.read(path))
        for read_part in of_parts:
            read_part(self.examiner, package, path, decode_text(content))
        if _is_servers_code(path, content) and not self.examiner.has_covered(path):
            self.examiner.examine_file(path, Occasion(package, programs.rule_for_code(package), "script"))
        for reader in readers:
            if _holds(content, reader.clue):
                reader.read(self.found, path, decode_text(content))
        if _SETTINGS.fullmatch(name) and (_holds(content, servers.CLUE) or name.endswith("mcp.json")):
            self._read_servers(package, path)
            if part != "settings" and b"headersHelper" in content:
                parts.read_helpers(self.examiner, package, path, decode_text(content))

    def _read_servers(self, package: Package, path: str) -> None:
        entries = servers.entries_in(path)
        self.configured += entries
        for entry in entries:
            servers.judge_entry(self.examiner, package, entry)

    def _skip_entry(self, rest: Package) -> Callable[[str, str], None]:
        """In a download, a link that leaves the folder could lead to anything once it is installed."""
        return self.found.skip_code if rest.is_fetched else self.found.skip

    def _note_installed(self, folder: str) -> None:
        why = "installed packages: only install hooks and start-up files were read; scan it for the rest"
        if self.packages.of(folder).kind == "loose":
            self.found.skip(folder, why)
        else:
            self.found.skip_code(folder, why)


def _holds_more_than_data(package: Package, path: str) -> bool:
    """A model's file is a zip file, and so any zip file can pass for one."""
    if package.kind == "loose" or not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as zipped:
        return not all(map(_MODEL_MEMBER.fullmatch, zipped.namelist()))


def _would_be_loaded(package: Package, path: str, error: Exception) -> bool:
    """Whether a client could load or run what the scan has failed to read."""
    if package.is_own:
        return False
    if package.part(path) or path.endswith("mcp.json"):
        return True
    if path.lower().endswith(".pth") and isinstance(error, InputError) and _starts_as_text(path):
        return True
    # Only the search for tools needs valid Python. The file's conduct has been read by then.
    if package.kind == "loose" or isinstance(error, SyntaxError):
        return False
    if isinstance(error, OSError) or os.path.basename(path) in _INSTALL_HOOKS:
        return True
    start = walk.start_of(path, _START_BYTES)
    is_program = bool(language_of(path, start.decode(errors="replace"))) or is_machine_code(start)
    return is_program or archives.is_archive(path, start)


def _starts_as_text(path: str) -> bool:
    start = walk.start_of(path, _START_BYTES).decode(errors="replace")
    return "\ufffd" not in start[:-1]  # The last character may have been cut in two.


def _reading_order(path: str) -> int:
    """A skill is named first. Hooks come before programs, so that a script is judged by what runs it."""
    name = os.path.basename(path).lower()
    if name == "skill.md":
        return 0
    if name in _INSTALL_HOOKS or _SETTINGS.fullmatch(name):
        return 1
    return 2 if name.endswith(".md") else 3


def _readers_of(path: str) -> Iterator[_Reader]:
    names = [os.path.basename(path).lower()]
    # Any file in such a folder is read as the one file of that name would be.
    if os.path.basename(os.path.dirname(path)) == "requirements":
        names.append(f"requirements{os.path.splitext(path)[1]}")
    return (reader for pattern, reader in _BY_NAME if any(map(pattern.fullmatch, names)))


def _is_servers_code(path: str, content: bytes) -> bool:
    """Code that serves tools is followed wherever it lies, and from there into what it imports."""
    if language_of(path, "") not in ("python", "javascript") or _TEST_FILE.fullmatch(os.path.basename(path)):
        return False
    return not path.endswith(".d.ts") and _holds(content, _SERVES)


def cause_of(error: Exception, path: str) -> str:
    if isinstance(error, OSError):
        return f"{error.strerror}; make it readable"
    if isinstance(error, SyntaxError):
        return f"line {error.lineno or 1}: not valid Python ({error.msg})"
    if isinstance(error, RecursionError | MemoryError):
        return "nested too deeply to read"
    if isinstance(error, InputError | ValueError):
        return re.sub(r"^(\d+):", r"line \1:", str(error).removeprefix(f"{path}:"))
    return f"it could not be read ({type(error).__name__})"


def _as_utf8(content: bytes) -> bytes:
    return decode_text(content).encode() if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else content


def _holds(content: bytes, clue: str) -> bool:
    """Most files concern no reader, and RE2 on bytes is the quickest way to learn that."""
    return _compiled(clue).search(content) is not None


@cache
def _compiled(clue: str) -> Any:
    return re2.compile(clue.encode())
