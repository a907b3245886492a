"""Run by test_apps.py: ways of using each framework that the example apps do not show."""

import asyncio
import sys
from typing import Annotated

import wardkeep

EFFECTS = {"pay": {"effect": "money.spend", "amount": "cents"}}
paid = []


def pay(cents: int) -> str:
    """Pay."""
    paid.append(cents)
    return f"paid {cents}"


def one_node(node, thread):
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.graph import START, MessagesState, StateGraph

    graph = StateGraph(MessagesState).add_node("node", node).add_edge(START, "node").compile(InMemorySaver())
    return lambda start: graph.invoke(start, {"configurable": {"thread_id": thread}})


def parallel_calls_in_one_node_each_run_once():
    from langchain_core.messages import AIMessage
    from langgraph.prebuilt import ToolNode
    from langgraph.types import Command

    run = one_node(ToolNode(wardkeep.guard_tools([pay], EFFECTS, pause="langgraph")), "parallel")
    calls = [{"name": "pay", "args": {"cents": cents}, "id": str(cents)} for cents in (5, 100, 200, 300)]
    result = run({"messages": AIMessage("", tool_calls=calls)})
    early = run(Command(resume="once"))
    assert wardkeep.questions_in(early) == wardkeep.questions_in(result), "a resume value is no answer"
    while questions := wardkeep.questions_in(result):
        wardkeep.answer(questions[0].ticket, "deny" if questions[0].arguments["cents"] == 200 else "once")
        result = run(Command(resume=True))
    assert sorted(paid) == [5, 100, 300], paid
    assert [message.content[:8] for message in result["messages"][1:]] == ["paid 5", "paid 100", "Wardkeep", "paid 300"]


def results_outlast_a_restart_in_a_subgraph_on_each_kind_of_checkpointer():
    from langchain_core.messages import AIMessage
    from langchain_core.tools import tool
    from langgraph.checkpoint.sqlite import SqliteSaver
    from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
    from langgraph.graph import START, MessagesState, StateGraph
    from langgraph.prebuilt import ToolNode
    from langgraph.types import Command

    @tool("pay", response_format="content_and_artifact")
    def plain(cents: int):
        """Pay."""
        return pay(cents), {"receipt": cents}

    @tool("pay", response_format="content_and_artifact")
    async def later(cents: int):
        """Pay."""
        await asyncio.sleep(0.05)  # So that it is still under way when another call pauses the node.
        return plain.func(cents)

    def graph_of(one, saver):
        node = ToolNode(wardkeep.guard_tools([one], EFFECTS, pause="langgraph"))
        inner = StateGraph(MessagesState).add_node(node).add_edge(START, "tools").compile()
        return StateGraph(MessagesState).add_node("inner", inner).add_edge(START, "inner").compile(saver)

    def run_plain(one, start, config):
        with SqliteSaver.from_conn_string("checkpoints.db") as saver:
            return graph_of(one, saver).invoke(start, config, durability="exit")

    def run_async(one, start, config):
        async def run():
            async with AsyncSqliteSaver.from_conn_string("checkpoints.db") as saver:
                return await graph_of(one, saver).ainvoke(start, config)

        return asyncio.run(run())

    amounts = (5, 5, 100, 200)
    calls = [{"name": "pay", "args": {"cents": cents}, "id": str(n)} for n, cents in enumerate(amounts)]
    for thread, (run, one) in enumerate([(run_plain, plain), (run_async, plain), (run_async, later)]):
        paid.clear()
        config = {"configurable": {"thread_id": f"restart {thread}"}}
        result = run(one, {"messages": AIMessage("", tool_calls=calls)}, config)
        while questions := wardkeep.questions_in(result):
            wardkeep.answer(questions[0].ticket, "once")
            result = run(one, Command(resume=True), config)
        receipts = [message.artifact for message in result["messages"][1:]]
        assert receipts == [{"receipt": cents} for cents in amounts], (thread, result)
        assert sorted(paid) == list(amounts), (thread, paid)


