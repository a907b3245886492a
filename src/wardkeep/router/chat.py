"""The router's local and cloud models, with what to tell the person when one fails."""

from collections.abc import Iterator
from typing import NamedTuple

from wardkeep.errors import InputError, UnavailableError
from wardkeep.home import Home
from wardkeep.llm.client import CutShortError, ModelError, installed_models, streamed_answer
from wardkeep.llm.endpoint import Endpoint
from wardkeep.policy.settings.router import CloudModel, LocalModel

_MAX_ANSWER_TOKENS = 8192
_START_ONE = (
    "start one with `ollama serve` and `ollama pull qwen2.5-coder`, or with `llama-server -m MODEL.gguf --port 11434`, "
    "or set router.local.url in the policy"
)


def answer_tokens(context: int) -> int:
    return min(context // 4, _MAX_ANSWER_TOKENS)


class Chat(NamedTuple):
    endpoint: Endpoint
    model: str
    context: int
    remedy: str

    @classmethod
    def local(cls, home: Home, model: LocalModel) -> "Chat":
        if not (endpoint := Endpoint.of(home, "openai", model.url, model.key)).is_local:
            raise InputError(
                f"router.local.url: {model.url} is not on this machine, and private tasks go there; "
                "use a loopback address, through a tunnel if need be"
            )
        return cls(endpoint, model.model, model.context, _START_ONE)

    @classmethod
    def cloud(cls, home: Home, model: CloudModel) -> "Chat":
        endpoint = Endpoint.of(home, model.api, model.url, model.key)
        if endpoint.lacks_key:
            raise InputError(f"router.cloud needs a key; save it as {home.file('keys', 'cloud')} and set `key: cloud`")
        if endpoint.is_in_the_clear:
            raise InputError(f"router.cloud.url: your files would go to {endpoint.url} in the clear; use https")
        remedy = "check router.cloud in the policy, or run the task here with --local"
        return cls(endpoint, model.model, model.context, remedy)

    def stream(self, brief: str, question: str, schema: object = None) -> Iterator[str]:
        try:
            model = self.model or self._first_model()
            request = self.endpoint.request(model, brief, question, answer_tokens(self.context), schema)
            yield from streamed_answer(self.endpoint, request)
        except CutShortError as error:
            remedy = "ask for less, or raise the model's `context` in the policy"
            raise UnavailableError(f"the answer was cut short; {remedy}") from error
        except ModelError as error:
            raise UnavailableError(f"the model at {self.endpoint.url} {error}; {self.remedy}") from error

    def _first_model(self) -> str:
        for name in installed_models(self.endpoint):
            if "embed" not in name:
                return name
        raise ModelError("is not installed: the server lists none")
