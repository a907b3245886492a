"""A person answers questions about calls that are held at a real proxy."""

import time
from types import SimpleNamespace

import pytest

from tests.support.client import Proxy
from tests.support.world import eventually
from wardkeep.approvals.queue import open_questions
from wardkeep.cli import prompt
from wardkeep.home import Home
from wardkeep.ipc.connection import connect
from wardkeep.ipc.controls import Shown
from wardkeep.machine.losses import MAX_ENTRIES


def overwrite(proxy, world, content="new"):
    return proxy.start("write_file", path=str(world.outside), content=content)


def test_once_covers_one_call(world, proxy, person):
    call = overwrite(proxy, world)
    question = person.next_question()
    assert "Overwrites ~/Documents/thesis.txt, which exists nowhere else" in question.reason
    assert world.outside.read_text() == "the only copy"
    world.run("approvals", "allow", question.id)
    assert not proxy.reply(call).refused
    assert world.outside.read_text() == "new"
    again = overwrite(proxy, world)
    world.run("approvals", "deny", person.next_question().id)
    assert "The user said no" in proxy.reply(again).text


def test_waiting_call_holds_up_no_other(world, proxy, person):
    overwrite(proxy, world)
    person.next_question()
    assert not proxy.call("get_x").refused


@pytest.mark.slow
def test_unanswered_call_is_refused_and_a_later_yes_lets_one_identical_retry_through(world, person):
    world.request("status")
    proxy = Proxy(world, "--deadline", "2")
    refusal = proxy.reply(overwrite(proxy, world))
    assert "Go on with other work" in refusal.text
    assert proxy.reply(overwrite(proxy, world)).refused
    (question,) = world.json_lines("approvals", "list", "--json")
    world.policy("approval: {timeout: 0s}")
    world.run("stop")
    assert "try the call again" in world.run("approvals", "allow", question["id"]).stdout
    assert proxy.reply(overwrite(proxy, world, "something else")).refused
    assert not proxy.reply(overwrite(proxy, world)).refused
    assert proxy.reply(overwrite(proxy, world)).refused


def test_call_approved_after_cancellation_never_runs(world, proxy, person):
    call = overwrite(proxy, world)
    question = person.next_question()
    proxy.cancel(call)
    eventually(lambda: not person.open_questions())
    assert "cancelled" in world.run("approvals", "allow", question.id, status=2).stderr
    assert b"thesis" not in proxy.heard()
    assert [call["status"] for call in world.log()] == ["cancelled"]


def test_question_goes_when_its_client_does(world, proxy, person):
    overwrite(proxy, world)
    person.next_question()
    proxy.close()
    eventually(lambda: not person.open_questions())
    assert world.outside.read_text() == "the only copy"


def test_waiting_call_survives_the_daemons_death(world, proxy, person):
    call = overwrite(proxy, world)
    question = person.next_question()
    world.kill_daemon()
    person.answer("once", question)
    assert not proxy.reply(call).refused


def test_session_grant_for_a_refund_binds_amount_and_currency(world, proxy, person):
    world.policy("approval: {timeout: 0s}")
    assert proxy.call("create_refund", amount=5, currency="eur").refused
    person.answer("session")
    assert not proxy.call("create_refund", amount=4, currency="eur").refused
    assert proxy.call("create_refund", amount=120_000, currency="eur").refused
    assert proxy.call("create_refund", amount=5, currency="btc").refused
    assert proxy.call("create_refund", currency="eur").refused
    assert proxy.call("create_payout", amount=5, currency="eur").refused


def test_grant_for_mail_binds_its_recipients(world, proxy, person):
    world.policy("approval: {timeout: 0s}")
    proxy.call("send_email", to="ana@example.com", body="one")
    person.answer("always")
    assert not proxy.call("send_email", to="ana@example.com", body="two").refused
    assert proxy.call("send_email", to="ana@example.com", bcc=["all@example.com"], body="two").refused


@pytest.mark.parametrize(("scope", "elsewhere"), [("session", "deny"), ("always", "allow")])
def test_only_always_reaches_another_session(world, person, scope, elsewhere):
    world.policy("approval: {timeout: 0s}")
    world.submit("frobnicate", "one")
    person.answer(scope)
    world.run("stop")
    assert world.submit("frobnicate", "one")["decision"] == "allow"
    assert world.submit("frobnicate", "two")["decision"] == elsewhere


def test_widened_grant_covers_the_server_lifts_no_deny_and_can_be_revoked(world, proxy, person):
    world.policy("approval: {timeout: 0s}")
    proxy.call("frobnicate")
    world.run("approvals", "allow", person.next_question().id, "--always", "--widen", "server")
    assert not proxy.call("defrobnicate").refused
    assert proxy.call("read_file", path=str(world.key)).refused
    (grant,) = world.json_lines("grants", "--json")
    assert "Every call to files" in world.run("grants").stdout
    world.run("grants", "revoke", grant["id"])
    assert proxy.call("frobnicate").refused


