"""While the person is away, what undo can take back runs, and the rest is kept as questions."""

import shutil
import time

import pytest
from msgspec.structs import replace

from wardkeep.approvals.away import Cap, Leaving
from wardkeep.approvals.questions import Answer


def leave(gate, **how):
    gate.gate.memory.absences.start(Leaving(seconds=3600, **how))


def pays(gate, **arguments):
    return not gate.judge(gate.call("mcp__stripe__create_refund", **arguments)).verdict.refuses


@pytest.mark.slow
def test_a_night_through_the_command_and_the_daemon(world):
    world.commit({"README.md": ""})
    chapter = world.write("drafts/chapter.md", "the only copy")
    assert "Away from ~/app" in world.run("away", "8h", "--cap", "20eur").stdout
    world.run("stop")
    assert world.json_lines("away", "--json")[0]["cap"] == {"amount": 20, "currency": "eur"}
    assert world.submit("Bash", command="rm -rf drafts")["decision"] == "allow"
    shutil.rmtree(chapter.parent)
    told = world.submit("Bash", command="npm publish")["message"]
    assert "they are away" in told and "Go on with other work" in told
    assert [one["arguments"]["command"] for one in world.json_lines("approvals", "list", "--json")] == ["npm publish"]
    assert world.log()[0]["approver"] == "away"
    world.run("undo", "--last", "--yes")
    assert chapter.read_text() == "the only copy"
    assert "Back in ~/app" in world.run("away", "off").stdout
    assert not world.json_lines("away", "--json")
    world.run("export", "--out", world.path("bundle.json"))
    assert all(f'"status":"{word}"' in world.path("bundle.json").read_text() for word in ("away", "back"))


def test_only_what_undo_can_wholly_take_back_runs(world, gate):
    world.policy("undo: {max_size: 1MB}\nrules: [{when: {path: mine}, then: ask}, {when: {path: never}, then: deny}]")
    for name in ("drafts/a", "mine/a", "never/a"):
        world.write(name, "the only copy")
    world.write("large/a", "x" * 2_000_000)
    leave(gate)
    allowed = ["rm -rf drafts", "echo x > ~/Documents/thesis.txt", "echo x > ~/Documents/new.txt"]
    refused = [
        "rm -rf large", "rm -rf mine", "rm -rf never", "rm -rf drafts && npm publish", "rm -rf $WHAT",
        "echo x >> ~/.bashrc", "sudo rm -rf drafts", "dropdb shop", "git clone https://example.com/a ~/Documents/a",
        "runpodctl create pod", "cat ~/.ssh/id_ed25519", "tar xf a.tar -C ~/Documents", "cp -r drafts ~/Documents/d",
        "unzip a.zip -d ~/Documents/z",
    ]  # fmt: skip
    for command in allowed + refused:
        verdict = gate.judge(replace(gate.call("Bash", command=command), client_can_ask=True)).verdict
        assert verdict.decision == ("allow" if command in allowed else "deny"), command


def test_it_holds_for_its_project_until_it_ends_and_not_against_a_no(world, gate, monkeypatch):
    world.policy("approval: {timeout: 0s}")
    world.write("drafts/a", "the only copy")
    world.write("notes/a", "the only copy")
    leave(gate, project=str(world.path("~/other")))
    gate.gate.questions.answer(gate.shell("rm -rf notes").question, Answer("deny", "terminal"))
    leave(gate, project=str(world.project))
    assert not gate.shell("rm -rf drafts").verdict.refuses
    assert gate.shell("rm -r ./notes").verdict.refuses
    later = time.time() + 3601
    monkeypatch.setattr(time, "time", lambda: later)
    assert gate.shell("rm -rf drafts").verdict.refuses


@pytest.mark.parametrize("rules", ["", "rules: [{when: {effect: money.spend}, then: allow}]"])
def test_spending_runs_up_to_the_cap_whatever_else_allows_it(world, gate, rules):
    world.policy(f"version: 1\n{rules}")
    gate.gate.switches.snooze(600)
    leave(gate, cap=Cap.read("$50"))
    assert not pays(gate, amount=1, currency="btc") and not pays(gate)
    assert pays(gate, amount=30, currency="USD")
    gate.restart()
    assert not pays(gate, amount=30)
    assert pays(gate, amount=20)
    gate.gate.questions.answer(gate.gate.questions.questions()[-1].id, Answer("always", "terminal"))
    assert pays(gate, amount=30)
    assert not pays(gate, amount=30)


@pytest.mark.parametrize("command", ["wardkeep away 8h", "python -m wardkeep away 8h --all", "uvx wardkeep away off"])
def test_no_agent_can_start_or_end_it(gate, command):
    leave(gate)
    assert gate.shell(command).verdict.rule == "guard"


@pytest.mark.parametrize("words", ["0", "8", "9w", "8h --cap lots", "8h --project ~", "8h --project nowhere"])
@pytest.mark.slow
def test_bad_input_starts_nothing(world, words):
    world.run("away", *words.split(), status=2)
    assert not world.json_lines("away", "--json")


def test_a_no_to_a_new_file_stands_however_the_write_is_spelt(world, gate):
    world.policy("approval: {timeout: 0s}")
    asked = gate.shell("echo x > ~/Documents/new.txt").question
    assert gate.gate.questions.get(asked).undoable
    gate.gate.questions.answer(asked, Answer("deny", "terminal"))
    leave(gate)
    assert not gate.shell("echo x > ~/Documents/other.txt").verdict.refuses
    write = gate.call("Write", file_path=str(world.path("~/Documents/new.txt")), content="x")
    assert gate.judge(write).verdict.refuses
    again = gate.shell("printf x >> ~/Documents/new.txt")
    assert again.verdict.refuses
    gate.gate.questions.answer(again.question, Answer("once", "terminal"))
    assert not gate.shell("touch ~/Documents/new.txt").verdict.refuses


def test_a_no_to_a_payment_stands_though_its_note_changes(world, gate):
    world.policy("approval: {timeout: 0s}")
    assert not pays(gate, amount=30, reason="late")
    gate.gate.questions.answer(gate.gate.questions.questions()[-1].id, Answer("deny", "terminal"))
    leave(gate, cap=Cap.read("100"))
    assert not pays(gate, amount=30, reason="very late")
    assert pays(gate, amount=5, reason="late")


@pytest.mark.slow
def test_an_unset_variable_neither_widens_a_yes_nor_drops_a_cap(world):
    world.policy("approval: {timeout: 0s}")
    world.submit("Bash", command="npm publish")
    for option in ("--project", "--in-session"):
        world.run("approvals", "allow", "--rule", "publish", option, "", "--yes", status=2)
    assert len(world.json_lines("approvals", "list", "--json")) == 1
    for option in ("--project", "--cap"):
        world.run("away", "8h", option, "", status=2)
    assert not world.json_lines("away", "--json")
    [started] = world.json_lines("away", "8h", "--cap", "20", "--json")
    assert started["since"].endswith("Z") and started["since"] < started["until"]
    assert "cap of 20 usd has ended" in world.run("away", "9h").stdout


@pytest.mark.parametrize("command", ["npm publish", "terraform destroy", "git push --force origin main"])
def test_a_no_stands_in_a_snooze_when_the_command_comes_inside_another(world, gate, command):
    world.policy("approval: {timeout: 0s}")
    gate.gate.questions.answer(gate.shell(command).question, Answer("deny", "terminal"))
    gate.gate.switches.snooze(600)
    assert gate.shell(f"echo again && {command} 2>&1 | tail").verdict.refuses
    assert not gate.shell("cargo publish").verdict.refuses
