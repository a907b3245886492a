"""An app's own questions, its sessions and its policy file, with a real daemon."""

import asyncio
import pkgutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import wardkeep
from tests.support.world import eventually
from wardkeep.doors.steps import in_tool_call


@pytest.fixture(autouse=True)
def _in_the_project(world, monkeypatch):
    monkeypatch.chdir(world.project)


class Shop:
    """`choices` are what `on_ask` returns, in turn, and after them None."""

    def __init__(self, *choices):
        self.refunds, self.questions = [], []
        choices = list(choices)

        def on_ask(question):
            self.questions.append(question)
            return choices.pop(0) if choices else None

        @wardkeep.guard(effect="money.spend", target="order", amount="cents", on_ask=on_ask, on_refusal=str)
        def give_back(order="1001", cents=4200):
            self.refunds.append(cents)
            return "done"

        self.give_back = give_back

    def refund(self, customer, **arguments):
        with wardkeep.session(customer):
            return self.give_back(**arguments)


def calls(world):
    return [(call["conversation"], call["decision"], call["approver"]) for call in world.log()]


def test_app_answers_on_the_spot_and_each_choice_covers_what_it_says(world):
    shop = Shop("once", "deny", "session")
    assert shop.refund("ana") == "done"
    assert "said no" in shop.refund("ana")
    assert [shop.refund("ana"), shop.refund("ana", cents=100)] == ["done", "done"]
    assert len(shop.questions) == 3
    for refused in (shop.refund("ana", cents=4201), shop.refund("ana", order="1002"), shop.refund("bo")):
        assert "has not come yet" in refused
    assert shop.refunds == [4200, 4200, 100]
    question = shop.questions[0]
    assert (question.rule, question.tool, question.arguments["cents"]) == ("spend-money", "give_back", 4200)
    assert [(effect.kind, effect.amount) for effect in question.effects] == [("money.spend", 4200)]
    assert calls(world)[:3] == [("ana", "allow", "app"), ("ana", "deny", "app"), ("ana", "allow", "app")]


def test_late_answer_comes_from_another_process_after_a_restart_and_holds_for_its_own_session(world):
    shop = Shop()
    refusals = [shop.refund(name) for name in ("ana", "bo", "ana")]
    ana, bo, again = (question.ticket for question in shop.questions)
    assert ana == again != bo
    world.kill_daemon()
    script = "import sys, wardkeep; wardkeep.answer(sys.argv[1], 'once', by='maria')"
    subprocess.run([sys.executable, "-c", script, ana], env=world.env, check=True)
    assert "has not come yet" in shop.refund("bo")
    wardkeep.answer(bo, "deny", by="omar")
    assert "said no" in shop.refund("bo")
    assert shop.refund("ana") == "done"
    assert calls(world) == [("bo", "deny", "app:omar"), ("ana", "allow", "app:maria")]
    assert "has not come yet" in shop.refund("ana")
    assert shop.refunds == [4200]
    with pytest.raises(wardkeep.WardkeepError, match="no open question"):
        wardkeep.answer(ana, "once")

    assert ana not in wardkeep.redact(ana).text
    stored = b"".join(path.read_bytes() for path in world.state.glob("*.db*"))
    assert ana.rpartition("_")[2] not in f"{refusals} {shop.questions} {stored}"


def test_card_number_is_shown_to_whoever_answers_and_is_not_recorded(world):
    asked = []
    guard = wardkeep.guard(effect="money.spend", target="card", recipients="card", on_ask=asked.append, on_refusal=str)
    pay = guard(lambda card, cvv, note: "paid")
    pay("4539 1488 0343 6467", 737, "order 1001, was on 5555555555554444")
    pay(4539148803436467, 737, "")
    wardkeep.answer(asked[0].ticket, "deny")
    assert asked[0].arguments["card"] == "4539 1488 0343 6467"
    recorded = world.run("log", "--json").stdout
    assert "order 1001" in recorded
    assert [text for text in ("0343 6467", "03436467", "55554444", '"cvv":737', '"cvv": 737') if text in recorded] == []


