"""A support bot on Pydantic AI. `shop.py` says how to run it. It needs pydantic-ai-slim."""

from pathlib import Path

import shop
from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults
from pydantic_ai.messages import ModelMessagesTypeAdapter, ModelResponse, TextPart, ToolCallPart, ToolReturnPart
from pydantic_ai.models.function import FunctionModel

import wardkeep

tools = wardkeep.guard_tools([shop.find_order, shop.refund], shop.EFFECTS, pause="pydantic-ai")


def scripted_model(messages, info):
    results = [part for message in messages for part in message.parts if isinstance(part, ToolReturnPart)]
    script = [("find_order", shop.LOOK_UP), ("refund", shop.REFUND)]
    if len(results) == len(script):
        return ModelResponse([TextPart(results[-1].content)])
    name, arguments = script[len(results)]
    return ModelResponse([ToolCallPart(name, arguments, tool_call_id=name)])


agent = Agent(FunctionModel(scripted_model), tools=tools, output_type=[str, DeferredToolRequests])


async def run(customer, *prompt, **more):
    result = await agent.run(*prompt, **more)
    Path(f"{customer}.messages.json").write_bytes(result.all_messages_json())
    return result, result.output


async def resume(customer, is_approved):
    messages = ModelMessagesTypeAdapter.validate_json(Path(f"{customer}.messages.json").read_bytes())
    approvals = {call.tool_call_id: is_approved for call in messages[-1].tool_calls}
    return await run(customer, message_history=messages, deferred_tool_results=DeferredToolResults(approvals=approvals))


if __name__ == "__main__":
    shop.main(run, resume)
