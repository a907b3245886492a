"""Sends a request to a model's API, and returns the text of its answer, whole or as it comes."""

import asyncio
import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx

from wardkeep.errors import UnavailableError
from wardkeep.http_client import HTTP_ERRORS, client_for
from wardkeep.llm.endpoint import Endpoint
from wardkeep.sse import EventReader

# A local model may be silent for minutes while it loads and reads the files.
_TIMEOUT = httpx.Timeout(600, connect=10)
_MAX_REPLY_BYTES = 256 * 1024


class ModelError(UnavailableError):
    """The message completes a sentence that starts "The model…"."""


class CutShortError(ModelError):
    """The answer reached the limit on its length."""


async def whole_answer(endpoint: Endpoint, request: dict[str, Any]) -> str:
    """Of an answer that is a call to a tool, the text is the tool's input as JSON."""
    client = await asyncio.to_thread(client_for, httpx.AsyncClient, endpoint.url, timeout=_TIMEOUT)
    with _explained(endpoint):
        async with client, client.stream("POST", endpoint.chat_url, headers=endpoint.headers, json=request) as response:
            reply = b""
            async for part in response.aiter_bytes():
                reply += part
                if len(reply) > _MAX_REPLY_BYTES:
                    raise ModelError("gave an answer that is too long")
        if response.status_code != httpx.codes.OK:
            raise _refusal(endpoint, response, reply)
        return _text_of(json.loads(reply))


def streamed_answer(endpoint: Endpoint, request: dict[str, Any]) -> Iterator[str]:
    body = request | {"stream": True}
    with (
        _explained(endpoint),
        client_for(httpx.Client, endpoint.url, timeout=_TIMEOUT) as client,
        client.stream("POST", endpoint.chat_url, headers=endpoint.headers, json=body) as response,
    ):
        if response.status_code != httpx.codes.OK:
            raise _refusal(endpoint, response, response.read())
        reader = EventReader()
        events = (event for chunk in response.iter_bytes() for event in reader.feed(chunk))
        yield from _texts_of(endpoint, (event.data for event in events if event.data))


def installed_models(endpoint: Endpoint) -> list[str]:
    with _explained(endpoint), client_for(httpx.Client, endpoint.url, timeout=_TIMEOUT) as client:
        response = client.get(f"{endpoint.url}/models", headers=endpoint.headers)
        if response.status_code != httpx.codes.OK:
            raise _refusal(endpoint, response, response.content)
        return [str(model["id"]) for model in response.json()["data"] or []]


@contextmanager
def _explained(endpoint: Endpoint) -> Iterator[None]:
    try:
        yield
    except HTTP_ERRORS as error:
        raise ModelError(f"does not answer ({type(error).__name__})") from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ModelError(f"does not speak the {endpoint.api} API") from error


def _refusal(endpoint: Endpoint, response: httpx.Response, reply: bytes) -> ModelError:
    return ModelError(f"answered HTTP {response.status_code}{endpoint.error_in(reply)}")


def _text_of(reply: dict[str, Any]) -> str:
    if "choices" in reply:
        return str(reply["choices"][0]["message"]["content"])
    for block in reply["content"]:
        if block["type"] == "tool_use":
            return json.dumps(block["input"])
    return str(reply["content"][-1]["text"])


def _texts_of(endpoint: Endpoint, events: Iterator[bytes]) -> Iterator[str]:
    """OpenAI wraps each piece in `choices`, and Anthropic does not."""
    for data in events:
        if data.strip() == b"[DONE]":
            return
        event = json.loads(data.decode(errors="replace"))
        if event.get("error"):
            raise ModelError(f"failed{endpoint.error_in(data)}")
        choice = (event.get("choices") or [event])[0]
        delta = choice.get("delta") or {}
        if text := delta.get("content") or delta.get("text"):
            yield text.encode(errors="replace").decode()
        ending = choice.get("finish_reason") or delta.get("stop_reason")
        if ending in ("length", "max_tokens"):
            raise CutShortError("was cut short")
        if ending:
            return
    raise ModelError("stopped before its answer was complete")
