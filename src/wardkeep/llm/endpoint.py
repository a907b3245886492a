"""How OpenAI's and Anthropic's APIs are addressed, for the judge and the router. Nothing is sent from here."""

import json
import re
from typing import Any, NamedTuple

from wardkeep.errors import InputError
from wardkeep.home import Home
from wardkeep.hosts import host_of, is_in_the_clear, reaches_this_machine
from wardkeep.machine.disk import DISK
from wardkeep.privacy.secrets import mask
from wardkeep.visible import shortened

_URLS = {"anthropic": "https://api.anthropic.com/v1", "openai": "https://api.openai.com/v1"}


class Endpoint(NamedTuple):
    api: str
    url: str
    key: str

    @classmethod
    def of(cls, home: Home, api: str, url: str | None, key_name: str | None) -> "Endpoint":
        """Raises InputError if the key cannot be read."""
        url = (url or _URLS[api]).rstrip("/")
        # Anthropic's addresses are given without their version, and OpenAI's with it, unless they have no path at all.
        versioned = url.endswith("/v1") or (api == "openai" and url.count("/") > 2)
        return cls(api, url if versioned else f"{url}/v1", _key_in(home.file("keys", key_name)) if key_name else "")

    @property
    def is_local(self) -> bool:
        return reaches_this_machine(host_of(self.url))

    @property
    def is_in_the_clear(self) -> bool:
        return is_in_the_clear(self.url)

    @property
    def lacks_key(self) -> bool:
        return not self.key and host_of(self.url) == host_of(_URLS[self.api])

    @property
    def chat_url(self) -> str:
        return f"{self.url}/messages" if self.api == "anthropic" else f"{self.url}/chat/completions"

    @property
    def headers(self) -> dict[str, str]:
        if self.api == "anthropic":
            return {"anthropic-version": "2023-06-01"} | ({"x-api-key": self.key} if self.key else {})
        return {"authorization": f"Bearer {self.key}"} if self.key else {}

    def request(self, model: str, brief: str, question: str, limit: int, schema: object = None) -> dict[str, Any]:
        """With a `schema`, the answer is JSON; from Anthropic, as the input of a tool."""
        asked = {"role": "user", "content": question}
        body: dict[str, Any]
        if self.api == "anthropic":
            body = {"model": model, "max_tokens": limit, "system": brief, "messages": [asked]}
            if schema:
                body["tools"] = [{"name": "report", "description": "Give your answer.", "input_schema": schema}]
                body["tool_choice"] = {"type": "tool", "name": "report"}
            return body
        body = {"model": model, "messages": [{"role": "system", "content": brief}, asked]}
        if schema:
            form = {"name": "report", "strict": True, "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": form}
        # OpenAI's reasoning models reject both of these, and other servers need them.
        return body if self.url == _URLS["openai"] else body | {"temperature": 0, "max_tokens": limit}

    def error_in(self, reply: str | bytes) -> str:
        """What the server says is wrong, after a comma. It may quote the key."""
        try:
            error = json.loads(reply)["error"]
            message = str(error["message"] if isinstance(error, dict) else error)
        except (ValueError, LookupError, TypeError, RecursionError):
            return ""
        return f", {shortened(mask(message.replace(self.key, '') if self.key else message), 200)}"


def _key_in(path: str) -> str:
    if not re.fullmatch(r"[!-~]+", key := (DISK.text_of(path) or "").strip()):
        raise InputError(f"{path}: no API key there; the file must hold the key and nothing else")
    return key
