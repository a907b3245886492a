// What a call changed, and the preview from which that is taken back.

import { get, post } from "./api.js";
import { CHANGE_TONES, attempt, badge, confirmed, counted, fill, h, marked, toast } from "./dom.js";

const MOST_FILES = 200;
const OPEN_AT_FIRST = 3;
const LINES = { "+": "added", "-": "deleted", "@": "hunk", "\\": "hunk" };
const TITLES = { undo: ["Undo this?", "Undo"], rewind: ["Rewind to before this?", "Rewind"] };

export function changedFiles(call) {
  const root = h(".files");
  attempt(async () => {
    const files = await get("changes", { call: call.id });
    fill(root, files.slice(0, MOST_FILES).map((file) => changedFile(file, files.length <= OPEN_AT_FIRST)),
      files.length > MOST_FILES && h("p.soft", `And ${counted(files.length - MOST_FILES, "other")}.`));
  })();
  return root;
}

function changedFile(file, open) {
  const remarks = [file.undone && "since undone", file.not_saved, file.overlapping > 0 && `${counted(file.overlapping, "other call")} ran at the same time`];
  return h("details.file", { open },
    h("summary", badge(CHANGE_TONES[file.change], file.change), h("code", marked(file.name)), h("span.soft", remarks.filter(Boolean).join("; "))),
    file.diff.length > 0 && h("pre.diff", file.diff.map((line) => h(`span.${LINES[line[0]] ?? "same"}`, marked(`${line}\n`)))));
}

/** `how` is "undo" or "rewind". Only what the preview showed is done. */
export async function takeBack(how, what) {
  const preview = await post(how, { ...what, dry_run: true });
  const [question, verb] = TITLES[how];
  const hasWork = preview.restored.length + preview.removed.length > 0;
  if (!(await confirmed(hasWork ? question : "Nothing to take back", listed(preview), hasWork && verb))) return;
  report(await post(how, { ...what, previewed: preview.plan }));
}

function listed({ restored, removed, failed, left, notes, lasting }) {
  const parts = [
    ["Restores", restored],
    ["Removes", removed],
    ["Cannot restore", Object.entries(failed).map(([name, why]) => `${name}: ${why}`)],
    ["Leaves alone what others changed", left],
    ["Does not take back", lasting.map(({ kind, target }) => `${kind} ${target}`)],
  ];
  return h(".preview",
    parts.filter(([, names]) => names.length).map(([title, names]) => [
      h("h3", `${title} (${names.length.toLocaleString()})`),
      h("ul", names.slice(0, MOST_FILES).map((name) => h("li", h("code", marked(name)))), names.length > MOST_FILES && h("li", "…")),
    ]),
    notes.map((note) => h("p", marked(note))),
    restored.length + removed.length > 0 && h("p.soft", "What is there now is saved first."));
}

function report({ restored, removed, failed, notes, reverse }) {
  const failures = Object.entries(failed).map(([name, why]) => `${name} failed: ${why}.`);
  const done = `Restored ${counted(restored.length + removed.length, "item")}.`;
  const action = reverse && h("button.link", { onclick: async () => report(await post("undo", { call: reverse })) }, "Take that back");
  toast([done, ...notes, ...failures.slice(0, 3)].join(" "), { failed: failures.length > 0, action });
}
