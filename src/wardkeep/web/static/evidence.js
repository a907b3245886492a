// Hands out a bundle, together with the two things that it takes to check one.

import { download, get } from "./api.js";
import { advice, copyable, fill, h } from "./dom.js";

export async function exportEvidence(session, place) {
  // The anchor comes first, so that the bundle is sure to reach it.
  const { anchor } = await get("anchor");
  const bundle = `wardkeep-${session || "record"}.json`;
  await download("export", { session }, bundle);
  const verifier = h("button", { onclick: () => download("verifier", {}, "wardkeep-verifier.html") }, "Download the verifier");
  fill(place, h("section.panel.evidence",
    h(".spread", h("h2", "How to check this evidence"), h("button.link", { onclick: () => fill(place) }, "Close")),
    h("p", advice(`The signed bundle is in your downloads, as \`${bundle}\`.`)),
    h("p", "Whoever checks it also needs this anchor. Send it by another way than the bundle: it shows that nothing up to now was removed or signed anew."),
    copyable(anchor),
    h("p", "The verifier is one page that works offline. Open it, drop the bundle on it, and paste the anchor."),
    h(".row", verifier),
    h("p.soft", advice(`With Wardkeep installed, \`wardkeep verify ${bundle} --anchor ANCHOR\` does the same.`))));
}
