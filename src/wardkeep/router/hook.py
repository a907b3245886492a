"""`wardkeep route --hook`: Claude Code's prompt hook, scored in its own process, for those who wire it by hand.

The hook that `init` wires is served by `daemon/prompts.py`, and is much quicker.
"""

import os
from collections.abc import Callable

from wardkeep.clients.dialects.base import Payload, text_in
from wardkeep.clients.dialects.prompts import prompt_in
from wardkeep.clients.guarding import guards_calls
from wardkeep.clients.site import Site
from wardkeep.documents.lenient import decode_json
from wardkeep.documents.text import decode_text
from wardkeep.errors import InputError
from wardkeep.ids import new_id
from wardkeep.router.admission import Admission, NotAdmittedError
from wardkeep.router.prompts import held_back, seconds_to_wait
from wardkeep.router.routing import Router
from wardkeep.router.task_calls import task_call

_CLIENT = "claude-code"
_DEADLINE = 50


def objection_to(raw: bytes, router_in: Callable[[str], Router], *, guarded: bool = False) -> str:
    """What to tell the person; empty if the prompt may go on. Raises WardkeepError if it cannot be judged."""
    payload = _decoded(raw)
    if not (prompt := prompt_in(payload)):
        raise InputError("what the client sent cannot be read (it holds no prompt); wire this to UserPromptSubmit only")
    if not prompt.text.strip():  # An image alone.
        return ""
    cwd = os.environ.get("CLAUDE_PROJECT_DIR") or text_in(payload, "cwd")
    router = router_in(cwd)
    site = Site(router.origin.home, router.origin.cwd, router.home.path)
    guarded = guarded or guards_calls(router.home, site, _CLIENT)
    routing = router.route(prompt.text, guarded=guarded, follow_up=prompt.follows_an_answer())
    conversation = text_in(payload, "session_id") or new_id()
    admission = Admission(router.home, cwd, _CLIENT, conversation, seconds_to_wait(routing, _DEADLINE))
    try:
        with admission.task(task_call(prompt.text, routing, "Claude Code's model", guarded=guarded)):
            return ""
    except NotAdmittedError as error:
        return held_back(router.home, prompt.text, routing, str(error))


def _decoded(raw: bytes) -> Payload:
    try:
        payload = decode_json(decode_text(raw).encode())
    except ValueError as error:
        raise InputError(
            f"what the client sent cannot be read ({error}); wire this to UserPromptSubmit only"
        ) from error
    return payload if isinstance(payload, dict) else {}