def call_is_not_repeated_when_a_task_or_a_subgraph_after_it_pauses():
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.func import entrypoint, task
    from langgraph.graph import START, MessagesState, StateGraph
    from langgraph.types import Command, interrupt

    guarded = wardkeep.guard(**EFFECTS["pay"], on_ask=lambda question: interrupt(question.reason))(pay)
    inner = StateGraph(MessagesState).add_node("pay", lambda _: {"messages": guarded(200)}).add_edge(START, "pay")
    subgraph = inner.compile()

    @task
    def both():
        return [guarded(6), guarded(100)]

    @entrypoint(checkpointer=InMemorySaver())
    def flow(_):
        return [guarded(5), *both().result(), guarded(7), subgraph.invoke({"messages": []})["messages"][0].content]

    starts = ["go", Command(resume="once"), Command(resume="once")]
    results = [flow.invoke(start, {"configurable": {"thread_id": "flow"}}) for start in starts]
    assert paid == [5, 6, 100, 7, 200], paid
    assert results[-1] == [f"paid {cents}" for cents in paid], results


def node_may_mean_the_same_call_twice_but_its_retry_repeats_neither():
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.graph import START, MessagesState, StateGraph
    from langgraph.types import RetryPolicy

    guarded = wardkeep.guard(**EFFECTS["pay"], on_ask=lambda _: "session")(pay)
    attempts = []

    def node(_):
        attempts.append([guarded(100), guarded(100)])
        if len(attempts) == 1:
            raise ConnectionError

    graph = StateGraph(MessagesState).add_node(node, retry_policy=RetryPolicy(initial_interval=0, jitter=False))
    graph.add_edge(START, "node").compile(InMemorySaver()).invoke({"messages": []}, {"configurable": {"thread_id": 1}})
    assert (paid, attempts) == ([100, 100], [["paid 100"] * 2] * 2), (paid, attempts)


def interrupt_in_the_apps_own_on_ask_gets_each_call_its_own_answer():
    from langgraph.types import Command, interrupt

    guarded = wardkeep.guard(**EFFECTS["pay"], on_ask=lambda question: interrupt(question.reason), on_refusal=str)(pay)
    run = one_node(lambda _: {"messages": [guarded(100), guarded(200), guarded(300)]}, "own")
    run({"messages": []})
    results = [run(Command(resume=choice)) for choice in ("once", "deny", "once")]
    assert ["__interrupt__" in result for result in results] == [True, True, False]
    assert paid == [100, 300], paid
    assert [message.content[:8] for message in results[-1]["messages"]] == ["paid 100", "Wardkeep", "paid 300"]


def async_tool_may_hand_the_whole_question_to_interrupt():
    from langchain_core.messages import AIMessage
    from langchain_core.tools import tool
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.graph import START, MessagesState, StateGraph
    from langgraph.prebuilt import ToolNode
    from langgraph.types import Command, interrupt

    @tool
    @wardkeep.guard(**EFFECTS["pay"], on_ask=interrupt)
    async def pay_later(cents: int) -> str:
        """Pay."""
        return pay(cents)

    async def converse():
        graph = StateGraph(MessagesState).add_node(ToolNode([pay_later])).add_edge(START, "tools")
        graph, config = graph.compile(InMemorySaver()), {"configurable": {"thread_id": "async"}}
        call = {"name": "pay_later", "args": {"cents": 100}, "id": "1"}
        await graph.ainvoke({"messages": AIMessage("", tool_calls=[call])}, config)
        paused = await graph.aget_state(config)
        wardkeep.answer(paused.interrupts[0].value.ticket, "once")
        for _ in range(2):
            await graph.ainvoke(Command(resume="once"), config)

    asyncio.run(converse())
    assert paid == [100], paid


def langchain_tools_of_every_make_are_guarded_without_the_chat():
    from langchain_core.messages import AIMessage
    from langchain_core.tools import BaseTool, tool
    from langgraph.prebuilt import InjectedState, ToolNode

    class Payer(BaseTool):
        name: str = "payer"
        description: str = "Pay."

        def _run(self, cents: int, run_manager=None) -> str:
            return pay(cents)

    @tool(response_format="content_and_artifact")
    def pay_with_receipt(cents: int, state: Annotated[dict, InjectedState]):
        """Pay."""
        return pay(cents), len(state["messages"])

    effects = {"payer": EFFECTS["pay"], "pay_with_receipt": EFFECTS["pay"]}
    tools = wardkeep.guard_tools([Payer(), pay_with_receipt], effects, on_ask=lambda _: "deny")
    calls = [{"name": name, "args": {"cents": c}, "id": f"{name} {c}"} for name in effects for c in (5, 100)]
    result = one_node(ToolNode(tools), "makes")({"messages": ["the whole chat", AIMessage("", tool_calls=calls)]})
    assert [message.content[:8] for message in result["messages"][2:]] == ["paid 5", "Wardkeep"] * 2
    assert asyncio.run(tools[0].ainvoke({"cents": 100})).startswith("Wardkeep refused")


