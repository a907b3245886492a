// The morning's report: for each project, what was done, what was refused, and what needs the person.

import { address, addressOfCall } from "./address.js";
import { get } from "./api.js";
import { takeBack } from "./changes.js";
import { CHANGE_TONES, advice, badge, changeDetector, choices, copyable, empty, fill, h, latest, marked, projectChoices } from "./dom.js";

const TONES = { unguarded: "deny", harms: "deny", paid: "ask", waiting: "ask" };
const REFRESH_MILLISECONDS = 15000;

const project = choices("project", "Project", { "": "Every project" });
const within = choices("within", "Period", { "": "Since yesterday", "12h": "Last 12 hours", "3d": "Last 3 days", "7d": "Last 7 days" });
const query = () => ({ project: project.value, within: within.value });
const body = h(".stack");
export const root = h(".report",
  h(".row.heading", { onchange: () => (location.hash = address("report", "", query())) }, h("h1", "Report"), h("span.gap"), project, within),
  body);

const hasNewCalls = changeDetector();
const isNewReport = changeDetector();
let shownAt = 0;

export function open(_, wanted) {
  projectChoices(project, [], wanted.project);
  within.value = wanted.within ?? "";
  return show();
}

export function onState(state) {
  const isDue = Date.now() - shownAt > REFRESH_MILLISECONDS;
  if (root.isConnected && !document.hidden && isDue && hasNewCalls(state.events)) show();
}

const show = latest(() => {
  shownAt = Date.now();
  return get("report", { project: project.value, within: within.value || "0s" });
}, ({ since, summary, sections, projects, controls, known }) => {
  projectChoices(project, known, project.value);
  // Drawing it again would drop what the person has selected.
  if (!isNewReport(JSON.stringify([query(), summary, sections, projects, controls]))) return;
  fill(body,
    h("p.lead", summary, h("span.soft", `Since ${new Date(since).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}.`)),
    sections.map((each) => h(".panel", section(each))),
    projects.map(projectPanel),
    !projects.length && empty("No agent has worked in this time", "Choose a longer period, or another project."),
    controls.map((each) => h(".panel", section(each))));
});

function projectPanel({ name, project: folder, folder: shownFolder, summary, sections }) {
  return h("section.panel.project",
    h(".spread", h("h2", marked(name)), h("a", { href: address("activity", "", { project: folder }) }, "Activity")),
    h("p.soft", shownFolder && [h("code", marked(shownFolder)), " · "], marked(summary)),
    sections.map(section));
}

function section({ name, title, count, summary, items, command }) {
  const more = count - items.length;
  return h(`.part.${name}.${TONES[name] ?? "quiet"}`,
    h("h3", title, " ", badge(TONES[name] ?? "quiet", summary || count.toLocaleString())),
    h("ul", items.map((each) => (name === "changed" ? changedFile(each) : item(each, name)))),
    more > 0 && h("p.soft", `And ${more.toLocaleString()} more.`),
    (more > 0 || name === "changed") && copyable(command));
}

function changedFile({ subject, says, session, call }) {
  return h("li.row.tight", badge(CHANGE_TONES[says], says), h("a", { href: addressOfCall({ session, id: call }) }, h("code", marked(subject))));
}

function item(each, part) {
  const when = each.time && h("time.soft", new Date(each.time).toLocaleString([], { weekday: "short", hour: "2-digit", minute: "2-digit", hourCycle: "h23" }));
  // In these parts the words are Wardkeep's own, and have commands in them.
  const says = ["unguarded", "paid"].includes(part) ? advice(each.says) : marked(each.says);
  return h("li.item",
    each.subject && h(part === "work" ? "strong" : "code", marked(each.subject)),
    h("p", when, when && " ", says, " ", action(each, part)),
    part !== "controls" && each.command && copyable(each.command));
}

function action({ session, call, command }, part) {
  if (command.startsWith("wardkeep approvals")) return h("a", { href: "#questions" }, "Answer");
  if (part === "harms" && command.startsWith("wardkeep undo")) {
    return h("button.link", { onclick: () => takeBack("undo", { call }).then(show) }, "Undo this call");
  }
  return session && h("a", { href: addressOfCall({ session, id: call }) }, call ? "See the call" : "See the session");
}
