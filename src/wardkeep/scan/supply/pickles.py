"""Reads a pickle's opcodes to see what loading it would import. Nothing is ever loaded."""

import os
import pickletools
import re
import zipfile
from collections.abc import Iterator
from io import BytesIO
from typing import IO

from wardkeep.errors import InputError
from wardkeep.scan.collection import Collection
from wardkeep.scan.model import finding

MAX_BYTES = 64 * 2**20
_MAX_OPCODES = 1_000_000
_ALWAYS = (".pkl", ".pickle", ".dill", ".joblib")
_PERHAPS = (".pt", ".pth", ".ckpt", ".bin", ".model", ".sav", ".p", ".dat", ".npy", ".npz")
_UNREADABLE = "<a name that is worked out while loading>"
_DANGEROUS = re.compile(
    r"(?:os|posix|nt|subprocess|sys|socket|shutil|runpy|pty|ctypes|importlib|pkgutil|pydoc|webbrowser|marshal|types|code"
    r"|_?pickle|dill|[pb]db|timeit|c?[pP]rofile|pip|asyncio|multiprocessing|requests|httpx|urllib|http|commands)\..*"
    r"|(?:builtins|__builtin__)\.(?:eval|exec|execfile|compile|open|getattr|apply|__import__|breakpoint)\b.*"
    r"|_?operator\.(?:attrgetter|methodcaller)|torch\.(?:hub\..*|load)|.*\.(?:system|popen|runstring|__globals__)|<.*"
)
_PLAIN_DATA = re.compile(
    r"(?:builtins|__builtin__)\.(?:set|frozenset|list|dict|tuple|int|long|float|complex|bytes|bytearray|str|slice|range"
    r"|object|bool)|collections\.(?:OrderedDict|defaultdict|Counter|deque)|datetime\.\w+|decimal\.Decimal|uuid\.UUID"
    r"|_codecs\.encode|copy_?reg\._reconstructor|numpy\.(?:dtype|ndarray|_?core\.\w+\.(?:_reconstruct|scalar|_frombuffer))"
    r"|torch\.(?:\w+Storage|Size|device|_utils\._rebuild_\w+)"
)


def read(found: Collection, path: str) -> bool:
    """Whether the file is a pickle or an archive of them."""
    extension = os.path.splitext(path)[1].lower()
    if extension not in (*_ALWAYS, *_PERHAPS):
        return False
    with open(path, "rb") as file:
        start = file.read(100)
        file.seek(0)
        if start.startswith(b"PK"):
            streams = _members(file)
        elif extension in _ALWAYS or start[:1] in (b"\x80", b"\x93") or _opens_with_harm(start):
            streams = iter([file.read(MAX_BYTES)])
        else:
            return False
        names: dict[str, None] = {}
        try:
            for content in streams:
                for name in _imports(content):
                    names[name] = None
        except Exception as error:  # noqa: BLE001 (each kind of compression has errors of its own)
            # What comes before the break runs all the same, so it is still judged.
            found.skip(path, f"not readable to its end as a pickle ({str(error)[:80]})")
    if dangerous := [name for name in names if _DANGEROUS.fullmatch(name)]:
        found.findings.append(finding("malicious-pickle", found.place(path), f"It calls {', '.join(dangerous)}"))
    elif others := [name for name in names if not _PLAIN_DATA.fullmatch(name)]:
        found.findings.append(finding("unsafe-deserialisation", found.place(path), f"It imports {', '.join(others)}"))
    return True


def _opens_with_harm(start: bytes) -> bool:
    """The oldest protocols have no header, so only a dangerous import tells one from a list of words."""
    opening = re.match(r"\(*c([\w.]+)\n([\w.]+)\n", start.decode("latin-1"))
    return bool(opening and _DANGEROUS.fullmatch(f"{opening[1]}.{opening[2]}"))


def _members(file: IO[bytes]) -> Iterator[bytes]:
    with zipfile.ZipFile(file) as archive:
        left = MAX_BYTES
        for name in archive.namelist():
            if name.endswith((*_ALWAYS, ".npy")):
                with archive.open(name) as member:
                    content = member.read(left)
                yield content
                left -= len(content)
                if left <= 0:
                    raise InputError("too large")


def _imports(content: bytes) -> Iterator[str]:
    stream = BytesIO(content)
    if content.startswith(b"\x93NUMPY") and b"|O" not in stream.readline():
        return  # An array of numbers; only one of objects is pickled.
    # A file may hold several pickles in a row, with raw data after them.
    while True:
        yield from _imports_of_one(stream)
        if content[stream.tell() : stream.tell() + 2] not in (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"):
            return


def _imports_of_one(stream: IO[bytes]) -> Iterator[str]:
    """STACK_GLOBAL imports what the two values on top of the stack name, so those are kept while they are text."""
    top: list[object] = [None, None]
    memo: dict[object, object] = {}
    for count, (opcode, argument, _) in enumerate(pickletools.genops(stream)):
        if count > _MAX_OPCODES:
            raise InputError("too long")
        if opcode.name in ("GLOBAL", "INST"):
            yield str(argument).replace(" ", ".")
        elif opcode.name == "STACK_GLOBAL" or opcode.name.startswith("EXT"):
            is_plain = opcode.name == "STACK_GLOBAL" and all(isinstance(part, str) for part in top)
            yield ".".join(map(str, top)) if is_plain else _UNREADABLE
        if opcode.name == "MEMOIZE" or opcode.name.endswith("PUT"):
            memo[len(memo) if argument is None else argument] = top[1]
        elif opcode.name.endswith("GET"):
            top = [top[1], memo.get(argument)]
        elif "UNICODE" in opcode.name or "STRING" in opcode.name:
            top = [top[1], argument]
        elif opcode.name != "FRAME":
            top = [None, None]
