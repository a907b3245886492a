"""Finds rules that can never decide anything. It reports only what it can prove."""

from collections.abc import Iterator, Sequence

from wardkeep.errors import InputError
from wardkeep.model import STRICTNESS
from wardkeep.policy.covering import covers
from wardkeep.policy.layers import names_effect_and_target
from wardkeep.policy.schema import Rule
from wardkeep.policy.source import Source


def dead_rules(sources: Sequence[Source]) -> Iterator[InputError]:
    rules = [
        (rule, source.document.location(("rules", index)))
        for source in sources
        for index, rule in enumerate(source.file.rules)
    ]
    for rule, location in rules:
        hiders = [(other, at) for other, at in rules if _hides(other, rule)]
        if any(covers(exception, rule.when) for exception in rule.unless):
            problem = f'rule "{rule.id}" never applies, since its "unless" covers all of its "when"; narrow it'
            yield InputError(problem, location)
        elif hiders:
            other, at = hiders[0]
            problem = (
                f'rule "{rule.id}" never decides, since "{other.id}" ({at}) says {other.then} '
                f'to all that it matches and the strictest rule wins; add an "unless" to "{other.id}"'
            )
            yield InputError(problem, location)


def _hides(broad: Rule, narrow: Rule) -> bool:
    if broad.then not in ("ask", "deny") or narrow.then not in ("allow", "ask") or broad.unless:
        return False
    # Under a broad ask, a narrow rule still works if it can deny, or if it alone lifts a deny of the profile.
    alone_names_target = names_effect_and_target(narrow) and not names_effect_and_target(broad)
    lifts = "secret.read" in narrow.when.effect and alone_names_target
    if broad.then == "ask" and (narrow.require or lifts):
        return False
    return STRICTNESS[broad.then] > STRICTNESS[narrow.then] and covers(broad.when, narrow.when)