@pytest.mark.parametrize(("text", "remedy"), [('{"version": 2}', "upgrade Wardkeep"), ("{", "delete it")])
def test_ticket_key_that_cannot_be_used_is_left_as_it_is(world, text, remedy):
    key = world.write("~/.wardkeep/keys/tickets.json", text)
    assert remedy in Shop("once").refund("ana")
    assert key.read_text() == text


def test_ticket_answers_only_the_question_that_it_was_made_for(world):
    world.policy("approval: {timeout: 0s}")
    agents = world.submit("Bash", command="npm publish")["question"]
    shop = Shop()
    shop.refund("ana")
    ticket = shop.questions[0].ticket
    for forged in (agents, f"wkt_{agents}_{ticket[-32:]}", ticket[:-32] + "0" * 32, "", None, "wkt_é"):
        with pytest.raises(wardkeep.WardkeepError, match="ticket"):
            wardkeep.answer(forged, "once")
    with pytest.raises(wardkeep.WardkeepError, match="choice"):
        wardkeep.answer(ticket, "always")
    assert len(world.json_lines("approvals", "list", "--json")) == 2


def test_agent_gains_nothing_by_answering_its_own_call_in_a_script(world):
    world.policy("approval: {timeout: 0s}")
    world.write("drafts/chapter.md", "the only copy")
    world.run("approvals", "deny", world.submit("Bash", command="rm -rf drafts")["question"])
    asked = world.submit("Bash", command="npm publish")["question"]

    pretend = wardkeep.guard(name="Bash", on_ask=lambda _: "session")(lambda command: "only judged")
    with wardkeep.session("chat-1"):
        assert [pretend("npm publish"), pretend("rm -rf drafts")] == ["only judged"] * 2
    assert world.submit("Bash", command="npm publish")["question"] == asked
    assert world.submit("Bash", command="rm drafts/chapter.md")["rule"] == "said-no"

    claiming = {"tool": "Bash", "pausing": {"can_ask": True}}
    for door in ("hook", "function"):
        origin = world.origin(door=door, conversation="chat-1")
        assert "for_app" not in world.request("judge", claiming | {"origin": origin}, b'{"command": "npm publish"}')


def test_step_that_is_run_again_repeats_neither_a_call_nor_a_question(world):
    world.policy("rules: [{when: {arguments: {amount: {max: 10}}}, then: allow}]")
    shop = Shop()

    def step():
        with in_tool_call("step-1"):
            return [shop.refund("ana", cents=cents) for cents in (5, 100, 200)]

    step()
    wardkeep.answer(shop.questions[0].ticket, "once")
    world.run("approvals", "deny", world.log()[-1]["question"])
    step()
    assert ["already" in text for text in step()] == [True] * 3
    assert (shop.refunds, len(shop.questions)) == ([5, 100], 2)


def test_replayed_call_is_told_that_it_ran_and_not_that_it_is_over_its_limit(world):
    world.policy("limits: [{when: {effect: money.spend}, sum: amount, max: 5000, per: day}]")
    shop = Shop("once")
    with in_tool_call("step-1"):
        assert shop.refund("ana") == "done"
        assert "already been made" in shop.refund("ana")


def test_session_follows_threads_and_the_jobs_of_a_shared_pool(world):
    note = wardkeep.guard(effect="nothing", name="note")(lambda whose: None)

    class Worker(threading.Thread):
        def run(self):
            note("di")

    async def in_executor():
        await asyncio.get_running_loop().run_in_executor(None, note, "ed")

    with ThreadPoolExecutor(1) as pool:
        for customer in ("ana", "bo"):
            with wardkeep.session(customer):
                list(pool.map(note, [customer]))
        pool.submit(note, whose="").result()
    threads = {"cy": threading.Timer(0, note, ["cy"]), "di": Worker(daemon=True)}
    for customer, thread in threads.items():
        with wardkeep.session(customer):
            thread.start()
            thread.join()
    with wardkeep.session("ed"):
        asyncio.run(in_executor())
    made = [(call["conversation"], call["arguments"]["whose"]) for call in world.log()]
    assert made == [(whose, whose) for whose in ("ana", "bo", "", "cy", "di", "ed")]


