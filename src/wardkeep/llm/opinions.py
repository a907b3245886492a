"""What both judges share, the gate's and the scanner's: how a stranger's text is put to a model, and how it answers."""

import json
from typing import Any, TypeVar

import msgspec

from wardkeep.errors import UnavailableError

Opinion = TypeVar("Opinion")


def tagged(tag: str, data: object) -> str:
    """With no angle brackets left in it, the data cannot close its own tag."""
    text = json.dumps(data, ensure_ascii=False).replace("<", "\\u003c")
    return f"<{tag}>{text}</{tag}>"


def opinion_schema(concerns: tuple[str, ...]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": {"concern": {"type": "string", "enum": list(concerns)}, "reason": {"type": "string"}},
        "required": ["concern", "reason"],
        "additionalProperties": False,
    }


def opinion_in(answer: str, shape: type[Opinion]) -> Opinion:
    """Raises UnavailableError."""
    # Local models think aloud and fence their JSON. Anything else around it could be a quotation of the data.
    bare = answer.rpartition("</think>")[2].strip().removeprefix("```json").strip("`")
    try:
        return msgspec.json.decode(bare, type=shape)
    except (ValueError, RecursionError):
        raise UnavailableError("its answer is not in the form that was asked for") from None
