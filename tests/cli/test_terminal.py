import json
import re

import pytest

from tests.support.terminal import on_terminal
from tests.support.world import WARDKEEP

pytestmark = pytest.mark.slow

COLOUR = re.compile(r"\x1b\[(?:\d+;)*(?:[349][0-8]|10[0-7])(?:;\d+)*m")


@pytest.mark.parametrize("arguments", [("check", "sudo id"), ("scan", ".")])
def test_no_color_takes_the_colours_out(world, arguments):
    world.write(".mcp.json", '{"mcpServers": {"a": {"command": "npx", "args": ["a"]}}}')
    assert COLOUR.search(on_terminal(world, [*WARDKEEP, *arguments], "stdout", "stderr")[0])
    plain, _ = on_terminal(world, [*WARDKEEP, *arguments], "stdout", "stderr", NO_COLOR="1")
    assert re.search("privileged|unpinned-server", plain) and not COLOUR.search(plain)


@pytest.mark.parametrize("arguments", [("--help",), ("log", "--sinse"), ("log", "--since", "never")])
def test_help_and_errors_are_plain_text(world, arguments):
    shown, _ = on_terminal(world, [*WARDKEEP, *arguments], "stdout", "stderr")
    assert "wardkeep" in shown and "\x1b" not in shown


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        ("scan .", "Scanning.*2 of 2 files"),
        ("verify", "Verifying.*1 of 1 events"),
        ("probe --category guard", "Probing"),
        ("backtest", "Judging"),
    ],
)
def test_long_work_shows_progress_on_a_terminal_and_nowhere_else(world, arguments, shown):
    world.write("a.txt"), world.write("b.txt")
    if arguments == "verify":
        world.submit("Read", file_path="a.txt")
    screen, result = on_terminal(world, [*WARDKEEP, *arguments.split(), "--json"], "stderr")
    assert re.search(shown, screen)
    piped = world.run(*arguments.split(), "--json")
    assert (json.loads(result), "") == (json.loads(piped.stdout), piped.stderr)


def test_text_that_the_locale_cannot_show_is_spelled_out(world):
    world.submit("Read", file_path="日本.txt")
    world.env["PYTHONIOENCODING"] = "ascii"
    assert r"\u65e5\u672c.txt" in world.run("log").stdout
