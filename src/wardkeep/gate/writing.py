"""What snapshots need to know of an examined call: whether it can write, where, and what it would lose."""

import os
import time

from wardkeep.approvals.call_line import call_line
from wardkeep.effects.describe import describe
from wardkeep.gate.examination import Examination
from wardkeep.gate.masking import masked_arguments, without_fragments
from wardkeep.globs import is_within
from wardkeep.machine.names import on_disk
from wardkeep.model import READING, Effect, Kind
from wardkeep.privacy.secrets import mask
from wardkeep.snapshots import bounds
from wardkeep.snapshots.ahead import Wanted
from wardkeep.snapshots.journal import ObservedCall
from wardkeep.snapshots.versions import folder_of

_ON_FILES: frozenset[Kind] = frozenset({"file.write", "file.delete", "git.discard", "db.write", "db.destroy"})
_MAX_NAMES = 200
_SURELY_SAVED_BYTES = 2**20


def can_write(examination: Examination) -> bool:
    """Any program can, whatever it was predicted to do, unless it is one of a few that are known to read."""
    declared = examination.call.declared
    if declared and declared.effect not in ("process.run", "unknown", "git.discard", "system.change"):
        # The app has said that its tool works elsewhere, so a refund need not wait for a look at the workspace.
        return any(effect.path and not _only_reads(effect) for effect in examination.effects)
    return not all(map(_only_reads, examination.effects))


def roots_of(examination: Examination) -> tuple[str, ...]:
    """The session's own workspace, and any other part of it that the call works in, such as another worktree."""
    if not examination.policy.settings.undo.snapshots:
        return ()
    places = examination.context.places
    paths = [examination.call.origin.cwd, *(effect.path for effect in examination.effects)]
    used = (root for root in places.workspace if any(is_within(path, root) for path in paths))
    roots = set(examination.session.roots).union(used).difference(places.temp)
    return tuple(sorted(root for root in roots if not any(root != other and is_within(root, other) for other in roots)))


def observed(examination: Examination) -> ObservedCall:
    call, effects = examination.call, examination.effects
    names = list(
        dict.fromkeys(
            path for effect in effects if effect.kind in _ON_FILES for path in (effect.path, effect.source) if path
        )
    )
    names_all = len(names) <= _MAX_NAMES and all(map(_does_only_what_it_says, effects))
    is_own_tool = call.origin.door == "hook" and not call.server and not any(effect.command for effect in effects)
    return ObservedCall(
        id=call.id,
        session=examination.session.id,
        summary=_summary(examination),
        time=time.time(),
        roots=roots_of(examination),
        names=tuple(names[:_MAX_NAMES]),
        names_all=names_all,
        is_file_tool=names_all and is_own_tool,
        loses=examination.loses,
        prompt=call.turn,
    )


def wanted(examination: Examination) -> Wanted:
    losses = [(effect.path, effect.loss) for effect in examination.effects if effect.loss]
    needed = [path for _, loss in losses for path in loss.only_copies]
    spare = [path for _, loss in losses for path in loss.spare]
    tops = {top for top, _ in losses}
    folders = dict.fromkeys(folder for path in (*needed, *spare) for folder in _folders_up_to(path, tops))
    written = [effect.path for effect in examination.effects if _writes_one_file(effect)]
    refs: dict[str, dict[str, str]] = {}
    for root, loss in losses:
        if loss.refs:
            refs.setdefault(on_disk(root), {}).update(loss.refs)
    return Wanted(
        needed=list(map(on_disk, needed)),
        spare=list(map(on_disk, (*folders, *spare))),
        written=list(map(on_disk, written)),
        refs=refs,
        swept=[on_disk(effect.path) for effect in examination.effects if _takes_ignored_files(effect)],
    )


def is_saved_addition(effect: Effect) -> bool:
    """Whether it only makes a file, or adds to a small one. A large one is saved only if that is cheap."""
    # What another program writes at that path may be a whole tree.
    is_one_file = not effect.command or effect.command.lstrip("12&").startswith((">", "tee ", "touch "))
    if effect.loss or not (is_one_file and _writes_one_file(effect)):
        return False
    path = on_disk(effect.path)
    return not os.path.lexists(path) or (os.path.isfile(path) and os.path.getsize(path) <= _SURELY_SAVED_BYTES)


def _only_reads(effect: Effect) -> bool:
    if not effect.command:
        return effect.kind in READING
    program, _, rest = effect.command.partition(" ")
    is_reader = program in bounds.names().readers or (
        program == "git" and rest.partition(" ")[0] in bounds.names().git_readers
    )
    return is_reader and (effect.kind in READING or effect.kind == "process.run")


def _does_only_what_it_says(effect: Effect) -> bool:
    if _only_reads(effect):
        return True
    is_plain = not effect.command or effect.program in bounds.names().plain_writers
    return (
        is_plain
        and effect.kind in ("file.write", "file.delete", "file.read")
        and effect.traits.isdisjoint({"wildcard", "unresolved"})
    )


def _writes_one_file(effect: Effect) -> bool:
    """Outside a workspace, a new file or an added line is seen only if it was predicted."""
    is_elsewhere = not effect.traits.isdisjoint(
        {"temp", "remote", "recursive", "wildcard", "unresolved", "agent-notes"}
    )
    return effect.kind == "file.write" and bool(effect.path) and not (effect.source or is_elsewhere)


def _takes_ignored_files(effect: Effect) -> bool:
    if effect.discard:
        return effect.discard.what == "ignored"
    return effect.kind == "file.delete" and effect.loss is not None


def _folders_up_to(path: str, tops: set[str]) -> list[str]:
    folders = []
    while path and path not in tops:
        path = folder_of(path)
        folders.append(path)
    return folders if path else []


def _summary(examination: Examination) -> str:
    call, fragments = examination.call, examination.flow.fragments
    losing = [effect for effect in examination.effects if effect.loss]
    writing = [effect for effect in examination.effects if effect.kind in _ON_FILES and not effect.command]
    if shown := losing or writing:
        return mask(describe([without_fragments(effect, fragments) for effect in shown], examination.context.places))
    return mask(call_line(call.server, call.tool, masked_arguments(examination.arguments, fragments)))
