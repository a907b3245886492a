// One recorded call: its row in a timeline, its detail, and its undo.

import { changedFiles, takeBack } from "./changes.js";
import { argumentList, badge, counted, effectList, fill, h, marked, terms } from "./dom.js";

const NAMED_IN_A_ROW = 3;

/** Its colour, and what became of it in a word. */
export function fate(call) {
  if (call.status === "asked") return ["ask", "asking"];
  if (call.status === "cancelled") return ["quiet", "cancelled"];
  if (!call.enforced && call.decision !== "allow") return [call.decision, `would ${call.decision}`];
  if (call.decision === "deny") return ["deny", call.question && !call.approver ? "unanswered" : "denied"];
  if (call.decision === "ask") return ["ask", "left to client"];
  return call.approver ? ["ask", "approved"] : ["quiet", ""];
}

export function callRow(call, { inSession = false } = {}) {
  const [tone, word] = fate(call);
  const detail = h("div");
  const notes = [call.outcome !== "ok" && call.outcome, call.state === "undone" && "undone", call.refused.length > 0 && "held", call.flags.length > 0 && "flagged"];
  return h(`details.entry.${tone}`, { "data-call": call.id, ontoggle: () => fill(detail, callDetail(call, inSession)) },
    h("summary",
      h("time", new Date(call.time).toLocaleTimeString([], { hourCycle: "h23" })),
      h("span.dot"),
      h("code", marked(call.line), changedInBrief(call)),
      h("span.notes", notes.filter(Boolean).map((note) => badge("quiet", note)), word && badge(tone, word))),
    detail);
}

function changedInBrief({ changed, changes }) {
  const more = changes?.count > NAMED_IN_A_ROW && h("span.soft", `and ${counted(changes.count - NAMED_IN_A_ROW, "other")}`);
  return changed.length > 0 && h("span.changed", changed.slice(0, NAMED_IN_A_ROW).map(([word, name]) =>
    h(`span.${word}`, { title: word }, marked(name))), more);
}

export function callDetail(call, inSession) {
  const ran = call.status === "released" && (call.outcome ? `Ran: ${call.outcome}` : "Released; no outcome is recorded");
  const session = h("a", { href: `#activity/${call.session}` }, `${call.client || "unknown client"}, ${call.session.slice(-8)}`);
  return h(".detail",
    call.reason && h("p", marked(call.reason)),
    call.tool && h(".call", h(".tool", marked([call.server, call.tool].filter(Boolean).join(" / "))), argumentList(call.arguments)),
    terms([
      ["Effects", effectList(call.effects)],
      ["Rule", call.rule && h("code", call.rule)],
      ["Answered by", call.approver],
      ["Flags", call.flags.join(", ")],
      ["Outcome", ran || (call.status === "asked" ? "Waiting for an answer" : "Did not run")],
      ["Confined", call.confined ? `In the ${call.confined} tier` : call.why_unconfined && `No: ${call.why_unconfined}`],
      ["Held from", call.refused.length > 0 && marked(call.refused.map(({ deed, path }) => `${deed} ${path}`.trim()).join(", "))],
      ["Folder", call.cwd && h("code", marked(call.cwd))],
      ["Session", !inSession && call.session && session],
      ["Record", `Event ${call.seq}, call ${call.id}${call.door && `, by ${call.door}`}`],
    ]),
    call.status === "released" && (call.saved || call.changed.length > 0 || !call.outcome) && changedFiles(call),
    call.session && h(".row",
      (call.saved || call.changed.length > 0) && h("button", { onclick: () => takeBack("undo", { call: call.id }) }, "Undo this call"),
      h("button", { onclick: () => takeBack("rewind", { call: call.id }) }, "Rewind to here"),
      h("span.soft", "You see what would change first.")));
}
