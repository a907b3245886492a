"""`wardkeep.guard_tools` and `wardkeep.questions_in`, for whichever framework the app uses."""

import difflib
import importlib
import logging
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, cast

from wardkeep.doors.functions import guarding_of
from wardkeep.doors.questions import OnAsk, Question
from wardkeep.errors import RefusedError
from wardkeep.frameworks.adapter import Adapter, Described, Options

Framework = Literal["langgraph", "openai-agents", "pydantic-ai"]

_MODULES = {"langgraph": "langgraph", "openai-agents": "openai_agents", "pydantic-ai": "pydantic_ai"}
# By the package that a tool's class, or a result's, comes from.
_FRAMEWORKS = {
    "langchain_core": "langgraph",
    "langgraph": "langgraph",
    "agents": "openai-agents",
    "pydantic_ai": "pydantic-ai",
}
_KEYS = ("effect", "target", "amount", "recipients", "ignore")

log = logging.getLogger("wardkeep")


class GuardedTools(list[Any]):
    """The guarded tools, in the order given."""

    def __init__(self) -> None:
        super().__init__()
        self.guessed: dict[str, str] = {}
        """For each tool with no declared effect, what Wardkeep takes it to do."""


def guard_tools(
    tools: Iterable[Any],
    /,
    effects: Mapping[str, str | Mapping[str, Any]] | None = None,
    *,
    pause: Framework | None = None,
    on_ask: OnAsk | None = None,
    on_refusal: Callable[[RefusedError], Any] | None = str,
    server: str = "",
) -> GuardedTools:
    """Guarded copies of plain functions, or of the tools of LangChain, the OpenAI Agents SDK or Pydantic AI.

    `effects` gives, by a tool's name, its effect or a dictionary of `guard`'s options `effect`, `target`, `amount`,
    `recipients` and `ignore`. The rest are guessed, which is logged and listed in the result's `guessed`. With `pause`,
    a question pauses the run in that framework's own way. By default the model is given the text of a refusal.
    """
    if pause is not None and pause not in _MODULES:
        raise ValueError(f"guard_tools: pause names the framework, which is one of {', '.join(_MODULES)}")
    if pause and on_ask:
        raise TypeError("guard_tools: give pause or on_ask, not both")
    effects = effects or {}
    guarded, names = GuardedTools(), []
    for given in tools:
        adapter = _adapter(pause or _framework_of(given))
        tool = adapter.as_tool(given)
        described = adapter.described(tool)
        own = _options_for(described, effects.get(described.name, {}))
        if not own.get("effect"):
            guarded.guessed[described.name] = _guess(described, server)
        options = {"name": described.name, "server": server, "on_ask": on_ask, "on_refusal": on_refusal}
        guarded.append(adapter.guarded(tool, options | own, pauses=bool(pause)))
        names.append(described.name)
    _check_names(effects, names)
    if guarded.guessed:
        guesses = "; ".join(f"{name}: {kinds}" for name, kinds in guarded.guessed.items())
        log.warning("wardkeep: these effects are guessed from names, so declare them in `effects`. %s", guesses)
    return guarded


def questions_in(result: Any, /) -> list[Question]:
    """Wardkeep's questions for which a framework's run has paused. Empty if it ran to its end."""
    # A graph returns its state as a plain dictionary.
    return _adapter("langgraph" if isinstance(result, dict) else _framework_of(result)).questions_in(result)


def _framework_of(value: object) -> str:
    packages = (kind.__module__.partition(".")[0] for kind in type(value).__mro__)
    return next((_FRAMEWORKS[package] for package in packages if package in _FRAMEWORKS), "")


def _adapter(framework: str) -> Adapter:
    return cast("Adapter", importlib.import_module(f"wardkeep.frameworks.{_MODULES.get(framework, 'functions')}"))


def _options_for(tool: Described, said: object) -> Options:
    if guarding_of(tool.function):
        raise TypeError(f"guard_tools: {tool.name} is guarded already; take its guard off, or leave it out of the list")
    if not isinstance(said, str | Mapping):
        raise TypeError(f'guard_tools: the effect of {tool.name} must be a string such as "nothing", or a dictionary')
    options: Options = {"effect": said} if isinstance(said, str) else dict(said)
    if unknown := [key for key in options if key not in _KEYS]:
        raise TypeError(f"guard_tools: {tool.name} has the option {unknown[0]!r}; the options are {', '.join(_KEYS)}")
    if isinstance(options.get("ignore"), str):
        options["ignore"] = [options["ignore"]]
    return options


def _guess(tool: Described, server: str) -> str:
    from wardkeep.frameworks.guessing import guessed_effects  # Slow to import, and not needed once all are declared.

    return guessed_effects(tool, server)


def _check_names(effects: Iterable[str], names: list[str]) -> None:
    for name in effects:
        if name not in names:
            close = difflib.get_close_matches(str(name), names, 1)
            remedy = f'did you mean "{close[0]}"?' if close else "take it out"
            raise ValueError(f"guard_tools: effects names {name!r}, which is not among the tools; {remedy}")
