
// OpenCode keeps its own reference to the object.
function refill(object, content) {
  for (const key of Object.keys(object)) delete object[key];
  Object.assign(object, content);
}

export const Wardkeep = async ({ directory }) => {
  let servers = [];
  const call = (input, args) => ({
    session_id: input.sessionID,
    tool_use_id: input.callID,
    tool_name: input.tool,
    tool_input: args,
    cwd: directory,
    servers,
  });
  return {
    config: async (config) => {
      servers = Object.keys(config.mcp ?? {});
    },
    "chat.message": async (input, output) => {
      if (!JUDGES_PROMPTS) return;
      const prompt = output.parts.map((part) => part.text ?? "").join("\n");
      const answer = await consult("opencode", "prompt", { session_id: input.sessionID, cwd: directory, prompt });
      if (answer.refusal) throw new Error(answer.refusal);
    },
    "tool.execute.before": async (input, output) => {
      const answer = await consult("opencode", "before", call(input, output.args));
      if (answer.refusal) throw new Error(answer.refusal);
      if (answer.arguments) refill(output.args, answer.arguments);
    },
    "tool.execute.after": async (input, output) => {
      const answer = await consult("opencode", "after", { ...call(input, input.args), tool_response: output });
      if (answer.refusal) throw new Error(answer.refusal);
      if (answer.result) refill(output, answer.result);
      if (answer.note && typeof output.output === "string") output.output += `\n\n${answer.note}`;
    },
  };
};
