"""Sends a request to a model's API, and returns the text of its answer, whole or as it comes."""

import asyncio
import json
import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager

import httpx

from wardkeep.http_client import HTTP_ERRORS, client_for
from wardkeep.llm.endpoint import Body, Endpoint, for_reasoning_models
from wardkeep.llm.replies import ModelError, OutOfContextError, SilentError, Usage, streamed_texts, whole_text
from wardkeep.sse import EventReader

# A local model may be silent for minutes while it loads and reads the files.
PATIENCE_SECONDS = 600.0
_CONNECT_SECONDS = 10
_MAX_REPLY_BYTES = 256 * 1024
_OUT_OF_CONTEXT = re.compile(rb"context.(?:length|size|window|limit)|prompt is too long", re.IGNORECASE)
_NOT_FOR_REASONING = re.compile(rb"max_completion_tokens|unsupported.{0,40}temperature", re.IGNORECASE)


class _ReasoningModelError(ModelError):
    """A gateway passed the request on to one of OpenAI's reasoning models, which refused its form."""


async def whole_answer(endpoint: Endpoint, request: Body) -> str:
    try:
        return await _whole_answer(endpoint, request)
    except _ReasoningModelError:
        return await _whole_answer(endpoint, for_reasoning_models(request))


def streamed_answer(endpoint: Endpoint, request: Body, usage: Usage, patience: float) -> Iterator[str]:
    """`usage` is filled in as the service reports it. `patience` is the seconds for which it may be silent."""
    body = request | {"stream": True}
    if endpoint.api == "openai":
        body["stream_options"] = {"include_usage": True}
    try:
        yield from _streamed_answer(endpoint, body, usage, patience)
    except _ReasoningModelError:
        yield from _streamed_answer(endpoint, for_reasoning_models(body), usage, patience)


def installed_models(endpoint: Endpoint, patience: float) -> list[str]:
    with _explained(endpoint), _client(endpoint, patience) as client:
        response = client.get(f"{endpoint.url}/models", headers=endpoint.headers)
        if response.status_code != httpx.codes.OK:
            raise _refusal(endpoint, {}, response, response.content)
        return [str(model["id"]) for model in response.json()["data"] or []]


def relayed_models(endpoint: Endpoint, patience: float) -> set[str]:
    """The models that Ollama lists as its own, and runs on another host. Other servers have no such list."""
    with _explained(endpoint), _client(endpoint, patience) as client:
        response = client.get(f"{endpoint.url.removesuffix('/v1')}/api/tags", headers=endpoint.headers)
        if response.is_server_error:
            raise _refusal(endpoint, {}, response, response.content)
        if not (response.is_success and b"remote_host" in response.content):
            return set()
        return {str(model["name"]) for model in response.json()["models"] if model.get("remote_host")}


async def _whole_answer(endpoint: Endpoint, request: Body) -> str:
    timeout = httpx.Timeout(PATIENCE_SECONDS, connect=_CONNECT_SECONDS)
    client = await asyncio.to_thread(client_for, httpx.AsyncClient, endpoint.url, timeout=timeout)
    with _explained(endpoint):
        async with client, client.stream("POST", endpoint.chat_url, headers=endpoint.headers, json=request) as response:
            reply = b""
            async for part in response.aiter_bytes():
                reply += part
                if len(reply) > _MAX_REPLY_BYTES:
                    raise ModelError("gave an answer that is too long")
        if response.status_code != httpx.codes.OK:
            raise _refusal(endpoint, request, response, reply)
        return whole_text(json.loads(reply))


def _streamed_answer(endpoint: Endpoint, request: Body, usage: Usage, patience: float) -> Iterator[str]:
    with (
        _explained(endpoint),
        _client(endpoint, patience) as client,
        client.stream("POST", endpoint.chat_url, headers=endpoint.headers, json=request) as response,
    ):
        if response.status_code != httpx.codes.OK:
            raise _refusal(endpoint, request, response, response.read())
        reader = EventReader()
        events = (event for chunk in response.iter_bytes() for event in reader.feed(chunk))
        yield from streamed_texts(endpoint, (event.data for event in events if event.data), usage)


def _client(endpoint: Endpoint, patience: float) -> httpx.Client:
    certificates = None
    if endpoint.is_local and endpoint.url.startswith("http:"):
        certificates = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # Reading the trusted ones is slow, and none is needed.
    timeout = httpx.Timeout(patience, connect=_CONNECT_SECONDS)
    return client_for(httpx.Client, endpoint.url, certificates, timeout=timeout)


@contextmanager
def _explained(endpoint: Endpoint) -> Iterator[None]:
    try:
        yield
    except httpx.ReadTimeout as error:
        raise SilentError("has gone silent") from error
    except HTTP_ERRORS as error:
        raise ModelError(f"does not answer ({type(error).__name__})") from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ModelError(f"does not speak the {endpoint.api} API") from error


def _refusal(endpoint: Endpoint, request: Body, response: httpx.Response, reply: bytes) -> ModelError:
    message = f"answered HTTP {response.status_code}{endpoint.error_in(reply)}"
    if _OUT_OF_CONTEXT.search(reply):
        return OutOfContextError(message)
    if (
        response.status_code == httpx.codes.BAD_REQUEST
        and "temperature" in request
        and _NOT_FOR_REASONING.search(reply)
    ):
        return _ReasoningModelError(message)
    return ModelError(message)
