
export default {
  id: "wardkeep",
  name: "Wardkeep",
  register(api) {
    const call = (event, context) => ({
      session_id: context.sessionId ?? context.sessionKey,
      tool_use_id: event.toolCallId,
      // In code mode `exec` holds JavaScript that only calls other tools, and each of those comes here by itself.
      tool_name: event.toolKind === "code_mode_exec" ? "tool_call" : event.toolName,
      tool_input: event.params ?? event.args,
      cwd: api.runtime.agent.resolveAgentWorkspaceDir(api.config, context.agentId ?? "main"),
    });
    api.on(
      "before_tool_call",
      async (event, context) => {
        const answer = await consult("openclaw", "before", call(event, context));
        if (answer.refusal) return { block: true, blockReason: answer.refusal };
        const description = answer.question?.slice(0, 512); // The most that OpenClaw takes.
        // The record holds this one call's intent, so a lasting yes is not on offer.
        const prompt = { title: "Wardkeep", description, allowedDecisions: ["allow-once", "deny"] };
        return { params: answer.arguments, requireApproval: description && prompt };
      },
      // Last, so that it judges the arguments as other plugins left them.
      { priority: -1000, timeoutMs: (DEADLINE_SECONDS + 10) * 1000 },
    );
    if (JUDGES_PROMPTS) {
      api.on(
        "before_agent_run",
        async (event, context) => {
          const { refusal } = await consult("openclaw", "prompt", { ...call(event, context), prompt: event.prompt });
          return refusal ? { outcome: "block", reason: "wardkeep", message: refusal } : { outcome: "pass" };
        },
        { timeoutMs: (DEADLINE_SECONDS + 10) * 1000 },
      );
    }
    // Unlike `after_tool_call`, this runs before the model sees the result.
    api.registerAgentToolResultMiddleware(
      async (event, context) => {
        const outcome = { tool_response: event.result, error: event.isError };
        const answer = await consult("openclaw", "after", { ...call(event, context), ...outcome });
        const result = answer.refusal ? { content: [{ type: "text", text: answer.refusal }], details: {} } : answer.result;
        if (!answer.note) return result && { result };
        const shown = result ?? event.result;
        return { result: { ...shown, content: [...(shown.content ?? []), { type: "text", text: answer.note }] } };
      },
      { runtimes: ["openclaw", "codex"] },
    );
  },
};
