"""Puts a call to the policy's reviewers, and turns what they say into findings."""

import asyncio
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import replace

from wardkeep.errors import InputError, UnavailableError, WardkeepError
from wardkeep.gate.examination import Examination
from wardkeep.gate.masking import masked_arguments
from wardkeep.home import Home
from wardkeep.machine.disk import file_version
from wardkeep.model import Decision, Effect, Finding, Flag, Ruling
from wardkeep.policy.evaluate import Policy
from wardkeep.policy.settings.reviewers import Judge, Module
from wardkeep.policy_files.loading import module_files
from wardkeep.privacy.fields import rewrite
from wardkeep.privacy.placeholders import Placeholders
from wardkeep.privacy.redaction import find
from wardkeep.privacy.rule import Category
from wardkeep.privacy.secrets import mask
from wardkeep.quantities import seconds
from wardkeep.reviewers.wasm import ABI_VERSION, WasmRules
from wardkeep.sessions.chains import NO_OTHER_WAY
from wardkeep.sessions.fragments import hide
from wardkeep.sessions.state import SessionView
from wardkeep.visible import shortened, visible
from wardkeep.workers import in_worker

if TYPE_CHECKING:
    from wardkeep.reviewers.judge import ModelJudge

_MAX_JUDGED_EFFECTS = 20
_MAX_JUDGED_CHARACTERS = 12_000


class Reviewers:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._modules: dict[tuple[str, Module], tuple[object, WasmRules]] = {}
        self._judge: tuple[Judge, ModelJudge] | None = None
        self._finds_names = False

    def load(self, policy: Policy) -> list[tuple[Module, WasmRules]]:
        """Start all that the policy counts on, and return its modules. It blocks. Raises InputError if one fails."""
        self._start_judge(policy)
        if policy.redacts_names:
            self._start_name_model()
        return [(entry, self._module(path, entry)) for path, entry in module_files(policy)]

    def ask_modules(self, examination: Examination, session: SessionView) -> tuple[Finding, ...]:
        """It blocks."""
        call, policy = examination.call, examination.policy
        request = {
            "version": ABI_VERSION,
            "server": call.server,
            "tool": call.tool,
            "client": call.origin.client,
            "cwd": call.origin.cwd,
            "effects": examination.effects,
            "session": {"id": session.id, "read": sorted(session.taint.labels)},
            "arguments": call.arguments,
        }
        findings: list[Finding] = []
        for entry, module in self.load(policy):
            binding = any(entry in team.wasm for team in policy.teams)
            findings += _ask_module(module, msgspec.json.encode(request), examination.effects, binding)
        return tuple(findings)

    async def ask_judge(self, examination: Examination, session: SessionView, time_left: float) -> tuple[Finding, ...]:
        settings = examination.policy.settings.judge
        effects = examination.policy.for_judge(examination.subjects)
        if not (settings and effects and self._judge):
            return ()
        shown = await asyncio.to_thread(_for_judge, examination, session)
        decision: Decision = "ask"
        try:
            opinion = await self._judge[1].review(shown, min(seconds(settings.timeout), time_left))
        except WardkeepError as error:
            rule, because = "judge-unavailable", f"The judge gave no opinion: {error}."
        else:
            if opinion.concern == "none":
                return ()
            rule = f"judge-{opinion.concern.replace('_', '-')}"
            # The model has read the agent's text, so its words are marked as its own.
            because = f'The judge says: "{shortened(visible(opinion.reason), 300)}"'
            if settings.action == "deny":
                decision = "deny"
        if settings.action == "flag":
            return (Flag(rule, because),)
        return tuple(
            Ruling(decision, rule, because, NO_OTHER_WAY, effect, needs_own_consent=True) for effect in effects
        )

    def _start_judge(self, policy: Policy) -> None:
        settings = policy.settings.judge
        if not settings or (self._judge and self._judge[0] == settings):
            return
        from wardkeep.reviewers.judge import ModelJudge  # It imports httpx, which is slow.

        try:
            self._judge = settings, ModelJudge(self._home, settings)
        except InputError as error:
            raise policy.setters["judge"].document.error(("judge",), str(error)) from error

    def _start_name_model(self) -> None:
        if self._finds_names:
            return
        try:
            in_worker(find, "A", frozenset[Category]({"name"})).result()
        except UnavailableError as error:
            raise InputError(f"a rule redacts names or places: {error}") from error
        self._finds_names = True

    def _module(self, path: str, entry: Module) -> WasmRules:
        version = file_version(path)
        loaded = self._modules.get((path, entry))
        if not loaded or loaded[0] != version:
            loaded = self._modules[path, entry] = version, WasmRules(path, entry)
        return loaded[1]


def _ask_module(module: WasmRules, request: bytes, effects: tuple[Effect, ...], binding: bool) -> Iterator[Finding]:
    answer = module.review(request)
    because = shortened(visible(answer.reason), 500)
    if answer.decision == "flag":
        yield Flag(module.rule, because)
    elif answer.decision != "allow":
        decision: Decision = "ask" if answer.decision == "ask" else "deny"
        ruling = Ruling(decision, module.rule, because, NO_OTHER_WAY, binding=binding)
        yield from (replace(ruling, effect=effect, ends_session=answer.decision == "end") for effect in effects)


def _for_judge(examination: Examination, session: SessionView) -> dict[str, Any]:
    """The call with its secrets and personal data hidden, and cut to a length."""
    facts = {
        "tool": examination.call.tool,
        "server": examination.call.server,
        "effects": [_in_words(effect, examination) for effect in examination.effects[:_MAX_JUDGED_EFFECTS]],
        "session_has_read": sorted(session.taint.labels),
        "arguments": masked_arguments(examination.arguments, examination.flow.fragments),
    }
    placeholders = Placeholders()
    shown: dict[str, Any] = rewrite(facts, lambda text, label: placeholders.replace(text, find(text, label=label)))
    text = msgspec.json.encode(shown["arguments"]).decode()
    if len(text) > _MAX_JUDGED_CHARACTERS:
        half = _MAX_JUDGED_CHARACTERS // 2
        shown["arguments"] = f"{text[:half]} [{len(text) - 2 * half:,} characters left out] {text[-half:]}"
    return shown


def _in_words(effect: Effect, examination: Examination) -> str:
    if effect.path:
        return f"{effect.kind} {examination.context.places.short(effect.path)}"
    return f"{effect.kind} {shortened(mask(hide(effect.target, examination.flow.fragments)), 200)}"