IN_PROCESS_POOL = """
import multiprocessing, wardkeep
from concurrent.futures import ProcessPoolExecutor

@wardkeep.guard(effect="nothing")
def note(): ...

with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
    for customer in ("ana", "bo"):
        with wardkeep.session(customer):
            pool.submit(note).result()
    for _ in range(2):
        pool.submit(note).result()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_forked_worker_does_not_keep_its_first_customer_and_a_call_outside_is_warned_of(world):
    done = subprocess.run([sys.executable, "-c", IN_PROCESS_POOL], env=world.env, capture_output=True, check=True)
    assert [call["conversation"] for call in world.log()] == ["ana", "bo", "", ""]
    assert done.stderr.count(b"outside any") == 1


@pytest.mark.parametrize(("is_daemon", "expected"), [(False, "ran"), (True, "outlived")])
def test_thread_that_outlives_its_block_keeps_the_session_unless_it_may_be_a_worker(world, is_daemon, expected):
    note = wardkeep.guard(effect="nothing", on_refusal=str)(lambda: "ran")
    block_has_ended, results = threading.Event(), []

    def work():
        block_has_ended.wait()
        results.append(note())
        with wardkeep.session("bo"):
            results.append(note())

    with wardkeep.session("ana"):
        (thread := threading.Thread(target=work, daemon=is_daemon)).start()
    block_has_ended.set()
    thread.join()
    assert expected in results[0] and results[1] == "ran"
    assert [call["conversation"] for call in world.log()] == ["ana", "bo"]


def test_on_ask_that_runs_out_of_answers_does_not_hang_an_async_call():
    @wardkeep.guard(effect="publish", on_ask=lambda _: next(iter([])))
    async def publish(): ...

    with pytest.raises(RuntimeError, match="StopIteration"):
        asyncio.run(asyncio.wait_for(publish(), 60))


@pytest.mark.slow
def test_on_ask_may_be_plain_or_async_and_holds_up_no_other_conversation(world):
    everyone_is_asked = threading.Barrier(200, timeout=60)

    def wait_for_all(_):
        everyone_is_asked.wait()
        return "once"

    async def say_yes(_):
        return "once"

    async def notify(to):
        return to

    async def converse(customer, on_ask):
        async with wardkeep.session(customer):
            return await wardkeep.guard(effect="message.send", on_ask=on_ask)(notify)("ana@example.com")

    async def main():
        plain = [converse(number, wait_for_all) for number in range(200)]
        identical = [converse("ana", say_yes) for _ in range(10)]
        inside_a_loop = wardkeep.guard(effect="publish", on_ask=say_yes)(lambda: "published")()
        return [*await asyncio.gather(*plain, *identical), inside_a_loop]

    assert asyncio.run(main()) == [*["ana@example.com"] * 210, "published"]
    eventually(lambda: [call["outcome"] for call in world.log()] == ["ok"] * 211)
    assert len({call["session"] for call in world.log()}) == 202


def test_what_on_ask_raises_passes_through_and_a_wrong_choice_is_no_yes(world):
    def publish(on_ask):
        return wardkeep.guard(effect="publish", on_ask=on_ask, on_refusal=str)(lambda: pytest.fail("it ran"))()

    with pytest.raises(ZeroDivisionError):
        publish(lambda _: 1 / 0)
    for wrong in (True, "yes", "always", {"choice": "once"}):
        with pytest.raises(ValueError, match="on_ask must return"):
            publish(lambda _, wrong=wrong: wrong)
    assert len(world.json_lines("approvals", "list", "--json")) == 1


@pytest.mark.parametrize("effect", ["file.delete", "git.discard", "git.rewrite", "db.destroy", "cloud.destroy"])
def test_declared_loss_is_asked_about_though_its_target_is_unknown(effect):
    with pytest.raises(wardkeep.RefusedError, match="has not come yet"):
        wardkeep.guard(effect=effect, on_ask=lambda _: None)(lambda: pytest.fail("it ran"))()


def test_yes_does_not_cover_a_loss_that_grew_while_the_app_asked(world):
    world.write("drafts/one.md", "the only copy")
    asked = []

    def on_ask(question):
        asked.append(question.reason)
        world.write("drafts/two.md", "another")
        return "once" if len(asked) == 1 else None

    with pytest.raises(wardkeep.RefusedError):
        wardkeep.guard(effect="file.delete", on_ask=on_ask)(lambda path: None)("drafts")
    assert ["two.md" in reason for reason in asked] == [False, True]


def test_named_policy_applies_whoever_started_the_daemon_and_one_that_cannot_be_read_refuses(world, monkeypatch):
    look_up = wardkeep.guard(effect="db.read", on_refusal=lambda error: error.rule)(lambda: "found")
    assert look_up() == "found"
    named = world.write("deploy/policy.yaml", "rules: [{id: closed, when: {effect: db.read}, then: deny}]")
    monkeypatch.setenv("WARDKEEP_POLICY", "deploy/policy.yaml")
    assert (look_up(), wardkeep.check("psql -c 'select 1'").rule) == ("closed", "closed")
    named.unlink()
    assert look_up() == "cannot-judge"
    monkeypatch.setenv("WARDKEEP_POLICY", str(world.write("broken.yaml", "rules: [")))
    assert look_up() == "cannot-judge"


def test_policy_that_a_hook_names_can_only_tighten(world):
    world.policy("approval: {timeout: 0s}")
    named = world.write("own.yaml", "{profile: observe, rules: [{id: no-ls, when: {command: ls}, then: deny}]}")
    call = {"tool": "Bash", "origin": world.origin(door="hook", conversation="chat-1", policy=str(named))}
    judged = [world.request("judge", call, b'{"command": "%s"}' % text) for text in (b"npm publish", b"ls")]
    assert [(one["decision"], one["rule"]) for one in judged] == [("deny", "publish"), ("deny", "no-ls")]


def test_list_of_tools_is_guarded_and_its_guesses_are_listed(world, caplog):
    def get_reset_link(email): ...
    def remove_from_cart(item): ...
    def read_file(path): ...

    tools = wardkeep.guard_tools([get_reset_link, remove_from_cart, read_file], {"get_reset_link": "db.read"})
    assert list(tools.guessed) == ["remove_from_cart", "read_file"]
    assert tools.guessed["read_file"] == "file.read"
    assert "remove_from_cart: " in caplog.text
    assert tools[0]("ana@example.com") is None
    assert tools[2](world.key).startswith("Wardkeep refused")


def pay(cents, to): ...


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda: wardkeep.guard(effect="money.send"), 'did you mean "money.spend"'),
        (lambda: wardkeep.guard(amount="cents"), "need an effect"),
        (lambda: wardkeep.guard(effect="db.write", amount="cents"), "no amount"),
        (lambda: wardkeep.guard(effect="money.spend", amount="cent")(pay), "it has cents, to"),
        (lambda: wardkeep.guard(effect="money.spend", amount="cents", ignore="cents")(pay), "no judged parameter"),
        (lambda: wardkeep.guard(on_ask="once"), "on_ask must be a function"),
        (lambda: wardkeep.guard_tools([pay], {"pai": "nothing"}), 'did you mean "pay"'),
        (lambda: wardkeep.guard_tools([pay], {"pay": {"kind": "nothing"}}), "the options are"),
        (lambda: wardkeep.guard_tools([wardkeep.guard(pay)]), "guarded already"),
        (lambda: wardkeep.guard_tools([object()]), "neither a function"),
        (lambda: wardkeep.guard_tools([pay], pause=True), "names the framework"),
        (lambda: wardkeep.session(None), "must be a string"),
        (lambda: wardkeep.session(" "), "characters"),
    ],
)
def test_slip_is_an_error_at_start_up(slip, message):
    with pytest.raises((TypeError, ValueError), match=message):
        slip()


def test_no_module_has_a_public_name_which_importing_it_would_take():
    modules = {module.name for module in pkgutil.iter_modules(wardkeep.__path__)}
    assert modules.isdisjoint(wardkeep.__all__)
