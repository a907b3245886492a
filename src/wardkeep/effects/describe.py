"""Says in a line what some effects would do, and what would be lost."""

from collections.abc import Sequence

from wardkeep.effects.places import Places
from wardkeep.hosts import UNRESOLVED_HOST
from wardkeep.model import Effect, Kind
from wardkeep.quantities import counted
from wardkeep.visible import shortened

_VERBS: dict[Kind, str] = {
    "file.read": "reads",
    "file.write": "writes",
    "file.delete": "deletes",
    "secret.read": "reads secrets in",
    "net.fetch": "fetches",
    "net.send": "sends to",
    "db.read": "reads",
    "db.write": "changes",
    "db.destroy": "destroys data in",
    "git.discard": "discards git work in",
    "git.rewrite": "rewrites",
    "cloud.destroy": "destroys:",
    "money.spend": "spends money:",
    "message.send": "sends a message:",
    "publish": "publishes:",
    "system.change": "changes the system:",
    "process.run": "runs",
    "unknown": "calls",
}
_VERBS_BY_TRAIT = {"overwrite": "overwrites", "moved": "moves", "http-delete": "deletes", "browser": "acts on"}
_NAMES_SHOWN = 3


def describe(effects: Sequence[Effect], places: Places) -> str:
    groups: dict[str, list[Effect]] = {}
    for effect in effects:
        groups.setdefault(_verb(effect), []).append(effect)
    line = "; ".join(f"{verb} {_objects(group, places)}" for verb, group in groups.items())
    return line[:1].upper() + line[1:]


def _verb(effect: Effect) -> str:
    for trait, verb in _VERBS_BY_TRAIT.items():
        if trait in effect.traits and effect.kind != "net.fetch":
            return verb
    return _VERBS[effect.kind]


def _objects(effects: list[Effect], places: Places) -> str:
    text = _listed([_object(effect, places) for effect in effects])
    losses = [effect.loss for effect in effects if effect.loss]
    files = sum(loss.files for loss in losses)
    only = list(dict.fromkeys(name for loss in losses for name in (*loss.only_copies, *loss.refs)))
    if doubt := next((loss.doubt for loss in losses if loss.doubt and loss.may_be_final), ""):
        return f"{text} (what would be lost is not known: {doubt})"
    if not all(loss.complete for loss in losses):
        return f"{text} (more than can be counted)"
    if only == [effects[0].path] and len(effects) == 1:
        return f"{text}, which exists nowhere else"
    if files > 1 or (files and only):
        text += f" ({counted(files, 'file')})"
    if only:
        names = _listed([places.short(name).removeprefix("refs/heads/") for name in only])
        exist = "exists" if len(only) == 1 else "exist"
        text += f"; {len(only):,} {exist} nowhere else: {names}"
    return text


def _object(effect: Effect, places: Places) -> str:
    text = shortened(places.short(effect.path) if effect.path else effect.target, 120)
    if effect.amount is not None:
        text += f", amount {effect.amount:,.15g}"
    if effect.recipients:
        text += f", to {_listed([shortened(name, 60) for name in effect.recipients])}"
    if effect.host not in text:
        text += " on an unknown host" if effect.host == UNRESOLVED_HOST else f" on {effect.host}"
    return text


def _listed(names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    rest = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {rest:,} more" if rest > 0 else "")
