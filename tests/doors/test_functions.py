"""Guarded functions in this process, with a real daemon."""

import asyncio
import collections
import dataclasses
import inspect
import multiprocessing
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import Annotated

import attrs
import pytest

import wardkeep
from tests.support.client import Proxy
from tests.support.remote import soon
from tests.support.world import eventually

REDACTING = "rules: [{id: private, when: {tool: 'read_*'}, then: redact}]"


@pytest.fixture(autouse=True)
def _in_the_project(world, monkeypatch):
    monkeypatch.chdir(world.project)


@wardkeep.guard
def write_file(path: Path, content: str = "") -> int:
    """Write a file."""
    return Path(path).write_text(content)


@wardkeep.guard(name="write_file", server="notes")
async def save(path, **options):
    return Path(path).write_text(options["content"])


def test_harmless_call_runs_and_a_refused_one_does_not(world):
    world.policy("rules: [{id: keep, when: {path: '~/Documents/**'}, then: deny, because: It is precious.}]")
    assert write_file(Path("notes.md"), "hello") == 5
    with pytest.raises(wardkeep.RefusedError, match="It is precious") as refusal:
        write_file(world.outside)
    assert (refusal.value.rule, world.outside.read_text()) == ("keep", "the only copy")
    first, second = world.log()
    assert (first["arguments"], first["outcome"]) == ({"path": "notes.md", "content": "hello"}, "ok")
    assert (second["arguments"]["content"], second["session"]) == ("", first["session"])


def test_signature_and_kind_are_kept():
    assert (write_file.__name__, write_file.__doc__) == ("write_file", "Write a file.")
    assert str(inspect.signature(write_file)).endswith("Path, content: str = '') -> int")
    assert (inspect.iscoroutinefunction(save), inspect.iscoroutinefunction(write_file)) == (True, False)


def test_call_waits_for_the_person_and_holds_up_no_other_thread(world, person):
    held = soon(write_file, world.outside, "new")
    question = person.next_question()
    assert write_file("notes.md") == 0
    person.answer("once", question)
    assert (held.result(), world.outside.read_text()) == (3, "new")


def test_waiting_coroutine_holds_up_no_other_and_never_runs_once_cancelled(world, person):
    async def agent():
        held = asyncio.create_task(save(world.outside, content="new"))
        await asyncio.to_thread(person.next_question)
        assert await save("notes.md", content="hello") == 5
        held.cancel()

    asyncio.run(agent())
    eventually(lambda: not person.open_questions())
    assert world.outside.read_text() == "the only copy"
    assert [(call["server"], call["tool"]) for call in world.log()] == [("notes", "write_file")] * 2


def test_coroutine_that_is_cancelled_just_after_its_release_is_on_record_as_cancelled(world):
    async def agent():
        await save("first.md", content="hello")
        cancelled = asyncio.create_task(save("second.md", content="hello"))
        await asyncio.sleep(0)
        eventually(lambda: len(world.log()) == 2)  # This blocks the loop, so the verdict is not heard.
        cancelled.cancel()

    asyncio.run(agent())
    eventually(lambda: [call["outcome"] for call in world.log()] == ["ok", "cancelled"])
    assert not world.path("second.md").exists()


def test_methods_are_judged_without_their_object_or_ignored_parameters(world):
    @dataclasses.dataclass
    class Page:
        path: Path
        tags: frozenset = frozenset({b"a"})

    class Notes:
        @wardkeep.guard(ignore=["cache"], on_refusal=str)
        def read_file(self, page, cache=None):
            return page.path.read_text()

        @wardkeep.guard
        @classmethod
        def get_count(cls, limit=float("inf")):
            looped = [cls]
            looped.append(looped)
            return looped

    assert Notes().read_file(Page(world.key), cache={"big": 1}).startswith("Wardkeep refused")
    assert Notes.get_count()[0] is Notes
    expected = [{"page": {"path": str(world.key), "tags": ["a"]}}, {"limit": "inf"}]
    assert [call["arguments"] for call in world.log()] == expected


@pytest.mark.parametrize(
    "kind", [collections.namedtuple("Page", "path note"), attrs.make_class("Page", ["path", "note"]), SimpleNamespace]
)
def test_record_of_any_common_kind_is_judged_and_redacted_field_by_field(world, kind):
    world.policy(REDACTING)
    read_file = wardkeep.guard(name="read_file")(lambda page: page)
    with pytest.raises(wardkeep.RefusedError, match="credential-store"):
        read_file(kind(path=world.key, note=""))
    page = read_file(kind(path="notes.md", note="ask ada@lovelace.org"))
    assert (type(page), page.path) == (kind, "notes.md") and "lovelace" not in page.note


def test_generator_hides_neither_an_argument_nor_a_result(world):
    read_files = wardkeep.guard(name="read_files")(lambda paths: (path.read_text() for path in paths))
    with pytest.raises(wardkeep.RefusedError, match="give a list instead"):
        read_files(world.key.parent.glob("*"))
    notes = world.write("notes.md", "ask ada@lovelace.org")
    assert list(read_files([notes])) == ["ask ada@lovelace.org"]
    world.policy(REDACTING)
    with pytest.raises(wardkeep.RefusedError, match="withheld its result"):
        read_files([notes])


