"""Reads what a model's API sends back: the text, how it ended, and the tokens that the service counted."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Struct

from wardkeep.errors import UnavailableError
from wardkeep.llm.endpoint import Endpoint
from wardkeep.visible import shortened, visible


class ModelError(UnavailableError):
    """The message completes a sentence that starts "The model…"."""


class CutShortError(ModelError):
    """The answer reached the limit on its length."""


class OutOfContextError(ModelError):
    """The request, with its answer, is more than the model can hold."""


class SilentError(ModelError):
    """The server took the request, and then said nothing for too long."""


class Usage(Struct):
    """Tokens, as the service reported them. None where it did not."""

    input: int | None = None
    output: int | None = None


_GOOD_ENDINGS = ("stop", "end_turn", "stop_sequence", "eos", "eos_token")
_BAD_ENDINGS: dict[str, tuple[type[ModelError], str]] = {
    "length": (CutShortError, "was cut short"),
    "max_tokens": (CutShortError, "was cut short"),
    "model_context_window_exceeded": (OutOfContextError, "ran out of context"),
    "refusal": (ModelError, "refused to answer"),
    "content_filter": (ModelError, "was stopped by the service's content filter"),
}
_INPUT_COUNTS = ("prompt_tokens", "input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_OUTPUT_COUNTS = ("completion_tokens", "output_tokens")


def whole_text(reply: dict[str, Any]) -> str:
    if "choices" in reply:
        choice = reply["choices"][0]
        _check_ending(_ending_of(choice, choice["message"]))
        return str(choice["message"]["content"])
    _check_ending(reply.get("stop_reason"))
    return "".join(block["text"] for block in reply["content"] if block["type"] == "text")


def streamed_texts(endpoint: Endpoint, events: Iterable[bytes], usage: Usage) -> Iterator[str]:
    """Fills in `usage` on the way. OpenAI sends it after the ending, so the stream is read to its last event."""
    ending = None
    for data in events:
        if data.strip() == b"[DONE]":
            ending = ending or "stop"
            break
        event = json.loads(data.decode(errors="replace"))
        if event.get("error"):
            raise ModelError(f"failed{endpoint.error_in(data)}")
        _count(event.get("usage") or event.get("message", {}).get("usage") or {}, usage)
        # OpenAI wraps each piece in `choices`, and Anthropic does not.
        choice = (event.get("choices") or [event])[0]
        delta = choice.get("delta") or {}
        if text := delta.get("content") or delta.get("text"):
            yield text.encode(errors="replace").decode()
        ending = ending or _ending_of(choice, delta)
        if event.get("type") == "message_stop":
            break
    if not ending:
        raise ModelError("stopped before its answer was complete")
    _check_ending(ending)


def _ending_of(choice: dict[str, Any], said: dict[str, Any]) -> str | None:
    if said.get("refusal"):  # OpenAI ends a refusal with a plain "stop".
        return "refusal"
    return choice.get("finish_reason") or said.get("stop_reason")


def _check_ending(ending: str | None) -> None:
    """Services add endings, so only those that are known to be good make an answer whole."""
    if not ending or ending in _GOOD_ENDINGS:
        return
    unknown = ModelError, f'ended with "{shortened(visible(ending), 40)}", and not with a whole answer'
    error, message = _BAD_ENDINGS.get(ending, unknown)
    raise error(message)


def _count(reported: dict[str, Any], usage: Usage) -> None:
    """A later figure replaces an earlier one, since Anthropic's are running totals."""
    if inputs := _figures(reported, _INPUT_COUNTS):
        usage.input = sum(inputs)
    if outputs := _figures(reported, _OUTPUT_COUNTS):
        usage.output = sum(outputs)


def _figures(reported: dict[str, Any], names: tuple[str, ...]) -> list[int]:
    return [reported[name] for name in names if type(reported.get(name)) is int and 0 <= reported[name] < 2**31]
