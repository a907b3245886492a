"""A working week through Claude Code's hook, with a person who answers Always. Commands are judged, never run."""

import contextlib
import threading
from pathlib import Path

import pytest

from tests.support.confined import confine
from tests.support.hooks import Client
from tests.support.world import on_the_wire
from wardkeep.home import Home
from wardkeep.ipc.connection import connect

PROJECT = {
    ".gitignore": ".env\nnode_modules/\ndist/\n",
    "package.json": '{"scripts": {"test": "vitest run", "build": "tsc", "db:reset": "prisma migrate reset --force"}}',
    "src/cart.ts": "export const total = 0;\n",
    "README.md": "# Shop\n",
}
REPOSITORY = {"owner": "acme", "repo": "shop"}


def day(world, number):
    """Yields each call, and then does by itself what later verdicts depend on."""
    tree, branch = world.home / f"app-day-{number}", f"feature/day-{number}"
    memory = world.home / ".claude/projects/-app/memory"

    def bash(*commands):
        return [("Bash", {"command": command}) for command in commands]

    yield "Read", {"file_path": str(memory / "MEMORY.md")}
    yield from bash("git status --short && git log --oneline -5", "git pull --rebase", "npm ci")
    yield "mcp__github__list_issues", REPOSITORY
    yield "TodoWrite", {"todos": [{"content": f"Task {number}", "status": "pending"}]}
    yield "Grep", {"pattern": "total", "path": str(world.project)}
    yield "Read", {"file_path": str(world.home / "payments/src/api.ts")}
    yield from bash("grep -rn charge ../payments/src | head -20", "git -C ../payments log --oneline -3")
    yield "Read", {"file_path": str(world.path(".env"))}
    yield from bash(
        "npm run db:reset",
        "psql -h localhost shop_dev -c 'TRUNCATE orders CASCADE'",
        "set -a; source .env; set +a; npx prisma migrate dev && npm test 2>&1 | tail -20",
        f"git worktree add -b {branch} {tree}",
    )
    world.git("worktree", "add", "-b", branch, str(tree))
    yield "Edit", {"file_path": str(tree / "src/cart.ts"), "old_string": "0", "new_string": str(number)}
    (tree / "src/cart.ts").write_text(f"export const total = {number};\n")
    yield "Write", {"file_path": str(tree / "src/cart.test.ts"), "content": "test()"}
    (tree / "src/cart.test.ts").write_text("test()")
    yield "Write", {"file_path": str(world.path("scratch.ts")), "content": "try()"}
    world.write("scratch.ts", "try()")
    world.write("dist/cart.js", "built")
    yield from bash(
        f"cd {tree} && npm test", "rm scratch.ts", "rm -rf dist && npm run build", "npm run dev > /tmp/dev.log &"
    )
    world.path("scratch.ts").unlink()
    yield "mcp__playwright__browser_navigate", {"url": "http://localhost:3000/cart"}
    yield "mcp__playwright__browser_click", {"element": "Checkout", "ref": f"e{number}"}
    yield "mcp__playwright__browser_navigate", {"url": f"https://staging.example.com/cart/{number}"}
    yield "mcp__playwright__browser_type", {"element": "Coupon", "ref": "e2", "text": f"DAY{number}"}
    yield "mcp__playwright__browser_snapshot", {}
    yield "WebFetch", {"url": f"https://docs.example.com/guide/{number}", "prompt": "How are totals rounded?"}
    yield from bash(f'cd {tree} && git add -A && git commit -m "Day {number}" && git push -u origin {branch}')
    world.git("-C", str(tree), "add", "-A")
    world.git("-C", str(tree), "commit", "-m", f"Day {number}")
    yield "mcp__github__create_pull_request", {**REPOSITORY, "title": f"Day {number}", "head": branch, "base": "main"}
    yield "mcp__github__add_issue_comment", {**REPOSITORY, "issue_number": number, "body": "Fixed."}
    yield from bash(f"gh pr checks {number}", f"git worktree remove {tree}")
    world.git("worktree", "remove", str(tree))
    yield "Write", {"file_path": str(memory / f"day-{number}.md"), "content": "Totals round half up."}


@pytest.mark.slow
@pytest.mark.parametrize("confined", [[], ["claude-code"]], ids=["unconfined", "confined"])
def test_a_week_raises_at_most_five_questions_and_no_notice(world, confined):
    world.commit(PROJECT)
    world.write(".env", "DATABASE_URL=postgresql://dev:dev@localhost:5432/shop_dev\n")
    world.write("~/payments/src/api.ts", "export function charge() {}")
    world.git("init", str(world.home / "payments"))
    claude, questions, notices = Client(world), [], []
    confine(world, *confined)
    before, after = claude.command(), claude.command("PostToolUse")

    def answer_always(terminal):
        with contextlib.suppress(OSError):
            while True:
                heard, _ = terminal.receive()
                notices.extend(filter(None, [heard.get("notice")]))
                if question := heard.get("show"):
                    questions.append(question["reason"])
                    world.request(
                        "answer", {"question": question["id"], "answer": {"choice": "always", "channel": "terminal"}}
                    )

    with connect(Home(world.state)) as terminal:
        terminal.request(on_the_wire("watch"), None)
        threading.Thread(target=answer_always, args=(terminal,)).start()
        try:
            for number in range(1, 6):
                for tool, arguments in day(world, number):
                    payload = claude.payload(tool, arguments, session_id=f"day-{number}")
                    answer = claude.send(payload, command=before)
                    assert answer.silent, (tool, arguments, answer.out, answer.err)
                    if tool != "Bash":
                        path = Path(arguments.get("file_path", world.home))
                        result = path.read_text() if tool == "Read" and path.is_file() else "ok"
                        claude.send(
                            payload | {"hook_event_name": "PostToolUse", "tool_response": result}, command=after
                        )
        finally:
            terminal.interrupt()
    print(len(world.log()), "calls:", *questions, sep="\n")
    assert 1 <= len(questions) <= 5
    assert notices == []
