"""Claude Code's UserPromptSubmit hook. It applies CONFIRM and BLOCKED; any other prompt goes on in silence."""

import os
from collections.abc import Callable

import msgspec
from msgspec import Struct

from wardkeep.documents.lenient import decode_json
from wardkeep.documents.text import decode_text
from wardkeep.errors import InputError
from wardkeep.ids import new_id
from wardkeep.router.admission import Admission
from wardkeep.router.routing import Router

DEADLINE = 50
_TRANSCRIPT_BYTES = 4 * 1024 * 1024


class _Submission(Struct):
    prompt: str
    session_id: str = ""
    cwd: str = ""
    transcript_path: str | None = None


def admit(payload: bytes, router_in: Callable[[str], Router]) -> None:
    """Raises WardkeepError unless the prompt may go on."""
    try:
        given = msgspec.convert(decode_json(decode_text(payload).encode()), _Submission)
    except ValueError as error:
        raise InputError(
            f"what the client sent cannot be read ({error}); wire this to UserPromptSubmit only"
        ) from error
    if not given.prompt.strip():  # An image alone.
        return
    router = router_in(cwd := os.environ.get("CLAUDE_PROJECT_DIR") or given.cwd)
    routing = router.route(given.prompt, follow_up=_has_answered(given.transcript_path or ""))
    admission = Admission(router.home, cwd, "claude-code", given.session_id or new_id(), DEADLINE)
    with admission.task(given.prompt, routing, "Claude Code's model"):
        pass


def _has_answered(transcript: str) -> bool:
    if not os.path.isfile(transcript):
        return False
    with open(transcript, "rb") as file:
        return b'"type":"assistant"' in file.read(_TRANSCRIPT_BYTES)
