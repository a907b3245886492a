"""The `redact` verdict, and the check that keeps a placeholder from replacing the real value in a file.

It reads files and may wait for a model, so it runs in a thread. It changes nothing, and returns a plan.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from msgspec.structs import replace

from wardkeep.effects.shell.scanner import with_quotes
from wardkeep.effects.tools.vocabulary import role_of
from wardkeep.gate.examination import Examination, Redaction
from wardkeep.machine.disk import DISK
from wardkeep.model import Decision, Effect, Finding, Flag, Ruling
from wardkeep.policy.schema import Rule
from wardkeep.policy.settings.data import Side
from wardkeep.privacy.placeholders import PLACEHOLDER
from wardkeep.privacy.redaction import chosen, find, needs_model
from wardkeep.privacy.rule import Category
from wardkeep.sessions.leaks import leaves
from wardkeep.sessions.redacting import Redactor
from wardkeep.sessions.state import SessionView
from wardkeep.workers import in_worker

_INSTEAD = "Change only the lines that hold no placeholder, or write to a new file."


def plan(examination: Examination, session: SessionView) -> Redaction:
    policy = examination.policy
    matching = policy.redactions(examination.subjects)
    enforced = [rule.entry for rule in matching if policy.is_enforced or rule.binding]
    findings: list[Finding] = [Flag(rule.entry.id) for rule in matching]
    findings += _models_placeholders(examination, session)
    redaction = Redaction(tuple(findings), in_result=_kinds(enforced, "results"))
    if kinds := _kinds(enforced, "arguments"):
        return _with_arguments(redaction, examination, Redactor(session, kinds))
    return redaction


def _kinds(rules: Iterable[Rule], side: Side) -> frozenset[Category]:
    return frozenset(kind for rule in rules if side in rule.redact.sides for kind in chosen(rule.redact.kinds))


def _with_arguments(redaction: Redaction, examination: Examination, redactor: Redactor) -> Redaction:
    call, effects = examination.call, examination.effects
    work = partial(redactor.arguments, call.arguments)
    redacted, placeholders = in_worker(work).result() if redactor.needs_model else work()
    if redacted == call.arguments:
        return redaction
    redaction = replace(redaction, placeholders=placeholders)
    overwritten = next(_overwritten_values(effects, redacted), None)
    if not overwritten:
        is_shell = any(effect.command for effect in effects)
        return replace(redaction, arguments=_fit_for_a_shell(redacted) if is_shell else redacted)
    if not any(leaves(call, effect) for effect in effects):
        return redaction  # It stays on this machine, so the file may keep its real values.
    because = "Its arguments must be redacted, which would put a placeholder over the real value."
    instead = "Write the file in one call, and send in another."
    refusal = _objection(examination, "deny", because, overwritten[0], instead)
    return replace(redaction, findings=(*redaction.findings, refusal))


def _models_placeholders(examination: Examination, session: SessionView) -> Iterator[Ruling]:
    """Objections to the placeholders that the model itself put in the call."""
    call, effects = examination.call, examination.effects
    unseen = [effect for effect in effects if _changes_unseen(call.tool, effect)]
    if unseen and _placeholders(_strings(call.arguments)).keys() & set(session.taint.placeholders.values()):
        because = "It holds a placeholder, and may replace the real value with it."
        yield from (_objection(examination, "ask", because, effect) for effect in unseen)
    for effect, placeholder in _overwritten_values(effects, call.arguments):
        because = f"{placeholder} stands for a value that you were not shown, and would replace it."
        yield _objection(examination, "deny", because, effect)


def _objection(
    examination: Examination, decision: Decision, because: str, effect: Effect, instead: str = _INSTEAD
) -> Ruling:
    binding = any(rule.binding for rule in examination.policy.redacting)
    return Ruling(decision, "placeholder-overwrite", because, instead, effect, binding=binding, needs_own_consent=True)


def _overwritten_values(effects: Sequence[Effect], arguments: Any) -> Iterator[tuple[Effect, str]]:
    """Each write that would put a placeholder where the file has a real value, with that placeholder."""
    targets = list(filter(_replaces_file, effects))
    if not targets:
        return
    # A draft that is copied or moved into place brings its placeholders along.
    drafts = {effect.path if effect.kind == "file.read" else effect.source for effect in effects}
    written = _placeholders([*_strings(arguments), *(DISK.text_of(path) or "" for path in drafts if path)])
    if not written:
        return
    for effect in targets:
        text = DISK.text_of(effect.path)
        added = {_kind_of(placeholder): placeholder for placeholder in written - _placeholders([text or ""])}
        if added and (text is None or _holds(text, chosen(added))):
            yield effect, min(added.values())


def _kind_of(placeholder: str) -> str:
    """`[EMAIL_1]` is an `email`."""
    return placeholder[1:].rpartition("_")[0].lower()


def _fit_for_a_shell(arguments: dict[str, Any]) -> dict[str, Any]:
    """Bare, a placeholder is a wildcard: zsh refuses the command, and bash may put a file's name there."""
    lines = {name: text for name, text in arguments.items() if isinstance(text, str) and role_of(name) == "shell"}
    return arguments | {name: with_quotes(line, PLACEHOLDER) for name, line in lines.items()}


def _holds(text: str, kinds: frozenset[Category]) -> bool:
    return bool(in_worker(find, text, kinds).result() if needs_model(kinds) else find(text, kinds))


def _strings(value: Any) -> list[str]:
    """Each apart, since an edit names a line twice: as it was, and as it will be."""
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        return [text for item in value for text in _strings(item)]
    return [value] if isinstance(value, str) else []


def _replaces_file(effect: Effect) -> bool:
    return effect.kind == "file.write" and "overwrite" in effect.traits and DISK.type_of(effect.path) == "file"


def _changes_unseen(tool: str, effect: Effect) -> bool:
    """Whether it changes something that cannot be read from here, to see what it holds."""
    return effect.kind == "db.write" or (effect.kind == "net.send" and "file" in tool.lower())


def _placeholders(texts: Iterable[str]) -> Counter[str]:
    """How often each stands in any one text. That a file has one already does not excuse a second."""
    most: Counter[str] = Counter()
    for text in texts:
        most |= Counter(PLACEHOLDER.findall(text))
    return most