def test_async_function_may_have_an_async_on_refusal(world):
    async def explain(error):
        return error.rule

    guarded = wardkeep.guard(name="read_file", on_refusal=explain)(save.__wrapped__)
    assert asyncio.run(guarded(world.key)) == "credential-store"


def test_functions_own_error_is_recorded_and_goes_on(world):
    with pytest.raises(IsADirectoryError):
        write_file(world.write("folder/a").parent)
    eventually(lambda: [call["outcome"] for call in world.log()] == ["error"])


def test_it_fails_closed(world, monkeypatch):
    deep = []
    for _ in range(200):
        deep = [deep]
    with pytest.raises(wardkeep.RefusedError, match="cannot be written as JSON"):
        write_file("notes.md", deep)
    with pytest.raises(wardkeep.RefusedError, match="nobody answered"):
        wardkeep.guard(deadline=2.5)(write_file.__wrapped__)(world.outside)
    monkeypatch.setenv("WARDKEEP_HOME", str(world.outside / "state"))
    with pytest.raises(wardkeep.RefusedError, match="cannot write to the state folder"):
        write_file("notes.md")
    assert not world.path("notes.md").exists()


def test_it_outlives_the_daemon_and_works_in_a_forked_child(world):
    write_file("a.md")
    world.kill_daemon()
    write_file("b.md")
    child = multiprocessing.get_context("fork").Process(target=write_file, args=("c.md",))
    child.start()
    child.join()
    assert sorted(path.name for path in world.project.iterdir()) == ["a.md", "b.md", "c.md"]


def test_what_cannot_be_guarded_is_an_error_at_once():
    def pages():
        yield

    for attempt, problem in [
        (lambda: wardkeep.guard(pages), "yields"),
        (lambda: wardkeep.guard("name"), "give options by name"),
        (lambda: wardkeep.guard(ignore=["pth"])(write_file), "no parameter 'pth'"),
        (lambda: wardkeep.guard(deadline=float("inf")), "finite number"),
        (lambda: wardkeep.guard(name=pages), "must be strings"),
        (lambda: wardkeep.guard(on_refusal="Refused."), "takes the error"),
        (lambda: wardkeep.check(["ls", "-l"]), "as one string"),
        (lambda: wardkeep.check("read_file", "notes.md"), "a dictionary"),
    ]:
        with pytest.raises((TypeError, ValueError), match=problem):
            attempt()


def test_check_gives_a_verdict_and_changes_nothing_even_inside_an_event_loop(world):
    async def agent():
        return wardkeep.check("read_file", {"path": world.key.name}, cwd=world.key.parent)

    assert asyncio.run(agent()).rule == "credential-store"
    assert wardkeep.check("write_file", {"path": world.outside, "content": ""}).decision == "ask"
    assert wardkeep.check("ls").decision == world.shell("ls").decision
    assert not world.state.exists()


def test_importing_the_package_stays_light():
    code = "import sys, wardkeep; sys.exit('typing' in sys.modules)"
    source = str(Path(wardkeep.__file__).parents[1])
    assert subprocess.run([sys.executable, "-S", "-c", code], env={"PYTHONPATH": source}, check=False).returncode == 0


def test_agent_shares_a_session_with_the_proxies_that_it_starts_and_with_no_other_agent(world, proxy):
    proxy.call("get_x")
    write_file("notes.md")
    Proxy(world).call("get_y")
    code = "import wardkeep; wardkeep.guard(name='get_z')(lambda: 0)()"
    subprocess.run([sys.executable, "-c", code], env=world.env, check=True)
    before, own, after, other = (call["session"] for call in world.log())
    assert before == own == after != other


class InjectedToolArg:
    """LangChain's mark for what the framework fills in. tests/real has the real ones."""


class InjectedState(InjectedToolArg):
    pass


Chat = Annotated[dict, InjectedState()]


@pytest.mark.parametrize(
    "annotation",
    [Annotated[dict, InjectedState], Chat, Chat | None, "Chat", "Annotated[NotImportedHere, InjectedState('chat')]"],
    ids=range(5),
)
def test_only_what_the_model_chose_is_judged_and_recorded(world, person, annotation):
    def frobnicate(order, chat):
        return chat["said"]

    frobnicate.__annotations__ = {"chat": annotation}
    guarded = wardkeep.guard(frobnicate)
    world.policy("approval: {timeout: 0s}")
    with pytest.raises(wardkeep.RefusedError):
        guarded(7, {"said": "my card is 4111 1111 1111 1111"})
    person.answer("once")
    assert guarded(7, {"said": "and one more thing"}) == "and one more thing"
    assert [call["arguments"] for call in world.log()] == [{"order": 7}] * 2


def test_injected_target_is_judged_all_the_same(world):
    @wardkeep.guard
    def read_file(path: Annotated[str, InjectedToolArg]):
        return "the key"

    with pytest.raises(wardkeep.RefusedError) as refusal:
        read_file(str(world.key))
    assert refusal.value.rule == "credential-store"
