// Builds the page. Strings only ever become text nodes, and the content security policy forbids any other way.

/** `h("button.primary", {onclick}, "Save")`. The attributes are optional, and empty children are left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(children[0]?.constructor === Object ? children.shift() : {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), attempt(value));
    else if (name.startsWith("aria-")) element.setAttribute(name, value);
    else if (value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** An action whose failure the person is told about. */
export const attempt = (action) => async (...given) => {
  try {
    await action(...given);
  } catch (error) {
    toast(sentence(error.message), { failed: true });
  }
};

export function toast(message, { failed = false, action } = {}) {
  const note = h(failed ? ".toast.failed" : ".toast", h("span", message), action);
  fill(document.getElementById("toasts"), note);
  action?.addEventListener("click", () => note.remove());
  setTimeout(() => note.remove(), failed || action ? 12000 : 4000);
}

/** `detail` is text or an element. With no `verb` there is nothing to agree to. */
export function confirmed(question, detail, verb) {
  const buttons = [h("button", { value: "" }, verb ? "Cancel" : "Close"), verb && h("button.primary", { value: "yes" }, verb)];
  const dialog = h("dialog", h("h2", question), detail instanceof Node ? detail : h("p.soft", detail), h("form.row", { method: "dialog" }, buttons));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => {
    dialog.remove();
    resolve(dialog.returnValue === "yes");
  }));
}

/** Wraps a request so that only the reply to its latest call is used. */
export function latest(request, use) {
  let newest = 0;
  return attempt(async (...given) => {
    const mine = ++newest;
    const reply = await request(...given);
    if (mine === newest) use(reply);
  });
}

/** Returns a function that says whether its value differs from the one that it was last given. */
export function changeDetector() {
  let last;
  return (value) => {
    const isNew = value !== last;
    last = value;
    return isNew;
  };
}

export function debounced(action, milliseconds) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds);
  };
}

/** An agent's text, with the characters that the server spelled out marked. */
export const marked = (text) =>
  text.split(/(\\u\{[0-9a-f]+\})/).map((part, at) => (at % 2 ? h("mark", { title: "A hidden character" }, part) : part));

export const choices = (name, label, options) =>
  h("select", { name, "aria-label": label }, Object.entries(options).map(([value, text]) => h("option", { value }, text)));

/** Adds the projects that a menu lacks, as pairs of a folder and its label, and selects one. */
export function projectChoices(menu, projects, chosen = "") {
  for (const [value, label] of [[chosen], ...projects]) {
    const option = [...menu.options].find((each) => each.value === value) ?? menu.appendChild(h("option", { value }, value));
    if (label && option.text !== label) option.text = label;
  }
  menu.value = chosen;
}

export function copyable(line) {
  const copy = () => navigator.clipboard.writeText(line).then(() => toast("Copied."));
  return h(".copyable", h("code", marked(line)), h("button.link", { onclick: copy }, "Copy"));
}

/** The tone for each way in which a file can change. */
export const CHANGE_TONES = { added: "allow", modified: "ask", deleted: "deny" };

export const badge = (tone, word = tone) => h(`span.badge.${tone}`, word);
export const empty = (title, ...help) => h(".empty", h("h2", title), h("p", help));
export const panel = (title, ...content) => h("section.panel", h("h2", title), content);
// A file's name keeps its case.
export const sentence = (text) => text.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase()) + (/[.?!]$/.test(text) ? "" : ".");
export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

/** The server's advice puts commands in backticks. */
export const advice = (text) => text.split("`").map((part, at) => (at % 2 ? h("code", part) : part));

export const terms = (pairs, style = "") =>
  h(`dl${style}`, pairs.filter(([, value]) => value).map(([name, value]) => [h("dt", name), h("dd", value)]));

export const argumentList = (fields) =>
  fields.length > 0 && terms(fields.map(([name, text]) => [marked(name), h("pre", marked(text || '""'))]), ".arguments");

export const effectList = (effects) =>
  effects.length > 0 && h("ul.effects", effects.map(([kind, target, traits]) =>
    h("li", h("code.kind", kind), h("code", marked(target)), h("span.soft", traits.join(", ")))));

export function duration(seconds) {
  const [size, unit] = [[86400, "d"], [3600, "h"], [60, "m"]].find(([size]) => seconds >= 2 * size) ?? [1, "s"];
  return `${Math.round(seconds / size)}${unit}`;
}

/** Takes an ISO time, or seconds since 1970. */
export function ago(when) {
  const moment = new Date(typeof when === "number" ? when * 1000 : when);
  const seconds = (Date.now() - moment) / 1000;
  return h("time", { title: moment.toLocaleString() }, seconds < 60 ? "just now" : `${duration(seconds)} ago`);
}
