"""Works out what a hard task may take to the cloud, and has the person choose when private files matter to it."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from wardkeep.privacy.redaction import find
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
    objections = {candidate.path: screen.objections_to_file(candidate.path, candidate.text) for candidate in candidates}
    reasons = [why for candidate in candidates if candidate.matters for why in _final(objections[candidate.path])[:1]]
    choice = choose(reasons) if reasons else "without"
    if choice in ("local", None):
        return Clearance(stays_because=reasons, needs_a_yes=choice is None)
    cleared = []
    withheld = {}
    redacted = []
    questions = [objection.because for objection in to_words]
    for candidate in candidates:
        path = candidate.path
        remaining = objections[path]
        text = disguise.without_contacts(candidate.text)
        if _final(remaining) and choice == "redacted" and candidate.matters:
            # A marking, or a column of diagnoses, is still there once the values that have a form are gone.
            text = disguise.redacted(candidate.text)
            remaining = screen.objections_to_file(path, text)
            if not _final(remaining):
                redacted.append(path)
        if find(path):
            remaining = [Objection(f"{path} has personal data in its name")]
        if reasons := _final(remaining):
            withheld[path] = reasons[0]
        else:
            cleared.append(candidate._replace(text=text))
            questions += [objection.because for objection in remaining]
    return Clearance(cleared, withheld, redacted, list(dict.fromkeys(questions)))


def _final(objections: list[Objection]) -> list[str]:
    return [objection.because for objection in objections if objection.is_final]
