// Starts and ends `wardkeep away`, and says while it holds.

import { post } from "./api.js";
import { changeDetector, fill, h, marked } from "./dom.js";

const field = (label, attributes) => h("label", label, h("input", { type: "text", ...attributes }));
const form = h("form.row", { onsubmit: leave },
  field("For", { name: "duration", value: "8h", required: true, size: 5 }),
  field("Project", { name: "project", placeholder: "Every project" }),
  field("May spend", { name: "cap", placeholder: "No cap set", size: 10 }),
  h("button.primary", "Go away"));

export const notices = h(".away-now");
export const starter = h("details.away", h("summary", "Leaving agents unattended?"),
  h("p.soft", "What undo can take back runs. Anything else that would be asked about is refused, and kept here."), form);

const areNew = changeDetector();

async function leave(event) {
  event.preventDefault();
  await post("away", Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, value.trim()])));
  starter.open = false;
}

export function show(absences) {
  if (!areNew(JSON.stringify(absences))) return;
  fill(notices, absences.map(({ project, words }) => h("p.notice.ask", "Away: ", marked(words), ". ",
    h("button.link", { onclick: () => post("away", { duration: "off", project }) }, "I am back"))));
}
