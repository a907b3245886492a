// Sessions on one side, and on the other their calls as a timeline, newest first.

import { download, get } from "./api.js";
import { callRow } from "./calls.js";
import { takeBack } from "./changes.js";
import { advice, ago, counted, debounced, empty, fill, h, latest, marked } from "./dom.js";
import { replay } from "./replay.js";

const choices = (name, label, options) =>
  h("select", { name, "aria-label": label }, Object.entries(options).map(([value, text]) => h("option", { value }, text)));

const search = h("input", { type: "search", name: "text", placeholder: "Search commands, paths, rules", "aria-label": "Search" });
const filters = h(".row.filters", { role: "search", oninput: debounced(() => showCalls(), 150) },
  search,
  h("input", { name: "tool", placeholder: "Tool", "aria-label": "Tool", title: "A tool's name; * is a wildcard" }),
  choices("verdict", "Verdict", { "": "Any verdict", allow: "Allowed", ask: "Asked", deny: "Denied", flag: "Flagged" }),
  choices("within", "Time", { "0s": "Any time", "1h": "Last hour", "24h": "Last 24 hours", "7d": "Last 7 days" }));
const [side, heading, timeline, stage] = [h("aside", { "aria-label": "Sessions" }), h(".row.heading"), h(".panel.timeline"), h("div")];
export const root = h(".activity", side, h(".calls", heading, stage));

let session = "";
let sessions = { sessions: [], more: false };
let player;
let events;
let pagedOn = false;

export const keys = {
  "/": () => search.focus(),
  j: () => move(1),
  k: () => move(-1),
  ArrowRight: () => player?.step(1),
  ArrowLeft: () => player?.step(-1),
  Escape: () => showTimeline(),
};

export async function open(chosen) {
  session = chosen;
  showTimeline();
  await Promise.all([showSessions(), showCalls()]);
}

export function onState(state) {
  // Someone who has paged back, or is reading a call, is left in peace.
  const busy = document.hidden || pagedOn || timeline.querySelector("details[open], :focus") || side.querySelector(":focus-visible");
  if (root.isConnected && !busy && events !== (events = state.events)) {
    showSessions();
    showCalls();
  }
}

function showTimeline() {
  player = null;
  fill(stage, filters, timeline);
}

function move(by) {
  const rows = [...timeline.querySelectorAll("summary")];
  rows[rows.indexOf(document.activeElement) + by]?.focus();
}

const showSessions = latest(() => get("sessions"), (page) => listSessions(page));

function listSessions(page) {
  sessions = page;
  const link = (id, ...content) => h("a", { href: `#activity/${id}`, "aria-current": id === session }, content);
  async function older() {
    const next = await get("sessions", { before: page.sessions.at(-1).seq });
    pagedOn = true;
    listSessions({ ...next, sessions: [...page.sessions, ...next.sessions] });
  }
  fill(side, link("", h("strong", "All sessions")),
    page.sessions.filter((each) => each.id).map((each) => link(each.id,
      h(".spread", h("strong", marked(each.client || "Unknown client")), ago(each.ended)),
      h(".folder", marked(each.cwd)),
      h(".counts", each.calls ? counted(each.calls, "call") : "Waiting for an answer",
        each.asked > 0 && h("span.ask", `${each.asked} asked`), each.denied > 0 && h("span.deny", `${each.denied} denied`)))),
    page.more && h("button.link", { onclick: older }, "Older sessions"));
  showHeading();
}

function showHeading() {
  const known = sessions.sessions.find((each) => each.id === session);
  const file = `wardkeep-${session || "record"}.json`;
  async function play() {
    player = await replay(session, known?.calls, showTimeline);
    fill(stage, player.root);
  }
  fill(heading,
    h("h1", session ? marked(known?.client || "Session") : "All sessions"),
    session && h("code.soft", session.slice(-8)),
    h("span.gap"),
    session && [h("button", { onclick: play }, "Replay"), h("button", { onclick: () => takeBack("rewind", { session }) }, "Rewind session")],
    h("button", { title: "A signed bundle that anyone can verify", onclick: () => download("export", { session }, file) }, "Export evidence"));
}

const query = () => ({ session, ...Object.fromEntries([...filters.children].map((field) => [field.name, field.value])) });

const showCalls = latest(() => get("calls", query()), (page) => {
  pagedOn = false;
  if (page.calls.length) return fill(timeline, rows(page));
  if (page.more) return fill(timeline, empty("No recent calls match", "Type a third character to search the whole record. A space counts."), rows(page));
  const filtered = Object.values(query()).some((value) => value && value !== "0s");
  fill(timeline, filtered
    ? empty("No calls match", "Try fewer words, another verdict or a longer time.")
    : empty("Nothing is recorded yet", advice("Run `wardkeep init`, then use your agent as usual. Each call appears here.")));
});

function rows({ calls, more }, day = "") {
  const dayOf = (call) => new Date(call.time).toLocaleDateString([], { dateStyle: "full" });
  async function older({ target }) {
    target.disabled = pagedOn = true;
    const page = await get("calls", { ...query(), before: more }).finally(() => (target.disabled = false));
    target.replaceWith(...rows(page, day));
  }
  return [
    ...calls.flatMap((call) => [day !== (day = dayOf(call)) && h("h2.day", day), callRow(call, { inSession: Boolean(session) })]),
    more && h("button.link.older", { onclick: older }, "Older calls"),
  ].filter(Boolean);
}