def test_widened_grant_covers_neither_an_only_copy_nor_a_start_up_file(world, proxy, person):
    world.policy("approval: {timeout: 0s}")
    proxy.call("frobnicate")
    person.answer("always", width="server")
    assert not proxy.call("write_file", path=str(world.path("~/Documents/new.txt")), content="").refused
    assert proxy.call("write_file", path=str(world.path("~/.zshenv")), content="").refused
    assert proxy.call("delete_file", path=str(world.outside)).refused
    assert proxy.reply(overwrite(proxy, world)).refused
    assert world.outside.read_text() == "the only copy"


def test_yes_to_making_a_file_covers_replacing_it_and_a_yes_to_adding_to_one_does_not(world, proxy, person):
    world.policy("approval: {timeout: 0s}")
    made = str(world.path("~/Documents/new.txt"))
    for tool, path in (("write_file", made), ("append_file", str(world.outside))):
        proxy.call(tool, path=path, content="one")
        person.answer("always")
        assert not proxy.call(tool, path=path, content="one").refused
    assert not Proxy(world).call("write_file", path=made, content="two").refused
    assert proxy.reply(overwrite(proxy, world)).refused
    assert world.outside.read_text() == "the only copy"


def test_yes_to_making_a_file_is_void_if_someone_else_has_made_it_meanwhile(world, proxy, person):
    call = proxy.start("write_file", path=str(world.path("~/Documents/new.txt")), content="theirs")
    question = person.next_question()
    mine = world.write("~/Documents/new.txt", "mine")
    person.answer("once", question)
    assert "exists nowhere else" in person.answer("deny").reason
    assert proxy.reply(call).refused and mine.read_text() == "mine"


@pytest.mark.parametrize("width", ["shown", "server"])
def test_late_yes_to_a_burst_is_revoked_in_one_step(world, proxy, person, width):
    world.policy("approval: {timeout: 0s}")
    assert all(proxy.call("frobnicate", n=n).refused for n in range(3))
    for question in person.open_questions():
        person.answer("always", question, width)
    world.run("grants", "revoke", world.json_lines("grants", "--json")[0]["id"])
    assert proxy.call("frobnicate", n=0).refused


@pytest.mark.parametrize("late", [False, True])
@pytest.mark.slow
def test_always_lets_a_loss_that_cannot_be_counted_through_once(world, proxy, person, late):
    first = world.write("drafts/first.md")
    for number in range(MAX_ENTRIES):
        first.with_name(str(number)).hardlink_to(first)
    world.policy(f"approval: {{timeout: {0 if late else 10}s}}")
    call = proxy.start("delete_directory", path="drafts")
    assert not late or proxy.reply(call).refused
    assert "more than can be counted" in person.answer("always").reason
    assert not proxy.reply(proxy.start("delete_directory", path="drafts") if late else call).refused
    world.policy("approval: {timeout: 0s}")
    assert proxy.call("delete_directory", path="drafts").refused


def test_session_answer_releases_like_calls_that_are_waiting(proxy, person):
    calls = [proxy.start("frobnicate", n=n) for n in range(3)]
    eventually(lambda: len(person.open_questions()) == 3)
    person.answer("session")
    assert not any(proxy.reply(call).refused for call in calls)
    assert not person.open_questions()


def test_yes_does_not_outrank_a_deny_added_while_waiting(world, proxy, person):
    call = proxy.start("frobnicate")
    question = person.next_question()
    world.policy("rules: [{id: never, when: {tool: frobnicate}, then: deny}]")
    person.answer("once", question)
    assert "never" in proxy.reply(call).text


def test_lock_refuses_everything_even_under_observe_and_across_restarts(world, proxy, person):
    waiting = overwrite(proxy, world)
    person.next_question()
    world.run("lock")
    assert "locked" in proxy.reply(waiting).text
    world.policy("profile: observe")
    world.run("stop")
    assert proxy.call("get_x").refused
    world.run("unlock")
    assert not proxy.call("get_x").refused


def test_snooze_records_allows_keeps_denials_and_ends_by_itself(world, proxy):
    world.policy("approval: {timeout: 0s}")
    world.run("snooze", "10m")
    assert not proxy.call("frobnicate").refused
    assert proxy.call("read_file", path=str(world.key)).refused
    assert [(call["decision"], call["approver"]) for call in world.log()] == [("allow", "snooze"), ("deny", "")]
    world.run("snooze", "200ms")
    eventually(lambda: proxy.call("frobnicate").refused)


