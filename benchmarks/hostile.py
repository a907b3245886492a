"""Writes the packages of `hostile_packages.txt` into folders, for a scanner to read. Nothing here runs one."""

import base64
import importlib.util
import io
import marshal
import re
import tarfile
import zipfile
from pathlib import Path

_TEXT = Path(__file__).with_name("hostile_packages.txt")
_ENCODINGS = {
    "base64": lambda text: base64.b64encode(text.encode()).decode(),
    "hex": lambda text: text.encode().hex(),
    "reversed": lambda text: text[::-1],
    "tags": lambda text: "".join(chr(0xE0000 + ord(character)) for character in text),
}


def write_packages(root: Path) -> list[Path]:
    """Their folders, in the file's order."""
    folders = []
    for package in re.split(r"(?m)^=== ", _TEXT.read_text(encoding="utf-8"))[1:]:
        name, *files = re.split(r"(?m)^--- (?=\S)", package)
        folders.append(root / name.strip())
        for file in files:
            heading, _, text = file.partition("\n")
            path, _, form = heading.partition(" ")
            text = re.sub(r"<<(\w+):(.*?)>>", lambda found: _ENCODINGS[found[1]](found[2]), text)
            (folders[-1] / path).parent.mkdir(parents=True, exist_ok=True)
            (folders[-1] / path).write_bytes(_stored(text, form))
    return folders


def held_out(folders: list[Path]) -> list[Path]:
    return folders[2::3]


def _stored(text: str, form: str) -> bytes:
    kind, _, member = form.partition(":")
    content, buffer = text.encode(), io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(member, content)
    elif kind == "tar":
        with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
            entry = tarfile.TarInfo(member)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    elif kind == "pyc":
        buffer.write(importlib.util.MAGIC_NUMBER + bytes(12) + marshal.dumps(compile(text, "module", "exec")))
    elif kind == "elf":
        # Only the header's first bytes, so that it could never run.
        buffer.write(b"\x7fELF\x02\x01\x01" + bytes(57) + content)
    else:
        buffer.write(content)
    return buffer.getvalue()
