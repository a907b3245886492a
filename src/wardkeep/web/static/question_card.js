// One card: one or more bursts, with a line for each call. A yes covers only the lines that were on screen.

import { post } from "./api.js";
import { ago, argumentList, badge, counted, duration, fill, h, marked, toast } from "./dom.js";

export const CHOICES = {
  once: { label: "Allow once", meaning: "Only this exact call", done: "Allowed once." },
  session: { label: "Session", meaning: "The same effects, for the rest of this session", done: "Allowed for this session." },
  always: { label: "Always", meaning: "The same effects in this project, until you revoke it", done: "Always allowed. Revoke it under Policy." },
  deny: { label: "Deny", meaning: "Refuse, and tell the agent to ask you", done: "Denied." },
};
// A question names this many by itself.
const FEW_LOSSES = 3;

// The upper and lower edges of lines that have been on screen. A line was shown once both of its edges were.
const seen = new Set();

const distinct = (values) => [...new Set(values)];
const oneOrCount = (values, noun) => (values.length > 1 ? counted(values.length, noun) : values[0]);
const toolOf = (burst) => [burst.server, burst.tool].filter(Boolean).join(" / ");

/** `title` is for a card that holds unlike calls. Each burst then says whose it is, and why it is asked. */
export function card(bursts, title) {
  const [first] = bursts;
  const questions = bursts.flatMap((burst) => burst.questions);
  const soonest = bursts.reduce((a, b) => (b.waits_until < a.waits_until ? b : a));
  const deeds = distinct(questions.map((one) => one.deed));
  const several = questions.length > 1;
  const mixed = bursts.length > 1;
  const [clock, fuse, coverage] = [h("span.clock", { "aria-hidden": true }), h(".fuse"), h("span.soft")];
  const width = widthChoice(bursts, questions);
  const everywhere = h("input", { type: "checkbox" });
  const lines = new Map();

  function line(one, burst) {
    const alone = (choice, label) =>
      h(`button.${choice}`, { value: choice, "aria-label": `${label} this call`, onclick: () => send([one], choice) }, label);
    const isElsewhere = one.cwd !== (burst.project || burst.questions[0].cwd);
    const row = h(".one",
      several && h(".lead", h("strong.differs", marked(one.differs || `#${one.id}`)),
        isElsewhere && h("span.soft", "in ", marked(one.cwd)), alone("once", "Allow"), alone("deny", "Deny")),
      (mixed || deeds.length > 1) && h("p", marked(one.deed)), argumentList(one.fields));
    lines.set(one, row);
    return row;
  }

  const section = (burst) => [
    mixed && h(".who", who([burst])),
    h("p.why", burst.undoable ? badge("allow", "Can be undone") : badge("deny", "No undo"),
      h("span", marked(burst.because)), h("code.soft", burst.rule)),
    h(".call", h(".tool", marked(toolOf(burst))), burst.questions.map((one) => line(one, burst))),
    losses(burst),
  ];

  const wasShown = (one) => !several || (seen.has(`top ${one.id}`) && seen.has(`bottom ${one.id}`));

  /** Notes which lines are on screen now, and says how many a yes would cover. */
  function look() {
    if (!several || !element.isConnected || document.hidden) return;
    const ceiling = document.querySelector("header").getBoundingClientRect().bottom;
    for (const [one, row] of lines) {
      const box = row.getBoundingClientRect();
      for (const edge of ["top", "bottom"]) {
        if (box[edge] >= ceiling && box[edge] <= innerHeight) seen.add(`${edge} ${one.id}`);
      }
    }
    const count = questions.filter(wasShown).length;
    fill(coverage, count < questions.length && `A yes covers the ${count} of ${questions.length} that you have seen.`);
  }

  async function answer(choice) {
    look();
    const covered = choice === "deny" ? questions : questions.filter(wasShown);
    if (covered.length) await send(covered, choice);
    else lines.get(questions[0]).scrollIntoView({ block: "center" });
  }

  async function send(covered, choice) {
    const remembered = choice === "session" || choice === "always";
    await post("answer", {
      questions: covered.map((one) => one.id),
      choice,
      width: remembered ? width.value : "shown",
      everywhere: choice === "always" && everywhere.checked,
    });
    const left = covered.length < questions.length ? ` That covers ${covered.length} of ${questions.length} calls.` : "";
    toast(CHOICES[choice].done + left + (first.is_held || choice === "deny" ? "" : " Have the agent try the call again."));
  }

  let heading = marked(deeds[0]);
  if (mixed) heading = marked(title);
  else if (deeds.length > 1) heading = [`${questions.length} similar calls to `, marked(first.tool)];

  const element = h(first.is_held ? "article.card.held" : "article.card", { tabindex: -1 },
    first.is_held && fuse,
    h(".who", who(bursts), several && badge("ask", `${questions.length} calls`), clock),
    h("h2", heading),
    bursts.map(section),
    h(".row.answers", Object.entries(CHOICES).map(([choice, { label, meaning }]) =>
      h(`button.${choice}`, { value: choice, title: meaning, "aria-keyshortcuts": choice[0], onclick: () => answer(choice) },
        label, h("kbd", { "aria-hidden": true }, choice[0]))), coverage),
    h(".row.reach", width.length > 1 && width, h("label.soft", everywhere, "Always holds in every project")));

  function tick(now) {
    // Many systems draw no scroll bar, and a harmless start must not pass for the whole of a command.
    const boxes = [...element.querySelectorAll(".arguments pre")];
    for (const box of boxes.filter((each) => each.scrollHeight > each.clientHeight)) box.parentElement.classList.add("longer");
    const left = Math.max(0, soonest.waits_until - now);
    fill(clock, first.is_held ? `${duration(left)} left` : ago(soonest.asked_at));
    fuse.style.width = `${(100 * left) / (soonest.waits_until - soonest.asked_at)}%`;
  }
  return { questions, isHeld: first.is_held, element, tick, look };
}

function who(bursts) {
  const clients = distinct(bursts.map((burst) => burst.client || "An agent"));
  const projects = distinct(bursts.map((burst) => burst.project || burst.questions[0].cwd));
  const [{ project, questions }] = bursts;
  const isElsewhere = bursts.length === 1 && questions.length === 1 && project && questions[0].cwd !== project;
  return [
    h("strong", marked(oneOrCount(clients, "client"))),
    h("span.soft", "in ", marked(oneOrCount(projects, "project")), isElsewhere && [", from ", marked(questions[0].cwd)]),
  ];
}

function losses({ lost, lost_count: count }) {
  return count > FEW_LOSSES && h("details", h("summary", `All ${count.toLocaleString()} that exist nowhere else`),
    h("pre", marked(lost.join("\n")), count > lost.length && `\nand ${count - lost.length} more`));
}

/** Only the widths that every call on the card can take. */
function widthChoice(bursts, questions) {
  const option = (value, names) => h("option", { value }, `Remember for all of ${distinct(names).join(", ")}`);
  return h("select", { "aria-label": "What Session and Always cover" },
    h("option", { value: "shown" }, "Remember just this"),
    bursts.every((burst) => burst.server) && [
      option("tool", bursts.map((burst) => burst.tool)),
      option("server", bursts.map((burst) => burst.server)),
    ],
    questions.every((one) => one.folders.length) && option("folder", questions.flatMap((one) => one.folders)));
}
