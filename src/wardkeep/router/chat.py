"""The router's local and cloud models, with what to tell the person when one fails. Neither stands in for the other."""

import contextlib
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from wardkeep.errors import InputError, UnavailableError
from wardkeep.home import Home
from wardkeep.llm.client import installed_models, relayed_models, streamed_answer
from wardkeep.llm.endpoint import Endpoint
from wardkeep.llm.replies import CutShortError, ModelError, OutOfContextError, SilentError, Usage
from wardkeep.policy.settings.router import CloudModel, LocalModel
from wardkeep.quantities import seconds

Side = Literal["local", "cloud"]

_MAX_ANSWER_TOKENS = 8192
_RUNS_IN_OLLAMAS_CLOUD = re.compile(r"[-:]cloud(?::latest)?$", re.IGNORECASE)
_REMEDIES: dict[Side, str] = {
    "local": "start one with `ollama serve` and `ollama pull qwen2.5-coder`, or with "
    "`llama-server -m MODEL.gguf --port 11434`, or set router.local.url in the policy",
    "cloud": "check router.cloud in the policy, or run the task here with --local",
}


def answer_tokens(context: int) -> int:
    return min(context // 4, _MAX_ANSWER_TOKENS)


class Chat(NamedTuple):
    side: Side
    endpoint: Endpoint
    settings: LocalModel | CloudModel

    @classmethod
    def local(cls, home: Home, model: LocalModel) -> "Chat":
        endpoint = Endpoint.of(home, "openai", model.url, model.key)
        if not endpoint.is_local:
            raise InputError(
                f"router.local.url: {model.url} is not on this machine, and private tasks go there; "
                "use a loopback address, through a tunnel if need be"
            )
        return cls("local", endpoint, model)

    @classmethod
    def cloud(cls, home: Home, model: CloudModel) -> "Chat":
        endpoint = Endpoint.of(home, model.api, model.url, model.key)
        if endpoint.lacks_key:
            raise InputError(f"router.cloud needs a key; save it as {home.file('keys', 'cloud')} and set `key: cloud`")
        if endpoint.is_in_the_clear:
            raise InputError(f"router.cloud.url: your files would go to {endpoint.url} in the clear; use https")
        return cls("cloud", endpoint, model)

    @property
    def name(self) -> str:
        return "the local model" if self.side == "local" else self.endpoint.host

    def stream(self, brief: str, question: str, usage: Usage, schema: object = None) -> Iterator[str]:
        with self._explained():
            model = self._model_on_this_machine() if self.side == "local" else self.settings.model
            request = self.endpoint.request(model, brief, question, answer_tokens(self.settings.context), schema)
            yield from streamed_answer(self.endpoint, request, usage, self._patience)

    @property
    def _patience(self) -> float:
        return seconds(self.settings.timeout)

    def _model_on_this_machine(self) -> str:
        """Ollama offers its cloud's models on loopback too, and passes on all that they are sent."""
        relayed = {name.removesuffix(":latest").lower() for name in relayed_models(self.endpoint, self._patience)}

        def is_elsewhere(name: str) -> bool:
            return bool(_RUNS_IN_OLLAMAS_CLOUD.search(name)) or name.removesuffix(":latest").lower() in relayed

        if chosen := self.settings.model:
            if is_elsewhere(chosen):
                raise InputError(
                    f"router.local.model: {chosen} runs on another host, and private tasks go there; "
                    "name a model that runs on this machine"
                )
            return chosen
        for name in installed_models(self.endpoint, self._patience):
            if "embed" not in name and not is_elsewhere(name):
                return name
        raise ModelError("is not installed: the server lists none that runs on this machine")

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        the_model, section = f"the model at {self.endpoint.url}", f"router.{self.side}"
        try:
            yield
        except CutShortError as error:
            raise UnavailableError(f"the answer was cut short; ask for less, or raise {section}.context") from error
        except OutOfContextError as error:
            raise UnavailableError(
                f"{the_model} has less context than the {self.settings.context} tokens in {section}.context "
                f"(it {error}); lower that setting, or start the server with more"
            ) from error
        except SilentError as error:
            raise UnavailableError(
                f"{the_model} said nothing for {self.settings.timeout}; use a smaller model, or raise {section}.timeout"
            ) from error
        except ModelError as error:
            raise UnavailableError(f"{the_model} {error}; {_REMEDIES[self.side]}") from error
