// Talks to `wardkeep ui`. The token stays in this tab, so a tab that an agent opens in the same browser has none.

export class SignedOut extends Error {}

async function send(name, { token = sessionStorage.getItem("token"), ...options } = {}) {
  const response = await fetch(`/api/${name}`, { ...options, headers: { authorization: `Bearer ${token}` } })
    .catch(() => Promise.reject(new Error("the dashboard does not answer; run wardkeep ui again")));
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: "the dashboard failed; its terminal says why" }));
  throw new (response.status === 401 ? SignedOut : Error)(error);
}

export const get = async (name, query = {}) => (await send(`${name}?${new URLSearchParams(query)}`)).json();
export const post = async (name, body = null) => (await send(name, { method: "POST", body: JSON.stringify(body) })).json();

export async function signIn(code) {
  const { token } = await (await send("sign-in", { method: "POST", token: code })).json();
  sessionStorage.setItem("token", token);
}

export async function download(name, query, file) {
  const href = URL.createObjectURL(await (await send(`${name}?${new URLSearchParams(query)}`)).blob());
  Object.assign(document.createElement("a"), { href, download: file }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

export const notifies = () => globalThis.Notification?.permission === "granted";

async function* linesOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (;;) {
    const { done, value } = await reader.read();
    if (done) return;
    const lines = (unfinished + value).split("\n");
    unfinished = lines.pop();
    yield* lines;
  }
}

/** Calls `onState` with each state that the server sends, or with an error, until the tab is signed out. */
export async function follow(onState) {
  let stream;
  // The daemon is told whether a question here would be noticed, so a change of focus starts a new stream.
  for (const change of ["focus", "blur"]) addEventListener(change, () => stream.abort());
  for (;;) {
    stream = new AbortController();
    try {
      const response = await send(`live?noticed=${document.hasFocus() || notifies()}`, { signal: stream.signal });
      for await (const line of linesOf(response)) onState(JSON.parse(line));
    } catch (error) {
      if (error instanceof SignedOut) throw error;
      if (stream.signal.aborted) continue;
      onState({ error: "the dashboard does not answer; run `wardkeep ui` again" });
      await new Promise((resolve) => setTimeout(resolve, 1500));
    }
  }
}
