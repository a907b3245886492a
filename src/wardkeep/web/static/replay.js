// Steps through a session from its first call. Nothing is run.

import { get } from "./api.js";
import { callDetail } from "./calls.js";
import { badge, fill, h, marked } from "./dom.js";

export async function replay(session, total, onClose) {
  const root = h("section.panel.replay", { "aria-label": "Replay" });
  const [heading, strip, body] = [h("span.soft", { "aria-live": "polite" }), h(".strip"), h("div")];
  const back = h("button", { onclick: () => step(-1) }, "Previous");
  const next = h("button", { onclick: () => step(1) }, "Next");
  const calls = [];
  let at = 0;
  let more = true;
  let loading = null;

  async function load() {
    const page = await get("calls", { session, after: calls.at(-1)?.seq ?? 0 });
    calls.push(...page.calls);
    more = page.more;
  }

  async function go(to) {
    if (more && to >= calls.length - 1) {
      // Quick steps share one request, or the same page would be added twice.
      loading ??= load().finally(() => (loading = null));
      await loading;
    }
    at = Math.max(0, Math.min(to, calls.length - 1));
    const call = calls[at];
    if (!call) return;
    const { tone, word } = call;
    const first = Math.max(0, at - 40);
    fill(heading, `Step ${at + 1} of ${more ? total ?? "many" : calls.length} · ${new Date(call.time).toLocaleString()}`);
    fill(strip, calls.slice(first, first + 80).map((each, place) =>
      h(`span.${each.tone}`, { title: each.line, "aria-current": first + place === at, onclick: () => go(first + place) })));
    fill(body, h("h3", badge(word ? tone : "allow", word || "allowed"), h("code", marked(call.line))), callDetail(call, true));
    back.disabled = at === 0;
    next.disabled = at === calls.length - 1;
  }

  const step = (by) => go(at + by);
  await go(0);
  fill(root, h(".row", h("h2", "Replay"), heading, h("span.gap"), back, next, h("button", { onclick: onClose }, "Close")), strip, body);
  return { root, step };
}
