"""Which way one value of a policy has moved: a setting, or a constraint on an argument."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal, NamedTuple

import msgspec

from wardkeep.quantities import byte_count, seconds

Direction = Literal["looser", "tighter", "changed"]

OPPOSITE: dict[Direction, Direction] = {"looser": "tighter", "tighter": "looser", "changed": "changed"}
VERBS = {"allow": "allows", "flag": "flags", "redact": "redacts", "ask": "asks about", "deny": "denies"}
strictness = list(VERBS).index

# For each setting, a measure that grows as it gets tighter.
_TIGHTNESS: dict[str, Callable[[Any], float]] = {
    "profile": ["observe", "balanced", "strict"].index,
    "approval.unanswered": ["allow-if-saved", "deny"].index,
    "confine.tier": ["landlock", "best", "full"].index,
    "evidence.require_lease": bool,
    "evidence.keep": lambda keep: seconds(keep) if keep else float("inf"),
    "confine.required": bool,
    "evasion.sensitivity": ["off", "low", "normal", "high"].index,
    "evasion.action": strictness,
    "evasion.window": int,
    "judge": bool,
    "judge.action": strictness,
    "undo.max_age": seconds,
    "undo.max_size": byte_count,
}
# For each list, what one more item makes the policy.
_ONE_MORE: dict[str, Direction] = {
    **dict.fromkeys(("workspace.also", "data.credentials", "judge.unless"), "looser"),
    **dict.fromkeys(("confine.writable", "confine.readable"), "looser"),
    **dict.fromkeys(("confine.hidden", "confine.servers"), "tighter"),
    **dict.fromkeys(("data.sources", "data.boundaries", "data.chains", "wasm", "evidence.anchors"), "tighter"),
}
# For each bound in a constraint, what raising it makes the policy.
_RAISED: dict[str, Direction] = {"max": "looser", "max_length": "looser", "min": "tighter", "min_length": "tighter"}


class Change(NamedTuple):
    direction: Direction
    words: str


def plain(value: Any) -> Any:
    """With its defaults spelled out."""
    if isinstance(value, msgspec.Struct):
        return {name: plain(item) for name, item in msgspec.structs.asdict(value).items()}
    return msgspec.to_builtins(value)


def setting_changes(prefix: str, old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[Change]:
    for key, after in new.items():
        name, before = prefix + key, old[key]
        if isinstance(before, dict) and isinstance(after, dict) and before.keys() == after.keys():
            yield from setting_changes(f"{name}.", before, after)
        elif isinstance(before, list | tuple) and name in _ONE_MORE:
            more = _ONE_MORE[name]
            yield from (Change(more, f"{name} gains {in_words(item)}.") for item in after if item not in before)
            yield from (
                Change(OPPOSITE[more], f"{name} loses {in_words(item)}.") for item in before if item not in after
            )
        elif before != after:
            measure = _TIGHTNESS.get(name)
            direction = direction_by(measure(before), measure(after)) if measure else "changed"
            yield Change(direction, f"{name} goes from {in_words(before)} to {in_words(after)}.")


def direction_by(before: float, after: float) -> Direction:
    if after == before:
        return "changed"
    return "tighter" if after > before else "looser"


def constraint_changes(
    name: str, argument: str, old: Mapping[str, Any] | None, new: Mapping[str, Any] | None
) -> Iterator[Change]:
    if new is None:
        yield Change("looser", f"{name} no longer requires {in_words({argument: old})}.")
        return
    if old is None:
        yield Change("tighter", f"{name} now requires {in_words({argument: new})}.")
        return
    for key in sorted(old.keys() | new.keys()):
        before, after = old.get(key), new.get(key)
        if before != after and (direction := _direction_of_key(key, before, after)):
            yield Change(direction, f"{name}: {key} of {argument} goes from {in_words(before)} to {in_words(after)}.")


def _direction_of_key(key: str, before: Any, after: Any) -> Direction | None:
    """None if it is only the same choices in another order."""
    if key == "optional":
        return direction_by(not before, not after)
    if before is None or after is None:
        return "looser" if after is None else "tighter"
    if key in _RAISED:
        return _RAISED[key] if after > before else OPPOSITE[_RAISED[key]]
    if key == "equals" or not isinstance(before, list | tuple):
        return "changed"
    gained = any(value not in before for value in after)
    lost = any(value not in after for value in before)
    if gained == lost:
        return "changed" if gained else None
    one_more: Direction = "tighter" if key.startswith("not_") else "looser"
    return one_more if gained else OPPOSITE[one_more]


def in_words(value: Any) -> str:
    if isinstance(value, Mapping):
        return " and ".join(f"{key} {in_words(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        return " or ".join(map(in_words, value)) or "none"
    if isinstance(value, float):
        return f"{value:.15g}"
    return "none" if value is None else str(value)
