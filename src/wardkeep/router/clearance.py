"""Works out what a hard task may take to the cloud, and has the person choose when private files matter to it."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from wardkeep.router.disguise import Disguise
from wardkeep.router.relevance import Candidate
from wardkeep.router.screening import Objection, Screen

Choice = Literal["local", "without", "redacted"]
Choose = Callable[[list[str]], Choice | None]
"""Is given the reasons, which name the files. None if nobody is there to choose."""


class Clearance(NamedTuple):
    candidates: Sequence[Candidate] = ()
    """As the cloud may see them."""
    withheld: dict[str, str] = {}
    """Each other file, with the reason."""
    redacted: Sequence[str] = ()
    questions: Sequence[str] = ()
    """What the policy wants a yes for, before anything is sent."""
    stays_because: Sequence[str] = ()
    """Why the task is to run on this machine after all."""
    needs_a_yes: bool = False
    """Whether it stays without the person having chosen that."""


def clear(screen: Screen, disguise: Disguise, words: str, candidates: Sequence[Candidate], choose: Choose) -> Clearance:
    """`words` are the task, with all that was said before it."""
    to_words = list(screen.objections_to_words(words))
    if reasons := _final(to_words):
        return Clearance(stays_because=reasons, needs_a_yes=True)
    objections = {candidate.path: _objections_to(candidate, screen) for candidate in candidates}
    in_question = [one.path for one in candidates if _is_worth_a_question(one) and _final(objections[one.path])]
    reasons = [_final(objections[path])[0] for path in in_question]
    choice = choose(reasons) if reasons else "without"
    if choice in ("local", None):
        return Clearance(stays_because=reasons, needs_a_yes=choice is None)
    to_redact = in_question if choice == "redacted" else []
    cleared = []
    withheld = {}
    questions = [objection.because for objection in to_words]
    for candidate in candidates:
        path = candidate.path
        if path in to_redact:
            text = disguise.redacted(candidate.text)
            # A marking, or a column of diagnoses, is still there once the values that have a form are gone.
            remaining = screen.objections_to_file(path, text)
        else:
            text = disguise.without_contacts(candidate.text)
            remaining = objections[path]
        if _final(remaining):
            withheld[path] = _final(remaining)[0]
        else:
            cleared.append(candidate._replace(text=text))
            questions += [objection.because for objection in remaining]
    redacted = [path for path in to_redact if path not in withheld]
    return Clearance(cleared, withheld, redacted, list(dict.fromkeys(questions)))


def _objections_to(candidate: Candidate, screen: Screen) -> list[Objection]:
    found = screen.objections_to_file(candidate.path, candidate.text)
    if candidate.has_secret:
        # Its secrets are masked, but it may hold another that the scanner does not know.
        found.append(Objection(f"{candidate.path} holds a secret"))
    return found


def _is_worth_a_question(candidate: Candidate) -> bool:
    """Sample passwords are common, so a file with a secret just stays here, unless the task names it."""
    return candidate.is_named or (candidate.matters and not candidate.has_secret)


def _final(objections: list[Objection]) -> list[str]:
    return [objection.because for objection in objections if objection.is_final]
