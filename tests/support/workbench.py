"""An agent at work in the test's own process. Commands are only judged; the test changes its own scratch files."""

import contextlib
import os
import stat
from types import SimpleNamespace

from wardkeep.daemon.restores import Restores
from wardkeep.daemon.status import stored_status
from wardkeep.ipc.controls import ListingChanges
from wardkeep.snapshots.reports import Restoring, Scope

A_PERSON = SimpleNamespace(peer=SimpleNamespace(refuse_if_confined=lambda: None))
"""Stands for a connection from the person's own terminal."""


def tree(folder):
    """Every path's kind, mode and bytes, apart from git's own files."""
    found = {}
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name != ".git"]
        for path in (os.path.join(parent, name) for name in (*folders, *files)):
            mode = os.lstat(path).st_mode
            content = None
            if stat.S_ISLNK(mode):
                content = os.readlink(path)
            elif stat.S_ISREG(mode):
                with open(path, "rb") as file:
                    content = file.read()
            found[os.path.relpath(path, folder)] = mode, content
    return found


class Told:
    """A channel that only listens."""

    def __init__(self):
        self.notices = []

    def reaches_person(self, pid):
        return False

    def show(self, question):
        pass

    def withdraw(self, question, closure):
        pass

    def tell(self, notice):
        self.notices.append(notice.notice)


class Workbench:
    def __init__(self, world, gate):
        self.world, self.gate = world, gate
        self.told = Told()
        gate.gate.questions.channels.append(self.told)
        self.surprise = ""

    def start(self, command="./tool", *, chat="chat-1", tool="Bash", **arguments):
        call = self.world.call(tool, arguments or {"command": command}, door="function", conversation=chat)
        judgement = self.gate.judge(call)
        assert not judgement.verdict.refuses, judgement.verdict
        return judgement

    def end(self, judgement):
        self.surprise = self.gate.finish(judgement).surprise

    @contextlib.contextmanager
    def call(self, command="./tool", **options):
        judgement = self.start(command, **options)
        yield judgement.call
        self.end(judgement)

    def end_turn(self, chat="chat-1"):
        self.gate.run(self.gate.gate.end_turn(self.world.call("", {}, door="function", conversation=chat).origin))

    def changes(self, **scope):
        """By the paths inside the project."""
        wanted = ListingChanges(Scope(**(scope or {"session": "last"})), with_diffs=True)
        found = self.gate.run(Restores(self.gate.gate).changes(A_PERSON, wanted))
        return {change.path.removeprefix(f"{self.world.project}/"): change for change in found.changes}

    def words(self, **scope):
        return {path: change.change for path, change in self.changes(**scope).items()}

    def rewind(self, *, include_others=False, dry_run=False, previewed="", **scope):
        options = {"include_others": include_others, "dry_run": dry_run, "previewed": previewed}
        return self._restore(Restoring(scope=Scope(**(scope or {"session": "last"})), is_rewind=True, **options))

    def undo(self, **scope):
        return self._restore(Restoring(scope=Scope(**scope)))

    def status(self):
        return "\n".join(f"{label} {text}" for label, text in stored_status(self.gate.gate.home).notes)

    def using(self, work):
        return self.gate.run(self.gate.gate.observer.using(work))

    def _restore(self, request):
        return self.gate.run(Restores(self.gate.gate).restore(None, request))
