// Wardkeep's plugin, format 1. `wardkeep init` writes this file and `wardkeep uninstall` removes it.
import { spawn } from "node:child_process";

const LAUNCHER = @launcher@;
const JUDGES_PROMPTS = @prompts@;
const DEADLINE_SECONDS = 110;

// Resolves to Wardkeep's answer, and never rejects: a failure of any kind is a refusal.
function consult(client, stage, call) {
  return new Promise((resolve) => {
    const refuse = (why) => resolve({ refusal: why.trim() || "Wardkeep's hook failed; run `wardkeep doctor`." });
    try {
      const words = ["hook", client, stage, String(DEADLINE_SECONDS)];
      const shell = process.platform === "win32"; // Nothing else starts a .cmd file.
      const hook = spawn(shell ? `"${LAUNCHER}"` : LAUNCHER, words, { shell, windowsHide: true });
      let [out, err] = ["", ""];
      hook.stdout.setEncoding("utf8").on("data", (text) => (out += text));
      hook.stderr.setEncoding("utf8").on("data", (text) => (err += text));
      hook.stdin.on("error", () => {});
      hook.on("error", (error) => refuse(`Wardkeep refused this call: ${error.message}. Run \`wardkeep init\`.`));
      hook.on("close", (status) => {
        try {
          status === 0 ? resolve(JSON.parse(out || "{}")) : refuse(err);
        } catch {
          refuse(err);
        }
      });
      hook.stdin.end(JSON.stringify(call));
    } catch (error) {
      refuse(`Wardkeep refused this call: ${error.message}.`);
    }
  });
}
