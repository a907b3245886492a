"""Follows the tutorial from top to bottom in one scratch home."""

import doctest
import re

from tests.docs.reader import Reader
from tests.docs.scenes import a_client
from tests.support.pages import blocks


def comparable(lines):
    """Without what the tutorial says will differ: ids, times, and the wording of the weaker tier's refusal."""
    text = "\n".join(line.rstrip() for line in lines)
    text = re.sub(r"\b[0-9a-f]{8}\b", "ID", text)
    text = re.sub(r"[\d-]{10} [\d:]{8}", "TIME", text)
    return text.replace("Permission denied", "Read-only file system")


def follow_tutorial(world):
    a_client(world)
    reader = Reader(world, sees_stderr=True)
    for block in blocks(pages=["docs/tutorial.md"]):
        for line, shown in block.steps():
            printed = reader.type(line)
            assert shown or reader.status == 0, f"{line}\n{printed}"
            if block.language == "console":
                # A last line of dots may also stand for nothing.
                wanted = comparable(shown).replace("\n...", "...")
                found = comparable(printed.splitlines())
                assert doctest.OutputChecker().check_output(wanted, found, doctest.ELLIPSIS), f"{line}\n{printed}"

    assert not world.path("~/wardkeep-tour").exists()
    assert "launcher/wardkeep hook" in world.path("~/.claude/settings.json").read_text()
