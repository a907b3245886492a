// The open questions. A card stands for a burst, with a line for each call. A yes covers only the lines that were on screen.

import { get, notifies, post } from "./api.js";
import { ago, argumentList, badge, duration, empty, fill, h, latest, marked, toast } from "./dom.js";
import { callRow } from "./calls.js";

// A yes this soon after the cards moved was meant for what was there before.
const READING_MILLISECONDS = 600;
const SEEN_PIXELS = 120;
const CHOICES = {
  once: ["Allow once", "Only this exact call", "Allowed once."],
  session: ["Session", "The same effects, for the rest of this session", "Allowed for this session."],
  always: ["Always", "The same effects, until you revoke it", "Always allowed. Revoke it under Policy."],
  deny: ["Deny", "Refuse, and tell the agent to ask you", "Denied."],
};

const list = h(".cards", { "aria-live": "polite" });
const recent = h("section.recent");
const footer = h("p.hints");
export const root = h(".questions", h("h1.unseen", "Questions"), list, recent, footer);

let cards = new Map();
let layout = null;
let selected;
let arming;
let events;
const announced = new Set();
// The upper and lower edges of lines that have been on screen. A line was shown once both of its edges were.
const seen = new Set();
addEventListener("scroll", () => cards.forEach((each) => each.look()), { passive: true });

export const keys = {
  ...Object.fromEntries(Object.keys(CHOICES).map((choice) => [choice[0], (event) => press(choice, event)])),
  j: () => step(1),
  k: () => step(-1),
};

export function open() {
  const keyHints = [["o", "once"], ["s", "session"], ["a", "always"], ["d", "deny"], ["j k", "move"], ["1–4", "views"]];
  const ask = async () => {
    await Notification.requestPermission();
    open();
  };
  fill(footer, keyHints.map(([key, meaning]) => h("span.keyed", h("kbd", key), meaning)),
    globalThis.Notification?.permission === "default" && h("button.link", { onclick: ask }, "Notify me in other windows"));
  return showRecent();
}

export function onState(state) {
  const identity = (burst) => `${burst.questions.map((one) => one.id)} ${burst.is_held} ${burst.waits_until}`;
  if (layout !== (layout = state.bursts.map(identity).join("|"))) {
    const kept = (burst) => cards.get(identity(burst)) ?? card(burst);
    cards = new Map(state.bursts.map((burst) => [identity(burst), kept(burst)]));
    arrange();
  }
  for (const each of cards.values()) {
    each.tick(state.now);
    each.look();
  }
  if (root.isConnected && !document.hidden && events !== (events = state.events)) showRecent();
}

