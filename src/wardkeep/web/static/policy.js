// The editor, and what its draft would do. Nothing applies until it is saved.

import { get, post } from "./api.js";
import { advice, ago, badge, counted, debounced, effectList, fill, h, latest, marked, panel, sentence, toast } from "./dom.js";

const EXAMPLE = `# No policy yet, so the balanced profile applies. For example:

rules:
  - id: no-prod-writes
    when: {effect: [db.write, db.destroy], host: "*.prod.example.com"}
    then: deny
    because: Production changes go through migrations.`;

const plain = { spellcheck: "false", autocapitalize: "off", autocomplete: "off" };
const editor = h("textarea", { ...plain, wrap: "off", "aria-label": "Policy", placeholder: EXAMPLE, oninput: onEdit, onscroll: alignGutter });
const [gutter, path, findings] = [h(".gutter", { "aria-hidden": true }), h("code.soft"), h(".findings", { role: "status" })];
const saveButton = h("button.primary", { onclick: save, "aria-keyshortcuts": "Control+S" }, "Save");
const revertButton = h("button", { onclick: load }, "Revert");
const tryLater = debounced(() => tryCall(), 250);
const call = h("input.mono", { ...plain, "aria-label": "A call to try", placeholder: 'git clean -fdx, or server/tool {"path": "a"}', oninput: tryLater });
const folder = h("input.mono", { ...plain, "aria-label": "Its folder", placeholder: "Folder", oninput: tryLater });
const [trial, changes, frequent, grants] = [h(".trial", { role: "status" }), h("div"), h("div"), h("div")];

export const root = h(".columns.policy",
  h(".stack",
    h("section.panel.editing", h(".row", h("h1", "Policy"), path, h("span.gap"), revertButton, saveButton), h(".editor", gutter, editor), findings),
    panel("Effect on recent calls", changes)),
  h(".stack",
    panel("Try a call", h(".row.try", call, folder), trial),
    panel("Most frequent questions", frequent),
    panel("Grants in force", grants)));

let original = "";
let faulty = [];
const isEdited = () => editor.value !== original;

addEventListener("beforeunload", (event) => isEdited() && event.preventDefault());
addEventListener("keydown", (event) => {
  if (!root.isConnected || event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  saveButton.click();
});

export const open = () => Promise.all([isEdited() ? review() : load(), showGrants()]);

async function load() {
  const saved = await get("policy");
  editor.value = saved.text;
  noteSaved(saved);
}

async function save() {
  const text = editor.value;
  const saved = await post("save", { text, original });
  // What was typed while the request was on its way stays, as an edit that is not saved yet.
  if (editor.value === text) editor.value = saved.text;
  noteSaved(saved);
  toast("Saved. It applies from the next call.");
}

function noteSaved(saved) {
  original = saved.text;
  fill(path, saved.path);
  onEdit();
}

const reviewLater = debounced(() => {
  review();
  tryCall();
}, 300);

function onEdit() {
  saveButton.disabled = revertButton.disabled = !isEdited();
  drawGutter();
  reviewLater();
}

function drawGutter() {
  fill(gutter, editor.value.split("\n").map((_, at) => h(faulty.includes(at + 1) ? ".faulty" : "", `${at + 1}`)));
  alignGutter();
}

function alignGutter() {
  gutter.scrollTop = editor.scrollTop;
}

function goToLine(number) {
  const lines = editor.value.split("\n");
  const end = lines.slice(0, number).join("\n").length;
  editor.focus();
  editor.setSelectionRange(end - (lines[number - 1] ?? "").length, end);
}

const reviewOf = async (text) => ({ text, ...(await post("review", { text })) });

const review = latest(() => reviewOf(editor.value), (report) => {
  faulty = report.findings.map((finding) => finding.line);
  drawGutter();
  saveButton.disabled = !report.valid || !isEdited();
  fill(findings, report.findings.map(({ line, message }) => h(report.valid ? "p.notice.ask" : "p.notice.deny",
    line > 0 && h("button.link", { onclick: () => goToLine(line) }, `Line ${line}`), h("span", advice(sentence(message))))),
  !report.findings.length && h("p.soft", badge("allow", "Valid"), ` Profile ${report.profile}.`, isEdited() && " Not saved yet."));
  if (!report.valid) return [changes, frequent].forEach((part) => fill(part, h("p.soft", "Shown once the draft is valid.")));
  const unchanged = isEdited() ? `None of the last ${counted(report.calls, "call")} would be decided differently.`
    : "As you edit, the calls that would be decided differently appear here.";
  fill(changes, h("p.soft", report.changed ? `${report.changed} of the last ${counted(report.calls, "call")} would be decided differently.` : unchanged),
    h("ul.list", report.changes.map((change) =>
      h("li.row", h("code.cut", { title: change.line }, marked(change.line)), badge(change.before), "→", badge(change.after)))));
  fill(frequent, report.frequent.length ? h("ul.list", report.frequent.map((one, place) => frequentQuestion(one, place, report.text)))
    : h("p.soft", "None lately. Questions that keep coming are listed here, each with a narrow rule that would end it."));
});

function frequentQuestion({ line, times, allowed, rule, suggested, edited }, place, reviewed) {
  function add() {
    if (editor.value !== reviewed) throw new Error("the draft has changed since this was suggested; try again");
    editor.value = edited;
    editor.scrollTop = editor.scrollHeight;
    onEdit();
  }
  return h("li",
    h(".row", badge("ask", `${times}×`), h("code.cut", { title: line }, marked(line))),
    h("p.soft", `Rule ${rule}. You allowed ${allowed} of ${times}.`, !suggested && " No narrow rule of yours would end it."),
    suggested && h("details.remedy", { open: place === 0 }, h("summary", "A rule that would end it"),
      h("pre.suggestion", suggested.trimEnd()),
      suggested.includes("project:") && h("p.soft", "It holds in that project. Take out its project to have it hold in all."),
      h("button", { onclick: add }, "Add to draft")));
}

async function judged() {
  if (!call.value.trim()) return null;
  return post("try", { text: editor.value, call: call.value, cwd: folder.value }).catch((error) => ({ error }));
}

const tryCall = latest(judged, (verdict) => {
  if (!verdict) return fill(trial, h("p.soft", "It is judged under the draft, and never run."));
  if (verdict.error) return fill(trial, h("p.notice.deny", sentence(verdict.error.message)));
  fill(trial, h("p", badge(verdict.decision), " ", marked(verdict.reason || "No rule objects."), " ", h("code.soft", verdict.rule)),
    effectList(verdict.effects));
});

async function showGrants() {
  const found = await get("grants");
  async function revoke(id) {
    await post("revoke", id);
    toast("Revoked. That question will be asked again.");
    await showGrants();
  }
  fill(grants, !found.length ? h("p.soft", "None. Answering Session or Always makes one.") : h("ul.list", found.map((grant) =>
    h("li.row.tight", h(".gap", h("p", marked(grant.covers)), h("p.soft", badge("quiet", grant.scope), " in ", marked(grant.where), ", ", ago(grant.granted_at))),
      h("button", { onclick: () => revoke(grant.id) }, "Revoke")))));
}