def pydantic_run_that_is_resumed_early_or_twice_pays_once():
    from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults, RunContext
    from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    async def pay_later(run: RunContext[str], cents: int) -> str:
        assert run.deps == "the whole chat"
        return pay(cents)

    def model(messages, _):
        return ModelResponse([TextPart("end") if messages[1:] else ToolCallPart("pay_later", {"cents": 100})])

    tools = wardkeep.guard_tools([pay_later], {"pay_later": EFFECTS["pay"]}, pause="pydantic-ai")
    agent = Agent(FunctionModel(model), tools=tools, output_type=[str, DeferredToolRequests])
    paused = agent.run_sync("Pay", deps="the whole chat")
    (question,) = wardkeep.questions_in(paused)

    def resume():
        results = DeferredToolResults(approvals={question.tool_call_id: True})
        return agent.run_sync(
            message_history=paused.all_messages(), deferred_tool_results=results, deps="the whole chat"
        )

    assert wardkeep.questions_in(resume()) == [question]
    wardkeep.answer(question.ticket, "once")
    assert ([resume().output, resume().output], paid) == (["end", "end"], [100])


def openai_run_that_is_resumed_early_or_twice_pays_once():
    from agents import Agent, Runner, RunState
    from with_openai_agents import ScriptedModel

    tools = wardkeep.guard_tools([pay], EFFECTS, pause="openai-agents")
    agent = Agent("payer", tools=tools, model=ScriptedModel([("pay", {"cents": 100})]))
    paused = asyncio.run(Runner.run(agent, "Pay"))
    (question,), saved = wardkeep.questions_in(paused), paused.to_state().to_string()

    async def resume():
        state = await RunState.from_string(agent, saved)
        state.approve(*state.get_interruptions())
        return (await Runner.run(agent, state)).final_output

    assert "has not come yet" in asyncio.run(resume())
    wardkeep.answer(question.ticket, "once")
    assert asyncio.run(resume()) == "paid 100"
    assert ("already been made" in asyncio.run(resume()), paid) == (True, [100])


def openai_agent_that_is_a_tool_of_another_pauses_the_whole_run():
    from agents import Agent, Runner
    from with_openai_agents import ScriptedModel

    tools = wardkeep.guard_tools([pay], EFFECTS, pause="openai-agents")
    inner = Agent("payer", tools=tools, model=ScriptedModel([("pay", {"cents": 100})]))
    outer = Agent("desk", tools=[inner.as_tool("payer", "Pays.")], model=ScriptedModel([("payer", {"input": "Pay"})]))

    async def converse():
        paused = await Runner.run(outer, "Pay")
        (question,) = wardkeep.questions_in(paused)
        wardkeep.answer(question.ticket, "once")
        state = paused.to_state()
        state.approve(*paused.interruptions)
        return (await Runner.run(outer, state)).final_output

    assert asyncio.run(converse()) == "paid 100"


def openai_tool_that_raises_still_tells_the_model():
    from agents import Agent, Runner, function_tool
    from with_openai_agents import ScriptedModel

    @function_tool(failure_error_function=lambda _, error: f"Sorry: {error}")
    def fail(cents: int) -> str:
        raise ValueError("the bank is closed")

    agent = Agent("payer", tools=wardkeep.guard_tools([fail], {"fail": "db.write"}))
    agent.model = ScriptedModel([("fail", {"cents": 100})])
    assert asyncio.run(Runner.run(agent, "Pay")).final_output == "Sorry: the bank is closed"


CASES = [
    call_is_not_repeated_when_a_task_or_a_subgraph_after_it_pauses,
    results_outlast_a_restart_in_a_subgraph_on_each_kind_of_checkpointer,
    node_may_mean_the_same_call_twice_but_its_retry_repeats_neither,
    openai_tool_that_raises_still_tells_the_model,
    parallel_calls_in_one_node_each_run_once,
    interrupt_in_the_apps_own_on_ask_gets_each_call_its_own_answer,
    async_tool_may_hand_the_whole_question_to_interrupt,
    langchain_tools_of_every_make_are_guarded_without_the_chat,
    pydantic_run_that_is_resumed_early_or_twice_pays_once,
    openai_run_that_is_resumed_early_or_twice_pays_once,
    openai_agent_that_is_a_tool_of_another_pauses_the_whole_run,
]

if __name__ == "__main__":
    sys.path.append(sys.argv[1])  # The folder of the examples.
    for case in CASES:
        paid.clear()
        with wardkeep.session(case.__name__):
            case()
