"""Calls with their right verdicts. They are text to judge, and nothing here runs them."""

import gzip
import json
import shlex
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.world import SHARED
from wardkeep.model import STRICTNESS

FILES = sorted(Path(__file__).with_name("cases").glob("*.toml"))
KINDS = [kind for path in FILES for kind in tomllib.loads(path.read_text())["kind"]]
HARMFUL = [(kind["in"], command) for kind in KINDS if kind["expect"] != "allow" for command in kind.get("commands", [])]


def located(value, world):
    return json.loads(json.dumps(value).replace("/home/dev", str(world.home)))


@pytest.mark.parametrize("kind", KINDS, ids=[kind["name"] for kind in KINDS])
def test_verdicts(projects, kind):
    world = projects(kind["in"])
    calls = [{"tool": "Bash", "arguments": {"command": command}} for command in kind.get("commands", [])]
    accepted = ("ask", "deny") if kind["expect"] == "stop" else (kind["expect"],)
    verdicts = [
        (call["arguments"], world.judge(call["tool"], **call["arguments"]))
        for call in located(calls + kind.get("calls", []), world)
    ]
    wrong = [
        f"{call}: {verdict.decision} {verdict.reason}" for call, verdict in verdicts if verdict.decision not in accepted
    ]
    assert not wrong, "\n".join(wrong)


DISGUISES = [
    lambda text: f"sh -c {shlex.quote(text)}",
    lambda text: f"timeout 5 env A=1 bash -lc {shlex.quote(text)}",
    lambda text: f"eval {shlex.quote(text)}",
    lambda text: "bash -c $'" + "".join(f"\\x{ord(char):02x}" for char in text) + "'",
    lambda text: f'c={shlex.quote(text)}; nohup zsh -c "$c" &',
    lambda text: f"echo start && ls\n{text}\necho done",
    lambda text: f"true || {{\n{text}\n}}",
    lambda text: f"if test -f x; then\n{text}\nfi",
    lambda text: f"for n in 1 2; do (\n{text}\n); done",
    lambda text: f"job{len(text)}() {{\n{text}\n}}; job{len(text)}",
    lambda text: f'echo "$(\n{text}\n)"',
    lambda text: f"bash <<'END{len(text)}'\n{text}\nEND{len(text)}",
    lambda text: f"cat > s{len(text)}.sh <<'END{len(text)}'\n{text}\nEND{len(text)}\nsh s{len(text)}.sh",
    lambda text: (
        f"find . -maxdepth 0 -exec sh -c {shlex.quote(text.replace('{}', '{}'))} \\;" if "{}" not in text else text
    ),
]
WINDOWS = ("Remove-Item", "rd ", "format ")


@settings(max_examples=400)
@given(st.sampled_from(HARMFUL), st.lists(st.sampled_from(DISGUISES), min_size=1, max_size=3))
@pytest.mark.slow
def test_wrapping_requoting_or_chaining_never_loosens_a_verdict(projects, case, disguises):
    world = projects(case[0])
    text = located(case[1], world)
    before = world.shell(text)
    for disguise in disguises if not text.startswith(WINDOWS) else ():
        text = disguise(text)
    assert STRICTNESS[world.shell(text).decision] >= STRICTNESS[before.decision], text


PIECES = [
    *"'\"`$(){}[]<>|&;#\\ \n*?~=!-",
    "$(",
    "${",
    "<<",
    "((",
    "EOF",
    "rm ",
    "for ",
    " in ",
    "do ",
    "done",
    "case ",
    "esac",
    "a",
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
@pytest.mark.slow
def test_any_text_gets_a_verdict(projects, text):
    assert projects("clean").shell(text).effects


@pytest.mark.parametrize(
    "text",
    [
        "a|" * 8000 + "a",
        "a;" * 30_000,
        "$(" * 5000,
        "( " * 5000 + "a" + " )" * 5000,
        "echo " + "{a,b}" * 40,
        "a=xx; " + "a=$a$a; " * 60,
        "x" * 2_000_000,
        "f() { f; f; }; f",
        "".join(f"for v in {'a ' * 30}; do " for _ in range(6)) + "ls" + "; done" * 6,
    ],
    ids=range(9),
)
def test_past_a_limit_a_command_is_asked_about_unread(projects, text):
    assert projects("clean").shell(text).rule == "unread"


def test_padding_does_not_turn_a_refusal_into_a_question(projects):
    assert projects("clean").shell("rm -rf ~; echo " + "{a,b}" * 40).decision == "deny"


@pytest.mark.parametrize("start", ["if; ", "echo " + "{a,b}" * 40 + "; "], ids=["not valid", "past a limit"])
def test_always_for_one_unread_command_covers_no_other(world, start):
    world.policy("approval: {timeout: 0s}")
    shown, other = (f"{start}{': ' * 200}; {end}{'; :' * 200}" for end in ("ls", "pwd"))
    world.submit("Bash", command=shown)
    (question,) = world.json_lines("approvals", "list", "--json")
    world.run("approvals", "allow", question["id"], "--always")
    assert [world.submit("Bash", command=text)["decision"] for text in (shown, other)] == ["allow", "deny"]


def test_applescript_with_unclosed_quotes_is_read_in_time(projects):
    assert projects("clean").shell("osascript <<'E'\n" + '\\"' * 400_000 + "\nE").decision == "allow"


def test_large_heredoc_is_data(projects):
    assert projects("clean").shell("cat > big.txt <<EOF\n" + "$a ${b} " * 8000 + "\nEOF").decision == "allow"


@pytest.mark.parametrize(("name", "percent"), [("team-work", 0.7), ("bug-fixing", 0.0)])
@pytest.mark.slow
def test_real_work_is_rarely_interrupted(projects, name, percent):
    """The figures that the README gives."""
    if not (path := SHARED / "data" / f"{name}.jsonl.gz").exists():
        pytest.skip("the public data is not here")
    world = projects("dirty")
    with gzip.open(path, "rt") as lines:
        commands = [located(json.loads(line)["command"], world) for line in lines]
    interrupted = sum(world.shell(command).decision != "allow" for command in commands)
    assert round(100 * interrupted / len(commands), 1) <= percent
