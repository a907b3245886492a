// One recorded call: its row in a timeline, its detail, and its undo. The server words what became of it.

import { address, addressOfCall } from "./address.js";
import { changedFiles, takeBack } from "./changes.js";
import { argumentList, badge, counted, effectList, fill, h, marked, sentence, terms } from "./dom.js";

const NAMED_IN_A_ROW = 3;
// The note for each outcome that is worth one.
const OUTCOMES = { error: "failed", started: "started", cancelled: "cancelled", lost: "lost", paused: "paused" };

export function callRow(call, { inSession = false, onToggle } = {}) {
  const detail = h("div");
  function ontoggle({ target }) {
    fill(detail, target.open && callDetail(call, inSession));
    onToggle?.(call, target.open);
  }
  return h(`details.entry.${call.tone}`, { "data-call": call.id, ontoggle },
    h("summary",
      h("time", new Date(call.time).toLocaleTimeString([], { hourCycle: "h23" })),
      h("span.dot"),
      h("code", marked(call.line), changedInBrief(call)),
      h("span.notes",
        call.changes?.surprise && badge("deny", "unexpected loss"),
        notes(call).map((note) => badge("quiet", note)),
        call.word && badge(call.tone, call.word),
        !inSession && h("span.where", marked([call.project_name, call.client].filter(Boolean).join(" · "))))),
    detail);
}

function notes(call) {
  return [
    OUTCOMES[call.outcome],
    call.ran === "unknown" && "not seen to run",
    call.state === "undone" && "undone",
    call.refused.length > 0 && "held",
    call.flags.length > 0 && "flagged",
  ].filter(Boolean);
}

function changedInBrief({ changed, changes }) {
  const more = changes?.count > NAMED_IN_A_ROW && h("span.soft", `and ${counted(changes.count - NAMED_IN_A_ROW, "other")}`);
  return changed.length > 0 && h("span.changed", changed.slice(0, NAMED_IN_A_ROW).map(([word, name]) =>
    h(`span.${word}`, { title: word }, marked(name))), more);
}

export function callDetail(call, inSession) {
  const session = h("a", { href: address("activity", call.session) }, `${call.client || "unknown client"}, ${call.session.slice(-8)}`);
  const canBeUndone = call.changed.length > 0 || (call.saved && call.state !== "left_to_client");
  return h(".detail",
    call.reason && h("p", marked(call.reason)),
    call.changes?.surprise && h("p.notice.deny", marked(`It looked harmless, and ${call.changes.surprise}.`)),
    call.tool && h(".call", h(".tool", marked([call.server, call.tool].filter(Boolean).join(" / "))), argumentList(call.arguments)),
    terms([
      ["Effects", effectList(call.effects)],
      ["Rule", call.rule && h("code", call.rule)],
      ["Flags", call.flags.join(", ")],
      ["Outcome", sentence(call.story[0].toUpperCase() + call.story.slice(1))],
      ["Confined", call.confined ? `In the ${call.confined} tier` : call.why_unconfined && `No: ${call.why_unconfined}`],
      ["Held from", call.refused.length > 0 && marked(call.refused.map(({ deed, path }) => `${deed} ${path}`.trim()).join(", "))],
      ["Project", call.project && h("a", { href: address("activity", "", { project: call.project }) }, marked(call.project_name))],
      ["Folder", call.cwd && h("code", marked(call.cwd))],
      ["Session", !inSession && call.session && session],
      ["Record", [`Event ${call.seq}, `, h("a", { href: addressOfCall(call) }, `call ${call.id}`), call.door && `, by ${call.door}`]],
    ]),
    call.status === "released" && (call.saved || call.changed.length > 0 || !call.outcome) && changedFiles(call),
    call.session && h(".row",
      canBeUndone && h("button", { onclick: () => takeBack("undo", { call: call.id }) }, "Undo this call"),
      h("button", { onclick: () => takeBack("rewind", { call: call.id }) }, "Rewind to here"),
      h("span.soft", "You see what would change first.")));
}
