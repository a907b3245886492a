"""Properties of the readers that confinement, the scanner and `task` rest on."""

import contextlib
import os
import shlex
import tempfile

from wardkeep.confine.lines import commands_in, may_hold
from wardkeep.confine.plan import Plan
from wardkeep.confine.refusals import note_for_agent, refusals_in
from wardkeep.confine.table import Locator
from wardkeep.errors import InputError
from wardkeep.router.fragments import fragments_of
from wardkeep.scan.fetching.archives import Unpacker

CLAUDE_LINE = "source /s.sh 2>/dev/null || true && eval {} < /dev/null && pwd -P >| /tmp/cwd"


def wrapped_command(text):
    """Any line can be read, and a command is found again in Claude Code's wrapping of it."""
    for client in ("claude-code", "codex", "gemini", "opencode"):
        assert text.strip() in list(commands_in(text, client))
    line = CLAUDE_LINE.format(shlex.quote(text))
    assert may_hold(line, text)
    if text.strip() and "eval" not in text:
        assert text.strip() in commands_in(line, "claude-code")


def unpacked(content):
    """Only plain files come out, and only inside the folder."""
    with tempfile.TemporaryDirectory() as scratch:
        archive, inside = os.path.join(scratch, "archive"), os.path.join(scratch, "inside")
        with open(archive, "wb") as file:
            file.write(content)
        os.mkdir(inside)
        with contextlib.suppress(InputError):
            Unpacker().unpack(archive, inside)
        assert sorted(os.listdir(scratch)) == ["archive", "inside"]
        for folder, folders, files in os.walk(inside):
            assert not any(os.path.islink(os.path.join(folder, name)) for name in (*folders, *files))


def source_file(text):
    """The first line is the file's name. Its fragments hold all of it, once and in order."""
    name, _, source = text.partition("\n")
    assert "".join(fragment.text for fragment in fragments_of(name, source)) == source


def complaint(output):
    """Whatever a confined program prints, only a path that the plan withholds is named."""
    plan = Plan("/home/dev", {"/home/dev/app": "write", "/home/dev/.ssh": "hidden"})
    for has_mounts in (True, False):
        refusals = refusals_in(output, plan, Locator(plan.home, {}), "/home/dev/app", has_mounts=has_mounts)
        assert all(plan.access(refusal.path) != "write" for refusal in refusals if refusal.path)
        if refusals:
            assert "\x1b" not in note_for_agent(refusals, plan, "")