function arrange() {
  const all = [...cards.values()];
  const [held, late] = [true, false].map((wanted) => all.filter((each) => each.burst.is_held === wanted));
  const hadFocus = list.contains(document.activeElement);
  fill(list,
    held.map((each) => each.element),
    !all.length && empty("Nothing needs you", "When an agent is about to do something that cannot be taken back, the call waits here."),
    late.length > 0 && h("h2.label", "Nobody answered in time", h("span", "A yes lets the agent's retry through.")),
    late.map((each) => each.element));
  // A burst that grows or shrinks gets a new card, and the selection must go with it.
  const ids = new Set(selected?.burst.questions.map((one) => one.id));
  select((held.length ? held : late).find(({ burst }) => burst.questions.some((one) => ids.has(one.id))) ?? all[0]);
  if (hadFocus) selected?.element.focus({ preventScroll: true });
  setArmed(false);
  clearTimeout(arming);
  arming = setTimeout(() => setArmed(true), READING_MILLISECONDS);
  held.forEach(({ burst }) => announce(burst));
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

function card(burst) {
  const { questions, lost, lost_count: lostCount } = burst;
  const deeds = new Set(questions.map((one) => one.deed));
  const [clock, fuse] = [h("span.clock", { "aria-hidden": true }), h(".fuse")];
  const width = h("select", { "aria-label": "What Session and Always cover" },
    h("option", { value: "shown" }, "Remember just this"),
    h("option", { value: "tool" }, `Remember for all of ${burst.tool}`),
    h("option", { value: "server" }, `Remember for all of ${burst.server}`));

  const several = questions.length > 1;
  const lines = questions.map(line);
  const coverage = h("span.soft");

  function line(one) {
    const alone = (choice, label) =>
      h(`button.${choice}`, { value: choice, "aria-label": `${label} this call`, onclick: () => send([one], choice) }, label);
    return h(".one",
      several && h(".lead", h("strong.differs", marked(one.differs || `#${one.id}`)),
        burst.folders.length > 1 && h("span.soft", "in ", marked(one.cwd)), alone("once", "Allow"), alone("deny", "Deny")),
      deeds.size > 1 && h("p", marked(one.deed)), argumentList(one.fields));
  }

  const wasShown = (one) => !several || (seen.has(`top ${one.id}`) && seen.has(`bottom ${one.id}`));

  function look() {
    if (!several || !element.isConnected || document.hidden) return;
    const ceiling = document.querySelector("header").getBoundingClientRect().bottom;
    lines.forEach((row, index) => {
      const box = row.getBoundingClientRect();
      for (const edge of ["top", "bottom"]) {
        if (box[edge] >= ceiling && box[edge] <= innerHeight) seen.add(`${edge} ${questions[index].id}`);
      }
    });
    const count = questions.filter(wasShown).length;
    fill(coverage, count < questions.length && `A yes covers the ${count} of ${questions.length} that you have seen.`);
  }

  async function answer(choice) {
    look();
    const covered = choice === "deny" ? questions : questions.filter(wasShown);
    if (covered.length) await send(covered, choice);
    else lines[0].scrollIntoView({ block: "center" });
  }

  async function send(covered, choice) {
    const remembered = choice === "session" || choice === "always";
    await post("answer", { questions: covered.map((one) => one.id), choice, width: remembered ? width.value : "shown" });
    const left = several && covered.length < questions.length ? ` That covers ${covered.length} of ${questions.length} calls.` : "";
    toast(CHOICES[choice][2] + left + (burst.is_held || choice === "deny" ? "" : " Have the agent try the call again."));
  }

  const folders = burst.folders.length > 1 ? `${burst.folders.length} folders` : burst.folders[0];
  const element = h(burst.is_held ? "article.card.held" : "article.card", { tabindex: -1, onfocusin: () => select(self) },
    burst.is_held && fuse,
    h(".who", h("strong", marked(burst.client || "An agent")), h("span.soft", "in ", marked(folders)),
      several && badge("ask", `${questions.length} calls`), clock),
    h("h2", deeds.size > 1 ? [`${questions.length} similar calls to `, marked(burst.tool)] : marked(questions[0].deed)),
    h("p.why", burst.undoable ? badge("allow", "Can be undone") : badge("deny", "No undo"),
      h("span", marked(burst.because)), h("code.soft", burst.rule)),
    h(".call", h(".tool", marked([burst.server, burst.tool].filter(Boolean).join(" / "))), lines),
    lostCount > 3 && h("details", h("summary", `All ${lostCount.toLocaleString()} that exist nowhere else`),
      h("pre", marked(lost.join("\n")), lostCount > lost.length && `\nand ${lostCount - lost.length} more`)),
    h(".row.answers", Object.entries(CHOICES).map(([choice, [label, title]]) =>
      h(`button.${choice}`, { value: choice, title, "aria-keyshortcuts": choice[0], onclick: () => answer(choice) },
        label, h("kbd", { "aria-hidden": true }, choice[0]))), burst.server && width, coverage));

  function tick(now) {
    const left = Math.max(0, burst.waits_until - now);
    fill(clock, burst.is_held ? `${duration(left)} left` : ago(burst.asked_at));
    fuse.style.width = `${(100 * left) / (burst.waits_until - burst.asked_at)}%`;
  }
  const self = { burst, element, tick, look };
  return self;
}

const showRecent = latest(() => get("calls"), ({ calls }) => {
  if (recent.querySelector("details[open]")) return;
  const settled = calls.filter((call) => call.status !== "asked").slice(0, 6);
  fill(recent, settled.length > 0 && [
    h("h2.label", "Latest calls", h("a", { href: "#activity" }, "All activity")),
    h(".panel.timeline", settled.map((call) => callRow(call))),
  ]);
});
