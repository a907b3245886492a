// Sessions on one side, and on the other their calls as a timeline, newest first.

import { address, here } from "./address.js";
import { get } from "./api.js";
import { callRow } from "./calls.js";
import { takeBack } from "./changes.js";
import { advice, ago, changeDetector, choices, counted, debounced, duration, empty, fill, h, latest, marked, projectChoices } from "./dom.js";
import { exportEvidence } from "./evidence.js";
import { replay } from "./replay.js";

const SESSIONS_MILLISECONDS = 5000;

const search = h("input", { type: "search", name: "text", placeholder: "Search commands, paths, rules", "aria-label": "Search" });
const project = choices("project", "Project", { "": "Every project" });
const filters = h(".row.filters", { role: "search", oninput: debounced(onFilter, 150) },
  search,
  project,
  h("input", { name: "tool", placeholder: "Tool", "aria-label": "Tool", title: "A tool's name; * is a wildcard" }),
  choices("verdict", "Verdict", { "": "Any verdict", allow: "Allowed", ask: "Asked", deny: "Denied", flag: "Flagged" }),
  choices("within", "Time", { "": "Any time", "1h": "Last hour", "24h": "Last 24 hours", "7d": "Last 7 days" }));
const side = h("aside", { "aria-label": "Sessions" });
const timeline = h(".panel.timeline");
const [heading, about, evidence, stage] = [h(".row.heading"), h("p.soft.about"), h("div"), h("div")];
export const root = h(".activity", side, h(".calls", heading, about, evidence, stage));

let session = "";
let player;
let sessionsShownAt = 0;
let pagedOn = false;
const hasNewCalls = changeDetector();
const hasNewSums = changeDetector();

export const keys = {
  "/": () => search.focus(),
  j: () => move(1),
  k: () => move(-1),
  ArrowRight: () => player?.step(1),
  ArrowLeft: () => player?.step(-1),
  Escape: () => showTimeline(),
};

const filtered = () => Object.fromEntries([...filters.children].filter((field) => field.value).map((field) => [field.name, field.value]));

export async function open(chosen, query) {
  session = chosen;
  projectChoices(project, [], query.project);
  for (const field of filters.children) field.value = query[field.name] ?? "";
  fill(evidence);
  showTimeline();
  await Promise.all([showSessions(), showCalls()]);
}

export function onState(state) {
  // Someone who has paged back, or is reading a call, is left in peace.
  const busy = document.hidden || pagedOn || timeline.querySelector("details[open], :focus") || side.querySelector(":focus-visible");
  if (!root.isConnected || busy) return;
  if (hasNewCalls(state.events)) showCalls();
  // Summing sessions up is more work than listing calls, so it is done less often.
  if (Date.now() - sessionsShownAt > SESSIONS_MILLISECONDS && hasNewSums(state.events)) {
    sessionsShownAt = Date.now();
    showSessions();
  }
}

function onFilter() {
  if (!root.isConnected) return;
  const [before, now] = [here().query, filtered()];
  // Back leaves a search in one step, and not a letter at a time.
  const isTyping = ["text", "tool"].some((name) => before[name] && now[name] && before[name] !== now[name]);
  history[isTyping ? "replaceState" : "pushState"](null, "", address("activity", session, now));
  showSessions();
  showCalls();
}

function noteOpenCall(call, isOpen) {
  const { name, query } = here();
  if (name === "activity" && (isOpen || query.call === call.id)) {
    history.replaceState(null, "", address("activity", session, { ...query, call: isOpen ? call.id : "" }));
  }
}

function showTimeline() {
  player = null;
  fill(stage, filters, timeline);
}

function move(by) {
  const rows = [...timeline.querySelectorAll(".entry > summary")];
  rows[rows.indexOf(document.activeElement) + by]?.focus();
}

const showSessions = latest(async () => {
  const page = await get("sessions", { project: project.value });
  const listed = page.sessions.find((each) => each.id === session);
  return { ...page, chosen: listed ?? (session && (await get("sessions", { session })).sessions[0]) };
}, (page) => {
  projectChoices(project, page.projects, project.value);
  listSessions(page);
  showHeading(page.chosen);
});