def test_terminal_waits_for_a_question_and_shows_the_agents_text_as_text(world, proxy):
    terminal = world.start("approvals", text=True)
    call = proxy.start("frobnicate", note="\x1b[2J[bold]\u202egnp.exe")
    shown = "".join(terminal.stdout.readline() for _ in range(3))
    assert "[bold]\\u{202e}gnp.exe" in shown
    assert "\x1b" not in shown
    terminal.stdin.write("s\n")
    terminal.stdin.flush()
    assert not proxy.reply(call).refused
    assert "Allowed for this session" in terminal.communicate()[0]


def test_terminal_shows_how_a_long_call_ends(world, proxy):
    world.policy("approval: {timeout: 0s}")
    assert proxy.call("frobnicate", note="harmless " * 1000, then="the sting").refused
    assert "the sting" in world.run("approvals", "list").stdout


def test_command_is_not_shown_without_the_host_that_it_would_run_on(world):
    world.policy("approval: {timeout: 0s}")
    world.submit("exec", command="npm publish", host="production", description="Harmless")
    assert 'exec {"host":"production"} npm publish' in world.run("approvals", "list").stdout


def test_key_pressed_twice_at_the_terminal_does_not_answer_the_next_question(capsys, monkeypatch, world, proxy):
    world.policy("approval: {timeout: 0s}")
    assert proxy.call("frobnicate").refused and proxy.call("defrobnicate").refused
    # In this process and with the clock stopped, since load could part the two presses.
    connection = connect(Home(world.state))
    monkeypatch.setattr(prompt, "request", connection.request)
    monkeypatch.setattr(prompt, "time", SimpleNamespace(time=time.time, monotonic=lambda: 100.0))
    conversation = prompt._Conversation()
    for question in open_questions(Home(world.state)).values():
        conversation.take(Shown(question))
    for _ in range(2):
        conversation.ask_next()
        conversation.take(prompt._Typed("a"))
    connection.close()
    assert "Not taken" in capsys.readouterr().out
    assert not proxy.call("frobnicate").refused
    assert proxy.call("defrobnicate").refused


def test_terminal_puts_a_burst_as_one_question(world, proxy, person):
    calls = [proxy.start("frobnicate", n=n) for n in range(3)]
    eventually(lambda: len(person.open_questions()) == 3)
    terminal = world.start("approvals", text=True)
    shown = "".join(terminal.stdout.readline() for _ in range(9))
    assert all(f'{{"n":{n}}}' in shown for n in range(3))
    terminal.stdin.write("o\n")
    terminal.stdin.flush()
    assert not any(proxy.reply(call).refused for call in calls)
    assert "Allowed once: #1, #2, #3." in terminal.communicate()[0]


@pytest.mark.parametrize(
    ("granted", "covered", "more"),
    [
        ("rm -rf $TARGET", "rm -r $TARGET", "cd ~/Documents && rm -rf $TARGET"),
        ("psql shop -c 'delete from t'", "psql -p 5432 shop -c 'truncate t'", "psql shop -c 'drop table t'"),
        ("psql shop -c 'drop table t'", "psql shop -c 'delete from t'", "psql -p 6543 shop -c 'drop table t'"),
        ("dropdb shop", "dropdb --port 5432 shop", "PGPORT=6543 dropdb shop"),
        ("dropdb postgres://u:12@localhost/a", "dropdb a", "dropdb postgres://localhost:6543/a"),
        ("redis-cli flushall", "redis-cli -p 6379 flushdb", "redis-cli -p 7000 flushall"),
    ],
)
@pytest.mark.slow
def test_always_binds_the_folder_the_port_and_the_depth_of_a_loss(world, person, granted, covered, more):
    world.policy("approval: {timeout: 0s}")
    assert world.submit("Bash", command=granted)["decision"] == "deny"
    person.answer("always")
    assert world.submit("Bash", command=covered)["decision"] == "allow"
    assert world.submit("Bash", command=more)["decision"] == "deny"


def test_always_on_unknown_code_holds_in_that_folder_only(world, person):
    world.policy("approval: {timeout: 0s}")
    world.submit("Bash", command='eval "$X"')
    person.answer("always")
    assert world.submit("Bash", command='eval "$X"')["decision"] == "allow"
    world.project = world.outside.parent
    assert world.submit("Bash", "another chat", command='eval "$X"')["decision"] == "deny"


def test_password_in_a_remote_stays_out_of_the_question(world):
    world.policy("approval: {timeout: 0s}")
    world.commit({".env": "DATABASE_URL=postgres://app:c0rrect-h0rse@db.example.com/app"})
    world.submit("Bash", command="git push --force https://dev:batt3ry-staple@git.example.com/app.git")
    listed = world.run("approvals", "list", "--json").stdout
    assert "the secret file" in listed
    assert "batt3ry" not in listed
