// What is guarded, the record, what still costs money, and the two switches.

import { get, post } from "./api.js";
import { advice, ago, badge, counted, duration, fill, h, marked, panel, sentence, terms } from "./dom.js";

const SNOOZES = { "10 min": 600, "1 hour": 3600, "4 hours": 14400 };
const [problems, clients, paid, channels, facts, proof] = Array.from({ length: 6 }, () => h("div"));
const [snoozeText, lockText] = [h("p.soft"), h("p.soft")];
const wake = h("button.primary", { onclick: () => post("snooze", 0) }, "End snooze");
const lock = h("button.switch", { role: "switch", "aria-label": "Lock", onclick: () => post("lock", lock.ariaChecked !== "true") });
const verifyButton = h("button", { onclick: verify }, "Verify now");

export const root = h("div", h("h1.unseen", "Health"), problems, h(".columns.health",
  h(".stack", panel("Clients", clients), panel("Paid resources still running", paid), panel("Where questions go", channels)),
  h(".stack",
    panel("Switches", h("ul.list",
      h("li.row.tight", h(".gap", h("strong", "Lock"), lockText), lock),
      h("li", h("strong", "Snooze"), snoozeText, h(".row", Object.entries(SNOOZES).map(([label, seconds]) =>
        h("button", { onclick: () => post("snooze", seconds) }, label)), wake)))),
    panel("Record", facts, proof, h(".row", verifyButton)))));

export function onState({ locked, snoozed }) {
  lock.ariaChecked = locked;
  wake.hidden = !snoozed;
  fill(lockText, locked ? "Every call is being refused." : "Refuse every call, from every agent.");
  fill(snoozeText, snoozed ? `Questions are allowed, and recorded, for another ${duration(snoozed)}.`
    : "Allow whatever would be asked about, for a while. Denials stay.");
}

export const open = () => Promise.all([get("status").then(showStatus), get("clients").then(showClients)]);

function showClients(found) {
  const lines = (tone, texts) => texts.map((text) => h(`li.${tone}`, advice(text)));
  fill(clients, !found.length ? h("p.soft", advice("No agent client was found. Install one, then run `wardkeep init`."))
    : h("ul.list", found.map((client) => h("li",
      h(".spread", h("strong", client.title), standing(client)),
      h("ul.checks", lines("allow", client.guarded), lines("deny", client.unguarded), lines("quiet", client.limits.map((limit) => `Not seen: ${limit}`)),
        lines("quiet", client.not_held.map((gap) => `Not held: ${gap}`))),
      client.offers.map((offer) => h("p.notice.quiet", h("span", advice(sentence(offer))))),
      client.fixes.map((fix) => h("p.notice.ask", h("span", advice(sentence(fix)))))))));
}

function standing({ guarded, unguarded }) {
  if (!guarded.length) return unguarded.length ? badge("deny", "Not guarded") : badge("quiet", "Nothing to guard");
  return unguarded.length ? badge("ask", "Partly guarded") : badge("allow", "Guarded");
}

function showStatus(status) {
  fill(problems, status.problems.map((problem) => h("p.notice.deny", problem)));
  showPaid(status.paid_resources ?? []);
  showChannels(status);
  showFacts(status);
}

function showPaid(resources) {
  fill(paid, !resources.length ? h("p.soft", "None. Whatever an agent starts that costs money is listed here until it is seen stopped.")
    : h("ul.list", resources.map(({ what, name, stop, since, session, is_seen: isSeen }) => h("li",
      h(".row", name && h("strong", marked(name)), h("code.cut", { title: what }, marked(what)),
        h("a", { href: `#activity/${session}` }, isSeen ? "started " : "may have started ", ago(since))),
      stop && h("p.soft", "To stop it: ", h("code", marked(stop)))))));
}

function showChannels({ desktop, telegram, channels: wanted }) {
  fill(channels, h("ul.list",
    channel("Desktop dialog", {
      isWanted: wanted.desktop,
      problem: desktop.problem,
      working: desktop.program && `By ${desktop.program}, where the agent has a screen.`,
      howToGet: "Install zenity or kdialog to get one.",
    }),
    channel("Telegram", {
      isWanted: wanted.telegram,
      problem: telegram?.problem,
      working: telegram && `@${telegram.bot} asks ${telegram.user}.`,
      howToGet: "Run `wardkeep telegram pair` to answer on your phone.",
    })));
}

function channel(name, { isWanted, problem, working, howToGet }) {
  const row = (tone, word, text) => h("li", h(".spread", h("strong", name), badge(tone, word)), h("p.soft", advice(text)));
  if (!isWanted) return row("quiet", "Off", "Switched off under `channels:` in the policy.");
  if (problem) return row("deny", "Failing", sentence(problem));
  return working ? row("allow", "On", working) : row("quiet", "Off", howToGet);
}

function showFacts(status) {
  const shownElsewhere = /^(desktop|telegram|paid)/;
  fill(facts, terms([
    ["Length", counted(status.events, "event")],
    ["Profile", status.profile || "None: every call is refused"],
    ["Daemon", status.running ? `Running for ${duration(status.uptime)}, version ${status.version}` : "Not running; the first call starts it"],
    ...status.notes.filter(([label]) => !shownElsewhere.test(label)).map(([label, text]) => [label, advice(text)]),
  ]));
}

async function verify() {
  verifyButton.disabled = true;
  fill(proof, h("p.notice.quiet", "Checking every signature and link…"));
  try {
    const { broken, events, anchor } = await post("verify");
    fill(proof, broken ? h("p.notice.deny", `The record is broken at ${broken}.`) : [
      h("p.notice.allow", `${counted(events, "event")}, each signed and chained.`),
      anchor && [h("p.soft", "Only an anchor kept elsewhere shows that the newest were not removed. The anchor as of now:"), h("pre.suggestion", anchor)],
    ]);
  } catch (error) {
    fill(proof, h("p.notice.deny", sentence(error.message)));
  } finally {
    verifyButton.disabled = false;
  }
}
