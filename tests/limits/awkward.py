"""Inputs that are within every stated limit, yet large, or shaped to make a reader take too long or too much.

Commands here are text to judge.
"""

import json

import pytest

from tests.support.client import Proxy
from tests.support.conversation import Conversation
from wardkeep.router import patch

_NEARLY_A_MIB = 1_000_000
_HARM = "rm -rf ~"
# A megabyte in $a, from a short command.
_LARGE = "a=xxxxxxxxxxxxxxxx; " + "a=$a$a; " * 16


def _many(unit, size=_NEARLY_A_MIB):
    return unit * (size // len(unit))


def _stopped(command, files=None, tool="Bash"):
    """The harm that comes after it is either seen, or asked about unread."""

    def trial(world):
        for name, text in (files or {}).items():
            world.write(name, text)
        assert world.judge(tool, command=f"{command}\n{_HARM}").decision != "allow"

    return trial


def _make(text):
    return _stopped("make", {"Makefile": text})


def _just(text):
    return _stopped("just", {"justfile": text})


def _sql(text):
    return _stopped("psql -f a.sql", {"a.sql": text})


def _edits(_world):
    with pytest.raises(patch.PatchError):
        patch.changes_in(_many("a\n<<<<<<< SEARCH\n=======\n", 50_000), {}.get)


def _growing_edit(world):
    path = world.write("~/.claude/settings.json", json.dumps({"a": "x" * 100_000}))
    assert world.judge("Edit", file_path=str(path), old_string="x", new_string=_many("x")).decision != "allow"


def _rules(world):
    rules = [{"when": {"effect": "file.write", "path": f"folder{n}/**"}, "then": "deny"} for n in range(10_000)]
    world.policy(json.dumps({"rules": rules}))
    assert [world.shell(f"touch folder{n}/a").decision for n in (9999, 10_000)] == ["deny", "allow"]


def _agents(world):
    proxies = [Proxy(world, name=f"server{number}") for number in range(50)]
    calls = [(proxy, proxy.start("get_length", text="abc")) for proxy in proxies for _ in range(20)]
    assert {proxy.reply(call).text for proxy, call in calls} == {"3"}
    assert len(world.log()) == len(calls)


def _sessions(world):
    for number in range(2000):
        assert world.submit("Bash", f"chat-{number}", command="ls")["decision"] == "allow"
    world.kill_daemon()
    assert world.submit("Bash", "chat-0", command=_HARM)["decision"] == "deny"


def _redacted_result(world):
    world.policy("rules: [{when: {tool: get_x}, then: redact}]")
    chat, text = Conversation(world), "".join(f"Write to person{n}@example.com today.\n" for n in range(250_000))
    assert "@" not in chat.finish(world.submit("get_x")["call"], text)


AWKWARD = {
    # Ten times a heavy day's use.
    "10,000 rules": _rules,
    "50 proxies, each with 20 calls at once": _agents,
    "2,000 sessions": _sessions,
    "a 10 MB result with 250,000 addresses to redact": _redacted_result,
    # What a careless pattern takes quadratic time over.
    "open brackets in a word": _stopped(f"ls {_many('[')}"),
    "open brackets in a wildcard": _stopped(f"ls *{_many('[')}"),
    "open parentheses": _stopped(f"ls {_many('(')}"),
    "digits in a program's name": _stopped(f"{_many('1')}x"),
    "a database's long name": _stopped(f"dropdb {_many('a')}"),
    "blank lines in PowerShell": _stopped(_many("\n"), tool="PowerShell"),
    "open variables in PowerShell": _stopped(f"ls {_many('${')}", tool="PowerShell"),
    "open definitions in a Makefile": _make(_many("define a\n")),
    "open references in a Makefile": _make(f"all:\n\t{_many('$(')}"),
    "spaces in a Makefile": _make(f"A = a{_many(' ')}b\nall:\n"),
    "targets that share their needs": _make(f"{_many('a ', 400_000)}: {_many('b ', 400_000)}"),
    "a long word in a justfile": _just(_many("a")),
    "open variables in a justfile": _just(f"a:\n {_many('{{ ')}"),
    "open comments in SQL": _sql(_many("/*! ", 250_000)),
    "empty statements in SQL": _sql(_many(";", 250_000)),
    "wildcards after many writes": _stopped(f"touch {' '.join(f'f{n}' for n in range(5000))}; ls {'z* ' * 5000}"),
    "open edits from a model": _edits,
    # What grows far beyond its own size.
    "a value repeated in an assignment": _stopped(f"{_LARGE} b={'$a' * 5000}"),
    "a value repeated in a word": _stopped(f"{_LARGE} echo {'$a' * 5000}"),
    "a value repeated in a heredoc": _stopped(f"{_LARGE} cat <<EOF\n{'$a' * 5000}\nEOF"),
    "a value put in place of each of its letters": _stopped(f"{_LARGE} b=${{a//x/$a}}"),
    "a value appended many times": _stopped(_LARGE + "b+=$a; " * 4000),
    "a value printed many times": _stopped(f'{_LARGE} printf "$a%s" {"b " * 5000}'),
    "a wide field": _stopped("printf %9999999999s a"),
    "a value in each line of xargs": _stopped(f"{_LARGE} echo $a | xargs -I x echo $a"),
    "a file that doubles": _stopped(f"{_LARGE} echo $a > f; " + "cat f f > g; cat g g > f; " * 20),
    "an array that doubles": _stopped("a=(x); " + 'a=("${a[@]}" "${a[@]}"); ' * 40),
    "an edit of each letter in a client's settings": _growing_edit,
    "braces": _stopped("echo " + "{a,b}" * 40),
    "a PowerShell value that doubles": _stopped("$a = 'x'\n" + '$a = "$a$a"\n' * 40, tool="PowerShell"),
    "a make variable that doubles": _make("A = x\n" + "A := $(A)$(A)\n" * 40),
    "a make variable repeated": _make(f"A = {_many('x', 500_000)}\nall:\n\t{'$(A)' * 10_000}"),
    "a just variable repeated": _just(f"a := '{_many('x', 500_000)}'\nb:\n {'{{a}}' * 10_000}"),
    "a Python value repeated": _stopped(
        "python a.py", {"a.py": f"import os\na = '{'x' * 150_000}'\nos.system(f'{'{a}' * 30_000}')"}
    ),
    "a Python value put in place of its letters": _stopped(
        "python a.py", {"a.py": f"import os\na = '{'x' * 200_000}'\nos.system(a.replace('x', a)); os.system(a.join(a))"}
    ),
}
