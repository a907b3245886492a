"""Routes tasks in this process, under the policy that holds in a folder."""

import os
from functools import lru_cache

from msgspec.structs import replace

from wardkeep.gate.described import shell_call
from wardkeep.gate.rehearsal import Rehearsal, run_apart
from wardkeep.home import Home
from wardkeep.machine.workspace import real_folder, roots_for
from wardkeep.model import Verdict
from wardkeep.policy.evaluate import Policy
from wardkeep.policy.settings import router as section
from wardkeep.router.scores import Routing
from wardkeep.router.scoring import Scorers


def route(task: str, *, cwd: str | os.PathLike[str] = "", guarded: bool = False) -> Routing:
    """The task's `route` (LOCAL, CLOUD, CONFIRM or BLOCKED), its four `scores` from 0 to 10, and the `reasons`.

    `guarded` says that the task goes to an agent whose calls the gate judges. Only a catastrophe, private data or a
    secret then holds it.
    """
    return _router(Home().path, os.path.abspath(cwd)).route(task, guarded=guarded)


class Router:
    """`scorer` and `policy` stand in for the user's own. Edits to the policy apply at once."""

    def __init__(
        self, home: Home, cwd: str = "", scorer: section.Scorer | None = None, policy: str | None = None
    ) -> None:
        self.home = home
        self.origin = shell_call("", cwd).origin
        self._scorer = scorer
        self._rehearsal = Rehearsal(home, policy, remembers=not policy)
        self._roots = tuple(roots_for(self.origin))

    @property
    def policy(self) -> Policy:
        return self._rehearsal.policies.in_force(real_folder(self.origin.home), self._roots, self._roots)

    @property
    def settings(self) -> section.Router:
        settings = self.policy.settings.router
        return replace(settings, scorer=self._scorer or settings.scorer)

    def route(self, task: str, *, guarded: bool = False, follow_up: bool = False) -> Routing:
        return Scorers(self.home, self.settings, self.judge).route(task, guarded=guarded, follow_up=follow_up)

    def judge(self, command: str) -> Verdict:
        return run_apart(self._rehearsal.check(shell_call(command, self.origin.cwd)))


@lru_cache(maxsize=4)
def _router(state: str, cwd: str) -> Router:
    return Router(Home(state), cwd)
