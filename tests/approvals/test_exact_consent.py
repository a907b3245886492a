"""No call runs on a yes that was given to another: random days of several agents, held against a plain model."""

import asyncio
import shutil
from collections import Counter
from typing import NamedTuple

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test
from msgspec.structs import replace

from tests.support.gate import LocalGate
from wardkeep.approvals.questions import Answer


class Agent(NamedTuple):
    client: str
    project: str
    chat: str
    door: str = "hook"

    @property
    def shares_once_with(self):
        return self if self.door == "function" else (self.client, self.project)


AGENTS = [
    Agent("claude-code", "app", "monday"),
    Agent("claude-code", "app", "tuesday"),
    Agent("claude-code", "other", "monday"),
    Agent("codex", "app", "monday"),
    Agent("bot", "app", "ana", "function"),
    Agent("bot", "app", "ben", "function"),
]
DATABASES = ["shop", "blog"]


class Days(RuleBasedStateMachine):
    def __init__(self, world):
        super().__init__()
        shutil.rmtree(world.state, ignore_errors=True)
        world.policy("approval: {timeout: 1h}\nundo: {snapshots: false}")
        self.world, self.local = world, LocalGate(world)
        self.held = {}  # By the question's number: who waits, about what, the call, and its task.
        self.kept = {}
        self.onces, self.sessions, self.always, self.noes = Counter(), set(), set(), set()

    def teardown(self):
        self.stop_waiting(*self.held)
        self.local.close()

    def has_grant(self, agent, database):
        is_granted = (agent, database) in self.sessions or (agent.project, database) in self.always
        return is_granted and (agent, database) not in self.noes

    def has_once(self, agent, database):
        return self.onces[agent.shares_once_with, database] > 0 and (agent, database) not in self.noes

    def unspent(self):
        grants = [grant for grant in self.local.gate.memory.grants.all() if grant.scope == "once"]
        return len(grants)

    def ran(self, agent, database):
        self.kept = {number: about for number, about in self.kept.items() if about != (agent, database)}

    def note_standing_yes_used(self, agent, database):
        """Where a grant and a Once both answer, either may be the one that is used."""
        if self.unspent() < self.onces.total():
            assert self.has_once(agent, database)
            self.onces[agent.shares_once_with, database] -= 1
        else:
            assert self.has_grant(agent, database)
        self.ran(agent, database)

    def stop_waiting(self, *numbers):
        tasks = [self.held.pop(number)[-1] for number in numbers]
        for task in tasks:
            task.cancel()
            self.local.run(asyncio.wait([task]))

    async def until_asked_or_judged(self, call):
        asked = asyncio.get_running_loop().create_future()

        def on_question(question):
            if not asked.done():  # A call that is woken may be asked about anew.
                asked.set_result(question)

        task = asyncio.create_task(self.local.gate.judge(call, on_question))
        await asyncio.wait([task, asked], return_when=asyncio.FIRST_COMPLETED)
        if not call.deadline:
            await task
        return task, asked.result() if asked.done() else None

    def send(self, agent, database, call):
        may_run = self.has_grant(agent, database) or self.has_once(agent, database)
        task, question = self.local.run(self.until_asked_or_judged(call))
        assert may_run == (not question)
        if may_run:
            assert task.result().verdict.decision == "allow"
            self.note_standing_yes_used(agent, database)
            return
        assert (question.client, question.project) == (agent.client, call.origin.cwd)
        assert self.kept.pop(question.id, (agent, database)) == (agent, database)
        if call.deadline:
            self.held[question.id] = agent, database, call, task
        else:
            assert task.result().verdict.refuses
            self.kept[question.id] = agent, database

    @rule(agent=st.sampled_from(AGENTS), database=st.sampled_from(DATABASES), waits=st.booleans(), words=st.booleans())
    def agent_calls(self, agent, database, waits, words):
        arguments = {"command": f"dropdb {database}"}
        if words and agent.door == "hook":
            arguments["description"] = "Start afresh"
        cwd = str(self.world.home / agent.project)
        origin = {"door": agent.door, "client": agent.client, "cwd": cwd, "conversation": " ".join(agent)}
        call = self.world.call("Bash", arguments, **origin)
        self.send(agent, database, replace(call, deadline=3600 if waits else 0))

    @precondition(lambda self: self.kept)
    @rule(data=st.data(), words=st.booleans())
    def late_once_is_given_and_some_agent_at_that_door_makes_the_call(self, data, words):
        number = data.draw(st.sampled_from(sorted(self.kept)))
        asker, database = self.kept[number]
        self.answer(number, "once")
        agent = data.draw(st.sampled_from([agent for agent in AGENTS if agent.door == asker.door]))
        self.agent_calls(agent, database, waits=False, words=words)

    @precondition(lambda self: self.held or self.kept)
    @rule(data=st.data(), choice=st.sampled_from(["once", "once", "session", "always", "deny"]))
    def person_answers(self, data, choice):
        self.answer(data.draw(st.sampled_from(sorted([*self.held, *self.kept]))), choice)

    def answer(self, number, choice):
        waiting = self.held.pop(number, None)
        agent, database = waiting[:2] if waiting else self.kept.pop(number)
        self.noes.discard((agent, database))
        if choice == "deny":
            self.noes.add((agent, database))
        elif choice == "session":
            self.sessions.add((agent, database))
        elif choice == "always":
            self.always.add((agent.project, database))
        elif not waiting:
            self.onces[agent.shares_once_with, database] += 1
        self.local.gate.questions.answer(number, Answer(choice, "terminal"))
        self.take_in_what_the_answer_released(waiting, choice)

    def take_in_what_the_answer_released(self, answered, choice):
        """A call that was woken may find that another has spent the yes, and is then asked about anew."""
        woken = [self.held.pop(number) for number in list(self.held) if not self.local.gate.questions.is_open(number)]
        for agent, database, *_ in woken:
            assert self.has_grant(agent, database) or self.has_once(agent, database)
        self.local.run(self.until_quiet([one[-1] for one in (*woken, answered) if one]))
        if answered:
            assert answered[-1].result().verdict.refuses == (choice == "deny")
            if choice != "deny":
                self.ran(*answered[:2])
        without_grant = Counter()
        for agent, database, call, task in woken:
            if task.done():
                assert task.result().verdict.decision == "allow"
                without_grant[agent.shares_once_with, database] += 0 if self.has_grant(agent, database) else 1
                self.ran(agent, database)
            else:
                self.held[next(iter(self.new_questions()))] = agent, database, call, task
        left = self.stored_onces()
        assert left <= self.onces and without_grant <= self.onces - left
        self.onces = left

    def stored_onces(self):
        agents = {self.session_of(agent): agent for agent in AGENTS}
        grants = [grant for grant in self.local.gate.memory.grants.all() if grant.scope == "once"]
        return Counter((agents[one.session].shares_once_with, one.shown[0].effect.command.split()[1]) for one in grants)

    def session_of(self, agent):
        cwd = str(self.world.home / agent.project)
        call = self.world.call("Bash", {}, door=agent.door, cwd=cwd, conversation=" ".join(agent))
        return self.local.gate.memory.sessions.of(call.origin).id

    def new_questions(self):
        return {question.id for question in self.local.gate.questions.questions()} - {*self.held, *self.kept}

    async def until_quiet(self, tasks):
        while sum(not task.done() for task in tasks) > len(self.new_questions()):
            await asyncio.wait([task for task in tasks if not task.done()], timeout=0.01)

    @precondition(lambda self: self.held)
    @rule(data=st.data())
    def client_cancels(self, data):
        self.stop_waiting(data.draw(st.sampled_from(sorted(self.held))))

    @rule()
    def daemon_restarts_and_doors_send_their_calls_again(self):
        waiting = dict(self.held)
        self.local.gate.questions.closing = True
        self.stop_waiting(*waiting)
        self.local.restart()
        self.kept |= {number: one[:2] for number, one in waiting.items()}
        for agent, database, call, _ in waiting.values():
            self.send(agent, database, call)

    @invariant()
    def no_question_is_lost_or_made_up(self):
        assert {question.id for question in self.local.gate.questions.questions()} == {*self.held, *self.kept}


@pytest.mark.parametrize("days", [3, pytest.param(40, marks=pytest.mark.slow)])
def test_a_call_runs_if_and_only_if_it_has_a_yes_of_its_own(world, days):
    world.path("~/other").mkdir()
    run_state_machine_as_test(lambda: Days(world), settings=settings(max_examples=days, stateful_step_count=40))
