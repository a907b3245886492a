"""Checks what an app says that a tool does, so that a slip is an error at start-up."""

import difflib
from collections.abc import Collection

from wardkeep.ipc.messages import DeclarationFields

# The kinds of `model.Kind`, which a door is too light to import. A test holds the two together.
EFFECTS = (
    "nothing", "file.read", "file.write", "file.delete", "secret.read", "net.fetch", "net.send",
    "db.read", "db.write", "db.destroy", "git.discard", "git.rewrite", "cloud.destroy",
    "money.spend", "message.send", "publish", "system.change", "process.run", "unknown",
)  # fmt: skip
_TO_SOMEONE = ("money.spend", "message.send", "unknown")

Names = str | Collection[str]


def declaration(effect: str | None, target: Names, amount: str, recipients: Names) -> DeclarationFields | None:
    """None if the app declares nothing."""
    if effect is None:
        if target or amount or recipients:
            raise TypeError('guard: target, amount and recipients need an effect, such as effect="money.spend"')
        return None
    if effect not in EFFECTS:
        close = difflib.get_close_matches(str(effect), EFFECTS, 1)
        remedy = f'did you mean "{close[0]}"?' if close else f"it is one of {', '.join(EFFECTS)}"
        raise ValueError(f"guard: {effect!r} is not an effect; {remedy}")
    if not isinstance(amount, str):
        raise TypeError('guard: amount must be the name of one parameter, such as "cents"')
    if (amount or recipients) and effect not in _TO_SOMEONE:
        raise ValueError(f"guard: {effect} has no amount or recipients; name those parameters in target")
    return DeclarationFields(effect=effect, target=_listed(target), amount=amount, recipients=_listed(recipients))


def check_parameters(declared: DeclarationFields, tool: str, parameters: Collection[str]) -> None:
    for name in filter(None, (*declared["target"], declared["amount"], *declared["recipients"])):
        if name.partition(".")[0] not in parameters:
            raise TypeError(f"guard: {tool} has no judged parameter {name!r}; it has {', '.join(parameters) or 'none'}")


def parameters_named(declared: DeclarationFields | None) -> set[str]:
    if not declared:
        return set()
    return {name.partition(".")[0] for name in (*declared["target"], declared["amount"], *declared["recipients"])}


def _listed(names: Names) -> list[str]:
    if isinstance(names, str):
        return [names] if names else []
    if not (isinstance(names, Collection) and all(isinstance(name, str) for name in names)):
        raise TypeError("guard: target and recipients must each be the name of a parameter, or a list of names")
    return list(names)
