"""What is protected, and what is not. It only reads the store, so it works with the daemon stopped."""

import contextlib
import os
from collections.abc import Iterator, Mapping

from wardkeep.errors import UnavailableError
from wardkeep.home import Home, near_home
from wardkeep.machine.names import as_text
from wardkeep.quantities import counted, spell_size
from wardkeep.snapshots.present import KnownWorkspace, Present
from wardkeep.snapshots.reports import SnapshotStatus, Unprotected, WorkspaceStatus
from wardkeep.snapshots.storage import Storage
from wardkeep.snapshots.versions import GAPS

_MOST_NAMED = 5


def snapshot_status(home: Home, failures: Mapping[str, str]) -> SnapshotStatus:
    """`failures` says why a workspace's last look failed. The workspace that was used last comes first."""
    status = _stored(home)
    for root, why in failures.items():
        workspace = next((one for one in status.workspaces if one.root == root), None)
        if not workspace:
            workspace = WorkspaceStatus(root, 0, False, [], [], [])
            status.workspaces.append(workspace)
        workspace.problems.append(f"changes are not being saved: {why}")
    return status


def snapshot_notes(status: SnapshotStatus, *, is_on: bool) -> Iterator[tuple[str, str]]:
    """Labelled lines for a person."""
    if status.problem:
        yield "problem", f"nothing is protected: {status.problem}"
    if not is_on:
        yield "snapshots", "off, by `undo.snapshots`; only predicted losses are saved"
        return
    if not status.workspaces:
        yield "snapshots", "no workspace yet; an agent that starts in the home folder has none"
        return
    yield "snapshots", f"{counted(len(status.workspaces), 'workspace')}, {spell_size(status.size)}"
    for workspace in status.workspaces:
        yield from _workspace_notes(workspace)


def _workspace_notes(workspace: WorkspaceStatus) -> Iterator[tuple[str, str]]:
    def named(paths: list[str]) -> str:
        more = f", and {len(paths) - _MOST_NAMED:,} more in --json" if paths[_MOST_NAMED:] else ""
        return ", ".join(path.removeprefix(f"{workspace.root}/") for path in paths[:_MOST_NAMED]) + more

    root = near_home(workspace.root)
    saved = counted(workspace.files, "file") if workspace.has_baseline else "partial, until its first look is complete"
    yield "workspace", f"{root}: {saved}" + (f"; leaves out {named(workspace.left_out)}" if workspace.left_out else "")
    for why in dict.fromkeys(one.why for one in workspace.unprotected):
        yield "unprotected", f"{root}: {named([one.path for one in workspace.unprotected if one.why == why])} ({why})"
    for problem in workspace.problems:
        yield "problem", f"{root}: {problem}"


def _stored(home: Home) -> SnapshotStatus:
    try:
        storage = Storage(home, write=False)
        with contextlib.closing(storage.store):
            known = [one for one in reversed(storage.present.workspaces()) if os.path.isdir(one.root)]
            workspaces = [_of_workspace(storage.present, one) for one in known]
            storage.git_objects.measure()
            contents = storage.contents
            size = storage.store.size() + contents.size_in_files + storage.git_objects.size
            return SnapshotStatus(size if workspaces or contents.size else 0, workspaces)
    except UnavailableError as error:
        return SnapshotStatus(problem=str(error))


def _of_workspace(present: Present, known: KnownWorkspace) -> WorkspaceStatus:
    gaps = list(present.gaps_below(known.root))
    if (top := present.at(known.root)).gap:
        gaps.insert(0, (known.root, top))
    return WorkspaceStatus(
        root=as_text(known.root),
        files=present.count_files_below(known.root),
        has_baseline=known.has_baseline,
        problems=known.problems,
        unprotected=[Unprotected(as_text(path), GAPS[version.gap]) for path, version in gaps if version.gap != "cache"],
        left_out=[as_text(path) for path, version in gaps if version.gap == "cache"],
    )
