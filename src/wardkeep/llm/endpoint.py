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
_OPENAI_HOST = re.compile(r"(?:.+\.)?api\.openai\.com")
_AZURE_HOST = re.compile(r".+\.(?:openai\.azure|cognitiveservices\.azure|services\.ai\.azure)\.(?:com|us|cn)")

Body = dict[str, Any]


class Endpoint(NamedTuple):
    api: str
    url: str
    key: str
    query: str = ""
    """What follows the `?` in the address, such as Azure's `api-version`."""

    @classmethod
    def of(cls, home: Home, api: str, url: str | None, key_name: str | None) -> "Endpoint":
        """Raises InputError if the key cannot be read."""
        address, _, query = (url or _URLS[api]).partition("?")
        key = _key_in(home.file("keys", key_name)) if key_name else ""
        return cls(api, _with_version(api, address.rstrip("/")), key, query)

    @property
    def host(self) -> str:
        return host_of(self.url)

    @property
    def is_local(self) -> bool:
        return reaches_this_machine(self.host)

    @property
    def is_in_the_clear(self) -> bool:
        return is_in_the_clear(self.url)

    @property
    def lacks_key(self) -> bool:
        is_vendors = self._is_openai_or_azure or self.host == host_of(_URLS[self.api])
        return is_vendors and not self.key

    @property
    def chat_url(self) -> str:
        path = "messages" if self.api == "anthropic" else "chat/completions"
        return f"{self.url}/{path}?{self.query}".removesuffix("?")

    @property
    def headers(self) -> dict[str, str]:
        version = {"anthropic-version": "2023-06-01"} if self.api == "anthropic" else {}
        if not self.key:
            return version
        if self.api == "anthropic":
            return version | {"x-api-key": self.key}
        if _AZURE_HOST.fullmatch(self.host):
            return {"api-key": self.key}
        return {"authorization": f"Bearer {self.key}"}

    def request(self, model: str, brief: str, question: str, limit: int, schema: object = None) -> Body:
        """With a `schema`, the answer is JSON of that shape."""
        asked = {"role": "user", "content": question}
        body: Body
        if self.api == "anthropic":
            body = {"model": model, "max_tokens": limit, "system": brief, "messages": [asked]}
            if schema:
                body["output_config"] = {"format": {"type": "json_schema", "schema": schema}}
            return body
        messages = [{"role": "system", "content": brief}, asked]
        body = {"model": model, "messages": messages, "temperature": 0, "max_tokens": limit}
        if schema:
            form = {"name": "report", "strict": True, "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": form}
        return for_reasoning_models(body) if self._is_openai_or_azure else body

    @property
    def _is_openai_or_azure(self) -> bool:
        return bool(_OPENAI_HOST.fullmatch(self.host) or _AZURE_HOST.fullmatch(self.host))

    def error_in(self, reply: str | bytes) -> str:
        """What the server says is wrong, after a comma. The key is taken out, since servers quote it."""
        try:
            error = json.loads(reply)["error"]
            message = str(error["message"] if isinstance(error, dict) else error)
        except (ValueError, LookupError, TypeError, RecursionError):
            return ""
        without_key = message.replace(self.key, "")
        return f", {shortened(mask(without_key), 200)}"


def for_reasoning_models(body: Body) -> Body:
    """OpenAI's refuse `temperature` and `max_tokens`. Ollama heeds no other limit, so other servers get both."""
    rest = {name: value for name, value in body.items() if name not in ("temperature", "max_tokens")}
    return rest | {"max_completion_tokens": body["max_tokens"]}


def _with_version(api: str, url: str) -> str:
    """Anthropic's addresses are given without their version, and OpenAI's with it, unless they have no path at all."""
    has_path = url.count("/") > 2
    if url.endswith("/v1") or (api == "openai" and has_path):
        return url
    if api == "openai" and _AZURE_HOST.fullmatch(host_of(url)):
        return f"{url}/openai/v1"
    return f"{url}/v1"


def _key_in(path: str) -> str:
    key = (DISK.text_of(path) or "").strip()
    if not re.fullmatch(r"[!-~]+", key):
        raise InputError(f"{path}: no API key there; the file must hold the key and nothing else")
    return key
