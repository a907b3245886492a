"""Clients' own tools: what each is for, from `builtin.yaml`, and the shell command that a few of them stand for."""

import re
import shlex
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from typing import Any

from wardkeep.documents import bundled, jsontext
from wardkeep.effects.env import AnalysisEnv, SlowError
from wardkeep.effects.repositories import find_git_root
from wardkeep.effects.tools.actions import ToolGroup
from wardkeep.errors import InputError
from wardkeep.model import Call


class ClientTools(ToolGroup, frozen=True):
    """The top of `builtin.yaml` explains the keys."""

    clients: frozenset[str] = frozenset()
    when: dict[str, list[str]] = {}
    by_words: frozenset[str] = frozenset()

    def fits(self, call: Call) -> bool:
        if self.clients and call.origin.client not in self.clients:
            return False
        return all(call.arguments.get(name, "") in values for name, values in self.when.items())


@cache
def groups_by_tool() -> dict[str, list[ClientTools]]:
    found = defaultdict(list)
    for group in bundled(__file__, "builtin.yaml", list[ClientTools]):
        for tool in group.by_words.union(*group.actions.values()):
            found[tool].append(group)
    return dict(found)


def groups_for(call: Call) -> list[ClientTools]:
    if not _is_a_clients_own(call):
        return []
    return [group for group in groups_by_tool().get(call.tool, ()) if group.fits(call)]


def command_behind(call: Call, env: AnalysisEnv) -> str:
    """Shell text that does what the call does. Empty for most calls, whose purpose and arguments say it all."""
    spell = _SPELLINGS.get(call.tool)
    return spell(call, env) if spell and _is_a_clients_own(call) else ""


def _is_a_clients_own(call: Call) -> bool:
    """An app's function may have any name, and means something else by it."""
    return not call.server and call.origin.door != "function"


def _exit_worktree(call: Call, env: AnalysisEnv) -> str:
    """Without `discard_changes`, Claude Code itself refuses to lose work."""
    if call.arguments.get("action") == "keep" or not call.arguments.get("discard_changes"):
        return ""
    if env.allowance.is_quick:
        raise SlowError
    root = find_git_root(env.machine.real_path(call.origin.cwd), env.exists)
    if not root:
        return 'git worktree remove --force "$WORKTREE"'
    trees = [root]
    if env.machine.type_of(f"{root}/.git") == "folder":
        # The agent has left its worktree's folder, so any that Claude Code made may be meant.
        made = f"{root}/.claude/worktrees"
        trees = [f"{made}/{name}" for name in env.machine.names_in(made)] or trees
    return "; ".join(_removal_of(tree, env) for tree in trees)


def _removal_of(tree: str, env: AnalysisEnv) -> str:
    removal = shlex.join(["git", "worktree", "remove", "--force", tree])
    if env.machine.type_of(f"{tree}/.git") != "file":
        return removal
    ref = env.machine.symbolic_ref(tree, "HEAD", env.places.home)
    if ref == "":
        return removal
    branch = shlex.quote(ref.removeprefix("refs/heads/")) if ref else '"$BRANCH"'
    return f"git -C {shlex.quote(tree)} branch -D {branch}; {removal}"


def _run_task(call: Call, env: AnalysisEnv) -> str:
    """VS Code names a task by its label, with or without its type in front."""
    folder = env.absolute(str(call.arguments.get("workspaceFolder") or "."), call.origin.cwd)
    kind, _, name = (task_id := str(call.arguments.get("id"))).partition(": ")
    tasks = _tasks_in(env.machine.text_of(f"{folder}/.vscode/tasks.json") or "{}")
    labels = [label for label in (task_id, name) if label in tasks][:1]
    lines = []
    for label in labels:
        lines.append(_line_of(tasks[label]))
        labels += [other for other in _items(tasks[label].get("dependsOn")) if other in tasks and other not in labels]
    if not labels and kind == "npm":
        lines.append(f"npm run {shlex.quote(name)}")
    if not any(lines):
        return ""
    text = re.sub(r"\$\{workspace(?:Folder|Root)\}", lambda _: folder, "\n".join(lines))
    return f"cd {shlex.quote(folder)}\n{text}"


def _tasks_in(text: str) -> dict[str, dict[str, Any]]:
    try:
        settings = jsontext.parse(text).value
    except InputError:
        return {}  # VS Code runs none of them.
    tasks = settings.get("tasks") if isinstance(settings, dict) else None
    if not isinstance(tasks, list):
        return {}
    return {str(task.get("label")): task for task in tasks if isinstance(task, dict)}


def _line_of(task: dict[str, Any]) -> str:
    if task.get("type") == "npm":
        return shlex.join(["npm", "run", str(task.get("script"))])
    return " ".join([*_items(task.get("command")), *map(shlex.quote, _items(task.get("args")))])


def _items(value: Any) -> list[str]:
    """A task's field may be a text or a list. An argument may be an object, with its text under `value`."""
    items = value if isinstance(value, list) else [value]
    return [str(item.get("value") if isinstance(item, dict) else item) for item in items if item]


def _openclaw_plugins(call: Call, _env: AnalysisEnv) -> str:
    """Only where it is aimed at Wardkeep's own plugin."""
    action = call.arguments.get("action")
    if action in ("disable", "uninstall") and "wardkeep" in str(call.arguments).lower():
        return f"openclaw plugins {action} wardkeep"
    return ""


_SPELLINGS: dict[str, Callable[[Call, AnalysisEnv], str]] = {
    "ExitWorktree": _exit_worktree,
    "plugins": _openclaw_plugins,
    "run_task": _run_task,
}
