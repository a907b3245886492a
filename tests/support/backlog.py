"""What a night of unanswered calls leaves behind."""

import json


def thirty_questions(world):
    """In each of `app` and `site`, nine writes to one folder and six others. Returns a way to try a call again."""
    world.policy("approval: {timeout: 0s}\nundo: {snapshots: false}")

    def runs(project, tool, **arguments):
        (world.home / project).mkdir(exist_ok=True)
        origin = world.origin(door="hook", client="codex", conversation=f"in-{project}", cwd=str(world.home / project))
        judged = world.request("judge", {"tool": tool, "origin": origin}, json.dumps(arguments).encode())
        return judged["decision"] == "allow"

    for number in range(9):
        for project in ("app", "site"):
            path = world.path(f"~/Documents/notes/{project}-{number}.md")
            assert not runs(project, "Write", file_path=str(path), content="x")
    for number in range(6):
        assert not runs("app", "Bash", command=f"dropdb test_{number}")
        assert not runs("site", "Bash", command=f"npm publish --tag v{number}" if number else "dropdb site")
    return runs