function listSessions(page) {
  const link = (id, ...content) => h("a", { href: address("activity", id, filtered()), "aria-current": id === session }, content);
  async function older() {
    const next = await get("sessions", { project: project.value, before: page.sessions.at(-1).seq });
    pagedOn = true;
    listSessions({ ...next, sessions: [...page.sessions, ...next.sessions] });
  }
  fill(side, link("", h("strong", "All sessions")),
    page.sessions.map((each) => link(each.id,
      h(".spread", h("strong", marked(each.name)), ago(each.ended)),
      each.first_prompt && h(".prompt", { title: each.first_prompt }, marked(each.first_prompt)),
      h(".folder", marked(each.client || "unknown client"), ` · ${each.id.slice(-8)}`),
      h(".counts", counts(each)))),
    page.more && h("button.link", { onclick: older }, "Older sessions"));
}

function counts({ calls, changed_files: files, waiting, denied }) {
  return [
    h("span", counted(calls, "call")),
    files > 0 && h("span", counted(files, "file")),
    waiting > 0 && h("span.ask", `${waiting} waiting`),
    denied > 0 && h("span.deny", `${denied} denied`),
  ];
}

function showHeading(known) {
  async function play() {
    player = await replay(session, known?.calls, showTimeline);
    fill(stage, player.root);
  }
  fill(heading,
    h("h1", session ? marked(known?.name ?? "Session") : "All sessions"),
    session && h("code.soft", session.slice(-8)),
    h("span.gap"),
    session && [h("button", { onclick: play }, "Replay"), h("button", { onclick: () => takeBack("rewind", { session }) }, "Rewind session")],
    h("button", { title: "A signed bundle that anyone can verify", onclick: () => exportEvidence({ session, project: project.value }, evidence) }, "Export evidence"));
  fill(about, known && [
    known.first_prompt && h("q", marked(known.first_prompt)),
    marked(`${known.client || "An unknown client"} in ${known.cwd || "an unknown folder"}, for ${duration(known.seconds)}`),
  ]);
}

const query = () => ({ session, ...filtered() });

const showCalls = latest(async () => {
  const [page, wanted] = [await get("calls", query()), here().query.call];
  // A call that an address names may lie far back.
  const isMissing = wanted && !page.calls.some((call) => call.id === wanted);
  return { page, wanted, named: isMissing ? (await get("calls", { call: wanted })).calls : [] };
}, ({ page, wanted, named }) => {
  pagedOn = false;
  const focused = timeline.querySelector("summary:focus")?.parentElement.dataset.call;
  // The address learns of a call that has just been opened only a moment later.
  const justOpened = timeline.querySelector(".entry[open]:focus-within")?.dataset.call;
  fill(timeline, named.map((call) => [h("h2.day", "The call in this address"), row(call)]), !page.calls.length && nothing(page), rows(page));
  entryOf(focused)?.firstChild.focus();
  const opened = entryOf(wanted || justOpened);
  if (!opened) return;
  opened.open = true;
  opened.firstChild.scrollIntoView({ block: "center" });
});

const entryOf = (call) => (call ? [...timeline.querySelectorAll(".entry")].find((entry) => entry.dataset.call === call) : undefined);

function nothing({ more }) {
  if (more) return empty("No recent calls match", "Type a third character to search the whole record. A space counts.");
  if (Object.values(query()).some(Boolean)) return empty("No calls match", "Try fewer words, another verdict or a longer time.");
  return empty("Nothing is recorded yet", advice("Run `wardkeep init`, then use your agent as usual. Each call appears here."));
}

const row = (call) => callRow(call, { inSession: Boolean(session), onToggle: noteOpenCall });

/** A page of calls, under a heading for each day. `day` is that of the heading above the page. */
function rows({ calls, more }, day = "") {
  async function older({ target }) {
    pagedOn = true;
    target.disabled = true;
    const page = await get("calls", { ...query(), before: more }).finally(() => (target.disabled = false));
    target.replaceWith(...rows(page, day));
  }
  const made = [];
  for (const call of calls) {
    const itsDay = new Date(call.time).toLocaleDateString([], { dateStyle: "full" });
    if (itsDay !== day) made.push(h("h2.day", itsDay));
    day = itsDay;
    made.push(row(call));
  }
  if (more) made.push(h("button.link.older", { onclick: older }, "Older calls"));
  return made;
}
