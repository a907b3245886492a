// The open questions. A card stands for a burst, or for all the questions of one rule, project or session.

import { get, notifies } from "./api.js";
import * as away from "./away.js";
import { callRow } from "./calls.js";
import { changeDetector, counted, empty, fill, h, latest, toast } from "./dom.js";
import { CHOICES, card } from "./question_card.js";

// A yes this soon after the cards moved was meant for what was there before.
const READING_MILLISECONDS = 600;
const SEEN_PIXELS = 120;
// For each way to group: its label, what the bursts on one card share, and that card's title.
const GROUPINGS = {
  likeness: { label: "Like calls", shared: (burst) => burst.questions[0].id, title: () => "" },
  rule: { label: "Rule", shared: (burst) => burst.rule, title: (burst) => `All that the rule ${burst.rule} asks` },
  project: { label: "Project", shared: (burst) => burst.project, title: (burst) => `All that is asked in ${burst.project || "no project"}` },
  session: { label: "Session", shared: (burst) => burst.session, title: () => "All that this session asks" },
};

const total = h("span.total");
const grouping = h("select", { onchange: () => onState(latestState) },
  Object.entries(GROUPINGS).map(([value, { label }]) => h("option", { value }, label)));
const bar = h(".row.grouping", { hidden: true }, total, h("label.soft", "Answer together by ", grouping));
const list = h(".cards", { "aria-live": "polite" });
const recent = h("section.recent");
const footer = h("p.hints");
export const root = h(".questions", h("h1.unseen", "Questions"), away.notices, bar, list, away.starter, recent, footer);

let cards = new Map();
let latestState;
let selected;
let arming;
const isNewLayout = changeDetector();
const hasNewCalls = changeDetector();
const announced = new Set();
addEventListener("scroll", () => cards.forEach((each) => each.look()), { passive: true });

export const keys = {
  ...Object.fromEntries(Object.keys(CHOICES).map((choice) => [choice[0], (event) => press(choice, event)])),
  j: () => step(1),
  k: () => step(-1),
};

export function open() {
  const keyHints = [["o", "once"], ["s", "session"], ["a", "always"], ["d", "deny"], ["j k", "move"], ["1–5", "views"]];
  const ask = async () => {
    await Notification.requestPermission();
    open();
  };
  fill(footer, keyHints.map(([key, meaning]) => h("span.keyed", h("kbd", key), meaning)),
    globalThis.Notification?.permission === "default" && h("button.link", { onclick: ask }, "Notify me in other windows"));
  return showRecent();
}

export function onState(state) {
  latestState = state;
  const groups = grouped(state.bursts);
  if (isNewLayout([...groups.keys()].join("|"))) {
    cards = new Map([...groups].map(([identity, bursts]) => [identity, cards.get(identity) ?? newCard(bursts)]));
    arrange();
    state.bursts.filter((burst) => burst.is_held).forEach(announce);
  }
  const onPage = state.bursts.flatMap((burst) => burst.questions).length;
  bar.hidden = state.waiting < 2;
  fill(total, counted(state.waiting, "question"), onPage < state.waiting && `. The first ${onPage} are shown.`);
  away.show(state.away);
  for (const each of cards.values()) {
    each.tick(state.now);
    each.look();
  }
  if (root.isConnected && !document.hidden && hasNewCalls(state.events)) showRecent();
}

/** The bursts of each card, under a key that changes whenever the card must be made anew. */
function grouped(bursts) {
  const { shared } = GROUPINGS[grouping.value];
  const groups = new Map();
  for (const burst of bursts) {
    const key = `${burst.is_held} ${shared(burst)}`;
    groups.set(key, [...(groups.get(key) ?? []), burst]);
  }
  const identity = (burst) => `${burst.questions.map((one) => one.id)} ${burst.is_held} ${burst.waits_until}`;
  return new Map([...groups.values()].map((group) => [`${grouping.value} ${group.map(identity)}`, group]));
}

function newCard(bursts) {
  const { title } = GROUPINGS[grouping.value];
  const made = card(bursts, title(bursts[0]));
  made.element.addEventListener("focusin", () => select(made));
  return made;
}

function arrange() {
  const all = [...cards.values()];
  const held = all.filter((each) => each.isHeld);
  const late = all.filter((each) => !each.isHeld);
  const hadFocus = list.contains(document.activeElement);
  fill(list,
    held.map((each) => each.element),
    !all.length && empty("Nothing needs you", "When an agent is about to do something that cannot be taken back, the call waits here."),
    late.length > 0 && h("h2.label", "Nobody answered in time", h("span", "A yes lets the agent's retry through.")),
    late.map((each) => each.element));
  // A burst that grows or shrinks gets a new card, and the selection must go with it.
  const ids = new Set(selected?.questions.map((one) => one.id));
  select((held.length ? held : late).find(({ questions }) => questions.some((one) => ids.has(one.id))) ?? all[0]);
  if (hadFocus) selected?.element.focus({ preventScroll: true });
  setArmed(false);
  clearTimeout(arming);
  arming = setTimeout(() => setArmed(true), READING_MILLISECONDS);
}

function setArmed(armed) {
  for (const button of list.querySelectorAll("button[value]")) button.disabled = !armed;
}

function select(chosen) {
  selected = chosen;
  for (const each of cards.values()) each.element.classList.toggle("selected", each === chosen);
}

function step(by) {
  const all = [...cards.values()];
  select(all[all.indexOf(selected) + by] ?? selected);
  selected?.element.focus();
}

function press(choice, event) {
  if (event.repeat || !selected) return;
  const { top, bottom } = selected.element.getBoundingClientRect();
  // A key never answers a card that is scrolled out of sight. It shows it.
  if (bottom < SEEN_PIXELS || top > innerHeight - SEEN_PIXELS) selected.element.scrollIntoView();
  else selected.element.querySelector(`.answers button[value=${choice}]`).click();
}

function announce({ questions: [first], client }) {
  if (announced.has(first.id)) return;
  announced.add(first.id);
  const title = `${client || "An agent"} asks`;
  const show = () => {
    location.hash = "questions";
    focus();
  };
  if (notifies() && !document.hasFocus()) new Notification(title, { body: first.deed, tag: first.id }).onclick = show;
  if (!root.isConnected) toast(`${title}: ${first.deed}`, { action: h("button.link", { onclick: show }, "Answer") });
}

const showRecent = latest(() => get("calls"), ({ calls }) => {
  if (recent.querySelector("details[open]")) return;
  const settled = calls.filter((call) => call.status !== "asked").slice(0, 6);
  fill(recent, settled.length > 0 && [
    h("h2.label", "Latest calls", h("a", { href: "#activity" }, "All activity")),
    h(".panel.timeline", settled.map((call) => callRow(call))),
  ]);
});
