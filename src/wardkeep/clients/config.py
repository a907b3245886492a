"""Reads one of a client's files (JSON, TOML or `.env`), and changes its data while keeping its layout and comments."""

import contextlib
import os
import re
import tomllib
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any

from wardkeep.documents import jsonedit, jsontext
from wardkeep.documents.syntax import Place
from wardkeep.documents.text import read_text
from wardkeep.effects.env import variables_in
from wardkeep.errors import InputError

_ONLY_COMMENTS = re.compile(r"(?:\s|//[^\n]*|/\*.*?\*/)*+", re.DOTALL)
_note_read = ContextVar[Callable[[str], object] | None]("note_read", default=None)


@contextlib.contextmanager
def noting_reads(note: Callable[[str], object]) -> Iterator[None]:
    """Call `note` with each client's file that this thread is about to read, such as one that another includes."""
    token = _note_read.set(note)
    try:
        yield
    finally:
        _note_read.reset(token)


def read_bytes(path: str) -> bytes | None:
    if note := _note_read.get():
        note(path)
    try:
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; make it a readable file") from error


class Config:
    """Raises InputError, with the line, if the content does not parse. None stands for a file that is absent."""

    def __init__(self, path: str, content: bytes | None) -> None:
        self.path = path
        self.content = content
        self._file = read_text(content or b"")
        text = self._file.text
        endings = set(re.findall(r"\r\n?|\n", text))
        self._ending = endings.pop() if len(endings) == 1 else "\n"
        self.text = text.replace(self._ending, "\n")
        self.is_env_file = os.path.basename(path) == ".env"
        self._root: jsontext.Node | None = None
        """Only JSON has one."""
        self.data = self._parse()

    def _parse(self) -> dict[str, Any]:
        if self.is_env_file:
            return dict(variables_in(self.text))
        if self.path.endswith(".toml"):
            return _toml(self.text, self.path)
        if _ONLY_COMMENTS.fullmatch(self.text):
            self.text = f"{self.text.rstrip()}\n{{}}\n".lstrip()
        self._root = jsontext.parse(self.text, self.path)
        if not isinstance(self._root.value, dict):
            raise InputError(f"{self.path}:{self.line(())}: expected settings between {{ and }}; correct the file")
        return self._root.value

    @classmethod
    def read(cls, path: str) -> "Config":
        return cls(path, read_bytes(path))

    def line(self, place: Place) -> int:
        """Where a setting stands. Outside JSON it is the first line that sets that name, or else 1."""
        if self._root:
            return self.text.count("\n", 0, self._root.at(place).lead) + 1
        name = rf"""["']?{re.escape(str(place[-1]))}["']?[ \t]*"""
        found = re.search(rf"^[ \t]*(?:\[[^\n]*\.[ \t]*{name}[].]|(?:\w+\.)?{name}[=.])", self.text, re.MULTILINE)
        return self.text.count("\n", 0, found.start()) + 1 if found else 1

    def holding(self, data: dict[str, Any]) -> bytes | None:
        """The file's bytes with this data in place of its own."""
        if data == self.data:
            return self.content
        if self._root:
            text = jsonedit.rewritten(self.text, data)
        elif self.is_env_file:
            text = _env_rewritten(self.text, self.data, data)
        else:
            text = _toml_rewritten(self.text, self.data, data)
        content = self._file.encode(text.replace("\n", self._ending))
        if Config(self.path, content).data != data:
            raise InputError(f"{self.path}: it cannot be edited safely as it is laid out; tidy it and try again")
        return content


def _env_rewritten(text: str, old: dict[str, Any], new: dict[str, Any]) -> str:
    changed = [name for name in old | new if old.get(name) != new.get(name)]
    kept = "".join(line for line in text.splitlines(keepends=True) if variables_in(line).keys().isdisjoint(changed))
    added = "".join(f'{name}="{new[name]}"\n' for name in changed if name in new)
    if added and kept and not kept.endswith("\n"):
        kept += "\n"
    return kept + added


def _toml(text: str, path: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        problem, _, place = str(error).partition(" (at ")
        found = re.match(r"line (\d+)", place)
        line = found[1] if found else text.rstrip().count("\n") + 1
        raise InputError(f"{path}:{line}: {problem[:1].lower()}{problem[1:]}; correct that line") from error


def _toml_rewritten(text: str, old: dict[str, Any], new: dict[str, Any]) -> str:
    import tomlkit

    document = tomlkit.parse(text)
    _update(document, old, new)
    # tomlkit leaves behind the blank line that set off a last table.
    last_newlines = text.removeprefix(text.rstrip("\n")) if text else "\n"
    return tomlkit.dumps(document).rstrip("\n") + last_newlines


def _update(table: Any, old: dict[str, Any], new: dict[str, Any]) -> None:
    """Changes only what differs, so that tomlkit keeps the layout of the rest."""
    for key, value in new.items():
        before: Any = old.get(key)
        if before == value:
            continue
        if isinstance(before, dict) and isinstance(value, dict):
            _update(table[key], before, value)
        elif _ends_with(value, before):  # Wrapping puts words in front of a server's arguments.
            for item in reversed(value[: len(value) - len(before)]):
                table[key].insert(0, item)
        elif _ends_with(before, value):
            del table[key][: len(before) - len(value)]
        else:
            table[key] = value
    for key in old.keys() - new.keys():
        del table[key]


def _ends_with(whole: object, end: object) -> bool:
    return isinstance(whole, list) and isinstance(end, list) and whole[len(whole) - len(end) :] == end
