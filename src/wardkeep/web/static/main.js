// Signs in, switches views, and hands each the live state and the keys.
// A view has `root`, and may have `open(rest of the address, its query)`, `onState(state)` and `keys`.

import * as activity from "./activity.js";
import { here } from "./address.js";
import { follow, notifies, signIn } from "./api.js";
import { advice, attempt, changeDetector, duration, empty, fill, h, sentence } from "./dom.js";
import * as health from "./health.js";
import * as policy from "./policy.js";
import * as questions from "./questions.js";
import * as report from "./report.js";

const views = { questions, activity, policy, health, report };
const main = document.querySelector("main");
const trouble = h("p.notice.deny", { role: "alert", hidden: true });
const alarms = h(".alarms", { role: "alert" });
const notices = h("div", { role: "alert" });
const areNewAlarms = changeDetector();
let view;

function route() {
  const { name, rest, query } = here();
  if (name.startsWith("code=")) return location.reload();
  const next = Object.hasOwn(views, name) ? views[name] : questions;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = views[link.hash.slice(1)] === next ? "page" : null;
  }
  if (next !== view) {
    view = next;
    fill(main, trouble, alarms, notices, view.root);
    scrollTo(0, 0);
  }
  attempt(() => view.open?.(rest, query))();
}

function onKey(event) {
  const typing = event.target.closest("input:not([type=range]), textarea, select, dialog");
  if (typing && event.key === "Escape" && !event.target.closest("dialog")) {
    event.preventDefault(); // A search box would be emptied.
    return typing.blur();
  }
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  const name = Object.keys(views)[event.key - 1];
  const action = name ? () => (location.hash = name) : view?.keys?.[event.key];
  if (!action) return;
  event.preventDefault();
  attempt(action)(event);
}

function showState(tone, words) {
  Object.assign(document.getElementById("state"), { className: tone, textContent: words });
}

/** It stays until it is dismissed. */
function showNotice(text) {
  const notice = h("p.notice.ask", advice(text), " ", h("button.link", { onclick: () => notice.remove() }, "Dismiss"));
  notices.append(notice);
  if (!document.hasFocus() && notifies()) new Notification("Wardkeep", { body: text });
}

function showAlarms(state) {
  document.body.classList.toggle("unguarded", state.guards_nothing);
  if (areNewAlarms(state.alarms.join())) fill(alarms, state.alarms.map((text) => h("p.notice.deny", advice(text))));
}

function onState(state) {
  trouble.hidden = !state.error;
  if (state.error) {
    fill(trouble, advice(sentence(state.error)));
    return showState("deny", "Disconnected");
  }
  state.notices.forEach(showNotice);
  showAlarms(state);
  if (state.locked) showState("deny", "Locked");
  else if (state.is_disk_full) showState("deny", "Disk full");
  else if (state.away.length) showState("ask", "Away");
  else if (state.snoozed) showState("ask", `Snoozed for ${duration(state.snoozed)}`);
  else if (state.alarms.length) showState("deny", state.guards_nothing ? "Not guarded" : "Needs attention");
  else showState("allow", "Live");
  const { held, waiting } = state;
  const count = { hidden: !waiting, textContent: waiting, className: held ? "held" : "" };
  Object.assign(document.getElementById("count"), count);
  document.title = held ? `(${held}) Wardkeep asks` : "Wardkeep";
  for (const each of Object.values(views)) each.onState?.(state);
}

try {
  if (location.hash.startsWith("#code=")) {
    const code = location.hash.slice("#code=".length);
    history.replaceState(null, "", "/");
    await signIn(code);
  }
  addEventListener("hashchange", route);
  addEventListener("keydown", onKey);
  await follow((state) => {
    if (!view) route();
    onState(state);
  });
} catch (error) {
  document.body.classList.add("signed-out");
  removeEventListener("keydown", onKey);
  removeEventListener("hashchange", route);
  addEventListener("hashchange", () => location.reload());
  const remedy = "Press Enter in the terminal where `wardkeep ui` runs, and open the link that it prints.";
  fill(main, empty("Sign in from your terminal", advice(`${sentence(error.message)} ${remedy}`)));
}
