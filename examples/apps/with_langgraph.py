"""A support bot on LangGraph. `shop.py` says how to run it. It needs langgraph and langgraph-checkpoint-sqlite."""

import shop
from langchain_core.messages import AIMessage
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import Command

import wardkeep

tools = wardkeep.guard_tools([shop.find_order, shop.refund], shop.EFFECTS, pause="langgraph")


def scripted_model(state: MessagesState):
    results = [message for message in state["messages"] if message.type == "tool"]
    script = [("find_order", shop.LOOK_UP), ("refund", shop.REFUND)]
    if len(results) == len(script):
        return {"messages": AIMessage(results[-1].content)}
    name, arguments = script[len(results)]
    return {"messages": AIMessage("", tool_calls=[{"name": name, "args": arguments, "id": name}])}


graph = StateGraph(MessagesState)
graph.add_node("model", scripted_model)
graph.add_node("tools", ToolNode(tools))
graph.add_edge(START, "model")
graph.add_conditional_edges("model", tools_condition)
graph.add_edge("tools", "model")


async def run(customer, start):
    async with AsyncSqliteSaver.from_conn_string("checkpoints.db") as saver:
        result = await graph.compile(saver).ainvoke(start, {"configurable": {"thread_id": customer}})
    return result, result["messages"][-1].content


async def ask(customer, message):
    return await run(customer, {"messages": message})


async def resume(customer, is_approved):
    return await run(customer, Command(resume=True))  # Wardkeep has the answer, so the value does not matter.


if __name__ == "__main__":
    shop.main(ask, resume)
