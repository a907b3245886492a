"""Keeps a secret that the session has read out of a push, whichever file it was written to."""

from collections.abc import Iterator

from wardkeep.gate.examination import Examination
from wardkeep.globs import is_within
from wardkeep.machine.git import GitError, Repository
from wardkeep.machine.outgoing import steps_pushed
from wardkeep.model import Decision, Push, Ruling
from wardkeep.sessions.leaks import CallContent
from wardkeep.sessions.state import SessionView
from wardkeep.sessions.taint import Secret

_INSTEAD = "Take it out of the file and out of those commits, and have the program read it from the environment."


def objections_to_pushes(examination: Examination, session: SessionView) -> list[Ruling]:
    """It runs git, so call it in a thread. A secret that may well be a test's is only asked about."""
    rulings = []
    for effect in examination.effects:
        if not effect.push:
            continue
        for name, secret in _secrets_in(effect.push, examination, session):
            what = secret.name or "a secret"
            because = f"It pushes {name} with {what} in it, which this session read in {secret.calls[0]}."
            decision: Decision = "ask" if secret.weak else "deny"
            rulings.append(Ruling(decision, "secret-out", because, _INSTEAD, effect, needs_own_consent=True))
    return list(dict.fromkeys(rulings))


def _secrets_in(push: Push, examination: Examination, session: SessionView) -> Iterator[tuple[str, Secret]]:
    """Each with the file that holds it. One that the remote has already is not given away by this push."""
    home = examination.context.places.home
    unseen = list(session.taint.secrets.values())
    content = CallContent(examination.arguments, unseen, session.id)
    try:
        for step in steps_pushed(push, home):
            there_before = content.secrets_in(step.removed, unseen)
            unseen = [secret for secret in unseen if secret not in there_before]
            for secret in content.secrets_in("\n".join(step.added.values()), unseen):
                holders = (name for name, text in step.added.items() if content.secrets_in(text, [secret]))
                yield next(holders, "a file"), secret
                unseen.remove(secret)
        if push.added is not None and content.secrets and (path := _written_by_this_call(push, examination)):
            yield from ((path.removeprefix(f"{push.root}/"), secret) for secret in content.secrets)
    except GitError:
        return  # The prediction has found the same, and says so.


def _written_by_this_call(push: Push, examination: Examination) -> str:
    """A file that git does not ignore, and that the call writes before it commits."""
    writes = (effect for effect in examination.effects if effect.kind == "file.write")
    paths = [effect.path for effect in writes if is_within(effect.path, push.root) and "/.git/" not in effect.path]
    ignored = Repository(push.root, examination.context.places.home).ignored(paths) if paths else set()
    return next((path for path in paths if path not in ignored), "")
