"""A support bot on the OpenAI Agents SDK. `shop.py` says how to run it. It needs openai-agents."""

import json
from pathlib import Path

import shop
from agents import Agent, Model, ModelResponse, Runner, RunState, Usage, set_tracing_disabled
from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage, ResponseOutputText

import wardkeep

tools = wardkeep.guard_tools([shop.find_order, shop.refund], shop.EFFECTS, pause="openai-agents")


class ScriptedModel(Model):
    def __init__(self, script):
        self.script = script

    async def get_response(self, system_instructions, input, *args, **kwargs):
        results = [item["output"] for item in input if item.get("type") == "function_call_output"]
        if len(results) == len(self.script):
            text = ResponseOutputText(type="output_text", text=results[-1], annotations=[])
            said = ResponseOutputMessage(id="end", type="message", role="assistant", status="completed", content=[text])
        else:
            name, arguments = self.script[len(results)]
            said = ResponseFunctionToolCall(
                type="function_call", call_id=name, name=name, arguments=json.dumps(arguments)
            )
        return ModelResponse([said], Usage(), response_id=None)

    def stream_response(self, *args, **kwargs):
        raise NotImplementedError("this model does not stream")


set_tracing_disabled(True)
agent = Agent("support", tools=tools, model=ScriptedModel([("find_order", shop.LOOK_UP), ("refund", shop.REFUND)]))


async def run(customer, start):
    result = await Runner.run(agent, start)
    Path(f"{customer}.state.json").write_text(result.to_state().to_string())
    return result, result.final_output


async def resume(customer, is_approved):
    state = await RunState.from_string(agent, Path(f"{customer}.state.json").read_text())
    for interruption in state.get_interruptions():
        if is_approved:
            state.approve(interruption)
        else:
            state.reject(interruption)
    return await run(customer, state)


if __name__ == "__main__":
    shop.main(run, resume)
