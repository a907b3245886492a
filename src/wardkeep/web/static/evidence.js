// Hands out a bundle, together with the two things that it takes to check one.

import { download, get } from "./api.js";
import { advice, copyable, fill, h } from "./dom.js";

function contents({ session, project }) {
  if (session) return "It shows the details of this session's calls, and of no others.";
  if (project) return "It shows the details of this project's calls, and of no others.";
  return "It shows the details of every call on record, whatever the filters below say.";
}

/** `chosen` has a `session` and a `project`, either of which may be empty. */
export async function exportEvidence(chosen, place) {
  // The anchor comes first, so that the bundle is sure to reach it.
  const { anchor } = await get("anchor");
  const bundle = `wardkeep-${chosen.session || "record"}.json`;
  await download("export", chosen.session ? { session: chosen.session } : chosen, bundle);
  const verifier = h("button", { onclick: () => download("verifier", {}, "wardkeep-verifier.html") }, "Download the verifier");
  fill(place, h("section.panel.evidence",
    h(".spread", h("h2", "How to check this evidence"), h("button.link", { onclick: () => fill(place) }, "Close")),
    h("p", advice(`The signed bundle is in your downloads, as \`${bundle}\`. `), contents(chosen)),
    h("p", "Whoever checks it also needs this anchor. Send it by another way than the bundle: it shows that nothing up to now was removed or signed anew."),
    copyable(anchor),
    h("p", "The verifier is one page that works offline. Open it, drop the bundle on it, and paste the anchor."),
    h(".row", verifier),
    h("p.soft", advice(`With Wardkeep installed, \`wardkeep verify ${bundle} --anchor ANCHOR\` does the same.`))));
}
