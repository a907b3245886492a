"""What the daemon does around a dialog. A script stands in for zenity here; tests/real drives the real one."""

import base64
import json
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.asking import left_to_client
from tests.support.client import Proxy
from tests.support.hooks import Client
from tests.support.world import eventually, is_alive
from wardkeep.approvals.desktop.dialogs import PROGRAMS

ZENITY = f"""#!{sys.executable} -IS
import json, os, sys, time
folder, pid = os.path.dirname(sys.argv[0]), os.getpid()
with open(f"{{folder}}/shown", "a") as shown:
    print(json.dumps({{"pid": pid, "text": sys.argv[-1], "display": os.environ["DISPLAY"]}}), file=shown)
while not os.path.exists(f"{{folder}}/{{pid}}") and os.path.exists(folder):
    time.sleep(0.02)
time.sleep(0.7)
out, err, status = json.load(open(f"{{folder}}/{{pid}}"))
print(out), print(err, file=sys.stderr), sys.exit(status)
"""


class Dialogs:
    def __init__(self, world):
        program = world.write("~/bin/zenity", ZENITY)
        program.chmod(0o755)
        self._shown = world.write("~/bin/shown")
        world.env["PATH"] = f"{program.parent}:{world.env['PATH']}"
        world.run("unlock")  # The daemon is started by a door that has no screen.

    def all(self):
        return [json.loads(line) for line in self._shown.read_text().splitlines()]

    def number(self, count):
        return eventually(lambda: self.all()[count - 1 :])[0]

    def end(self, dialog, out="", err="", status=1):
        self._shown.with_name(str(dialog["pid"])).write_text(json.dumps([out, err, status]))


pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="stands in for Linux's dialog")
SCREEN = {"DISPLAY": "desk.invalid:7"}


@pytest.fixture
def dialogs(world):
    return Dialogs(world)


@pytest.fixture
def proxy(world, dialogs):
    return Proxy(world, env=SCREEN)


@pytest.mark.slow
def test_dialog_opens_on_the_callers_screen_and_a_caller_with_none_is_left_to_its_client(world, dialogs, proxy):
    call = proxy.start("write_file", path=str(world.outside), content="\x1b\u202e")
    dialog = dialogs.number(1)
    assert dialog["display"] == SCREEN["DISPLAY"]
    assert "Overwrites ~/Documents/thesis.txt, which exists nowhere else" in dialog["text"]
    assert "Undo can take it back" in dialog["text"]
    assert "\\u{202e}" in dialog["text"]
    assert not left_to_client(world, proxy.process.pid)
    assert left_to_client(world)
    dialogs.end(dialog, "Allow Once")
    assert not proxy.reply(call).refused
    assert world.log("--tool", "write_file")[0]["approver"] == "desktop"
    # With no client that can ask, the last known screen is better than none.
    Proxy(world).start("frobnicate")
    assert dialogs.number(2)["display"] == SCREEN["DISPLAY"]


def test_hook_that_was_given_no_screen_uses_its_clients(world, dialogs):
    client = Client(world)
    payload = client.payload("Write", {"file_path": str(world.outside), "content": ""})
    assert client.send(payload).decision == "ask"
    world.env |= SCREEN
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(client.send, payload, command=f"env -u DISPLAY {client.command()}; exit $?")
        dialogs.end(dialogs.number(1), status=0)
        assert "The user said no" in answer.result().err + answer.result().out


def test_broken_dialog_denies_nothing_and_is_no_longer_relied_on(world, dialogs, proxy, person):
    call = proxy.start("frobnicate")
    dialogs.end(dialogs.number(1), err="Gtk-WARNING: cannot open display: desk.invalid:7")
    assert "cannot open display" in eventually(lambda: world.request("status")["desktop"]["problem"])
    person.answer("once")
    assert not proxy.reply(call).refused
    assert left_to_client(world, proxy.process.pid)


@pytest.mark.slow
def test_like_questions_share_the_next_dialog_and_closing_one_answers_nothing(dialogs, proxy, person):
    proxy.start("defrobnicate")
    first = dialogs.number(1)
    calls = [proxy.start("frobnicate", n=n) for n in range(5)]
    eventually(lambda: len(person.open_questions()) == 6)
    dialogs.end(first)
    assert "asks about 5 calls" in dialogs.number(2)["text"]
    dialogs.end(dialogs.number(2), status=0)
    assert all("The user said no" in proxy.reply(call).text for call in calls)
    assert [question.tool for question in person.open_questions()] == ["defrobnicate"]


@pytest.mark.slow
def test_dialog_outlasts_its_call_until_a_held_one_needs_the_screen(world, dialogs, proxy, person):
    world.policy("approval: {timeout: 2s}")
    assert proxy.call("frobnicate").refused
    stale = dialogs.number(1)
    assert is_alive(stale["pid"])
    world.policy("version: 1")
    call = proxy.start("defrobnicate")
    fresh = dialogs.number(2)
    assert not is_alive(stale["pid"])
    proxy.cancel(call)
    eventually(lambda: not is_alive(fresh["pid"]))


@pytest.mark.parametrize("policy", ["channels: {desktop: false}", "approval: {timeout: 0s}"])
def test_no_dialog_when_switched_off_or_unattended(world, dialogs, proxy, person, policy):
    world.policy(policy)
    proxy.start("frobnicate")
    person.next_question()
    assert left_to_client(world, proxy.process.pid) == ("false" in policy)
    world.policy("version: 1")
    proxy.start("defrobnicate")
    assert "defrobnicate" in dialogs.number(1)["text"]


def test_text_never_becomes_part_of_a_script():
    text = """-e "quoted" 'single' $(name) <b>bold</b> \\n"""
    apple, windows, kde = (PROGRAMS[name](text) for name in ("osascript", "powershell", "kdialog"))
    assert apple.arguments == [*PROGRAMS["osascript"]("").arguments[:-2], "--", text]
    assert windows.arguments == PROGRAMS["powershell"]("").arguments
    assert "$env:WARDKEEP_QUESTION" in base64.b64decode(windows.arguments[-1]).decode("utf-16-le")
    assert windows.variables == {"WARDKEEP_QUESTION": text}
    assert "&lt;b&gt;bold&lt;/b&gt; &#92;n" in kde.arguments[5]
