"""Properties of the readers of loose text: wildcards, quantities, redaction, keys, tasks and a model's edits."""

import contextlib
import fnmatch
import math
import re
from itertools import pairwise

from wardkeep import globs, quantities
from wardkeep.cli.timespec import moment
from wardkeep.errors import InputError
from wardkeep.ledger.keys import LedgerKey, ProofError
from wardkeep.model import Verdict
from wardkeep.privacy.redaction import redact
from wardkeep.privacy.secrets import mask
from wardkeep.record.verify import Anchor
from wardkeep.router import patch, reading, rules
from wardkeep.sessions import instructions, secret_hashes
from wardkeep.sessions.reading import read_result
from wardkeep.visible import visible

_TOKEN = "ghp_" + "aB3dE5gH7jK9mN1pQ3sT5vX7zA9cD1fG3hJ5"


def glob(text):
    """The first line is a wildcard and the rest a name. Shortcuts must never rule out a name that matches."""
    wildcard, _, name = text.partition("\n")
    for path in (True, False):
        try:
            matches = globs.Pattern(globs.translate(wildcard, path=path)).matches(name)
        except ValueError:
            assert "[" in wildcard  # A range that runs backwards.
            return
        if matches:
            assert all(text in name for text in globs.literals(wildcard))
            assert f"{name}/".startswith(globs.literal_start(wildcard))
    if not re.search(r"[\[{]", wildcard):
        assert matches == fnmatch.fnmatchcase(name, wildcard)


def quantity(text):
    for read, spell in (
        (quantities.seconds, quantities.spell_duration),
        (quantities.byte_count, quantities.spell_size),
    ):
        try:
            value = read(text)
        except InputError:
            continue
        assert 0 <= value < math.inf
        assert math.isclose(read(spell(value)), value, rel_tol=0.26, abs_tol=0.5)
    with contextlib.suppress(InputError):
        assert re.fullmatch(r"(\d{4}-\d\d-\d\dT[\d:.]{12}Z)?", moment(text, end_of_day=True))


def redaction(text):
    """Spans are in order and in the text, all else is kept, and nothing around a token keeps it from being found."""
    redacted, spans = redact(text)
    edges = [0, *(edge for span in spans for edge in (span.start, span.end)), len(text)]
    assert all(span.start < span.end for span in spans)
    assert all(left <= right for left, right in pairwise(edges))
    kept = (re.escape(text[start:end]) for start, end in zip(edges[::2], edges[1::2], strict=True))
    assert re.fullmatch(r"\[[A-Z_]+_\d+\]".join(kept), redacted)
    planted = f"{text[: len(text) // 2]} {_TOKEN} {text[len(text) // 2 :]}"
    assert _TOKEN[8:] not in redact(planted).text + mask(planted)


def result(text):
    """What a session looks for in a tool's result or description."""
    read_result({"content": [{"type": "text", "text": text}]}, is_secret_file=len(text) % 2 == 0)
    list(instructions.instructions_in(text))
    assert all(isinstance(one, bytes) for one in secret_hashes.readings(text))
    assert not re.search("[\0-\x08\n-\x1f\x7f-\x9f\u202a-\u202e]", visible(text))


def keys(text):
    """Anchors, ledgers' keys and checkpoints are read only in the form in which they are written."""
    with contextlib.suppress(InputError):
        assert all(str(anchor) in text for anchor in Anchor.all_in(text))
    line, _, note = text.partition("\n")
    with contextlib.suppress(InputError, ProofError):
        assert str(key := LedgerKey.parse(line)) == line
        assert note.startswith(f"{key.name}\n{key.open(note).size}\n")


def task(text):
    read = reading.read(text)
    assert all(0 <= finding.score <= 10 for finding in rules.findings(text, read, _no_objection))


def _no_objection(_command):
    return Verdict(decision="allow", rule="default", reason="")


def edits(text):
    """A model's edits stay in the repository, and their hunks turn the old text into the new."""
    files = {"a.py": "one\ntwo\ntwo\nthree", "b.txt": "\ufeffone\r\ntwo\r\n", "empty": ""}
    try:
        changes = patch.changes_in(text, files.get)
    except patch.PatchError:
        return
    for change in changes:
        assert not re.search(r"^[/~]|(^|/)(\.\.|\.git)(/|$)|\n", change.path)
        assert _applied(patch.diff([change]), change.before or "") == (change.after or "")


def _applied(diff, text):
    old, new, at = re.findall(r"[^\n]*\n|[^\n]+", text), [], 0
    for hunk in re.split(r"(?m)^@@ -", diff)[1:]:
        start = max(0, int(re.match(r"\d+", hunk)[0]) - 1)
        new, at = new + old[at:start], start
        for sign, line, last in re.findall(r"(?m)^([-+ ])(.*\n)(\\ No newline)?", hunk):
            new += [line[:-1] if last else line] * (sign != "-")
            at += sign != "+"
    return "".join(new + old[at:])
