// Talking to the server, and the state that it last reported.

import { same } from "./dom.js";

const POLL_MILLISECONDS = 1000;
// For the state and for changes, which wait for no model. Other requests may take as long as the state keeps coming.
const DEADLINE_MILLISECONDS = 5000;

class ServerError extends Error {
  isRefusal = true;

  constructor(message, status) {
    super(message);
    this.isConflict = status === 409;
  }
}

class NoAnswer extends Error {
  message = "the server does not answer";
}

export let state = null;
/**
 * `waiting` counts the changes that have no answer yet, and `recoveries` how often the state came again after a request
 * had been lost. `error` is why the server refuses to give its state.
 */
export const link = { isUp: true, recoveries: 0, waiting: 0, error: null };

const watchers = [];
let lastChange = Promise.resolve();
let changesAnswered = 0;
let hasLostRequest = false;
let untilSilent = new AbortController();

const pause = () => new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
const deadline = () => AbortSignal.timeout(DEADLINE_MILLISECONDS);

/** The whole body of a good answer. */
async function request(path, options) {
  let response, body;
  try {
    response = await fetch(`page/${path}`, options);
    body = await response.blob();
  } catch {
    hasLostRequest = true;
    throw new NoAnswer();
  }
  if (response.ok) return body;
  const { error } = await parsed(body).catch(() => ({ error: response.statusText }));
  throw new ServerError(error, response.status);
}

const parsed = async (body) => JSON.parse(await body.text());

function post(path, body, signal, more = {}) {
  const headers = { "content-type": "application/json", "fstag-project": state.project, ...more };
  return request(path, { method: "POST", headers, body: JSON.stringify(body), signal }).then(parsed);
}

export const ask = (path, body = {}) => post(path, body, untilSilent.signal);
export const download = (path) => request(path, { signal: untilSilent.signal });

/**
 * Changes go out one at a time, in order. One that gets no answer is sent again until it does, under an id by which
 * the server makes it only once. So a change fails only if the server has refused it.
 */
export function change(path, body = {}) {
  const headers = { "fstag-request": crypto.randomUUID() };
  const send = async () => {
    for (;;) {
      try {
        return await post(path, body, deadline(), headers);
      } catch (error) {
        if (!(error instanceof NoAnswer)) throw error;
        update({ isUp: false });
        await pause();
      }
    }
  };
  const settle = (latest) => {
    changesAnswered++;
    update({ isUp: true, waiting: link.waiting - 1 }, latest);
  };
  const answer = lastChange.then(send);
  lastChange = answer.then((got) => settle(got.state ?? got), () => settle());
  update({ waiting: link.waiting + 1 });
  return lastChange.then(() => answer);
}

/** Resolves once every change so far has been answered. */
export const changesDone = () => lastChange;

/** Calls `show(part)` with the first state, and whenever that part of the state or of the link changes. */
export function watch(partOf, show) {
  watchers.push({ partOf, show });
}

export async function refresh() {
  const answered = changesAnswered;
  try {
    const latest = await request("state", { signal: deadline() }).then(parsed);
    if (state && latest.project !== state.project) return location.reload();
    // A poll that overlaps a change may bring an older state than the change does.
    const overlaps = link.waiting > 0 || changesAnswered !== answered;
    if (overlaps) return;
    const recoveries = link.recoveries + hasLostRequest;
    hasLostRequest = false;
    update({ isUp: true, recoveries, error: null }, latest);
  } catch (error) {
    if (!(error instanceof NoAnswer)) return update({ isUp: true, error: error.message });
    untilSilent.abort();
    untilSilent = new AbortController();
    update({ isUp: false });
  }
}

/** Resolves once there is a state. Polling then goes on, for other tabs' changes and the work in the background. */
export async function connect(onTrouble) {
  for (await refresh(); !state; await refresh()) {
    onTrouble();
    await pause();
  }
  (async () => {
    for (;;) await pause().then(refresh);
  })();
  document.addEventListener("visibilitychange", refresh);
}

function update(ofLink, latest = state) {
  Object.assign(link, ofLink);
  state = latest;
  for (const watcher of state ? watchers : []) {
    const part = watcher.partOf(state);
    if ("part" in watcher && same(part, watcher.part)) continue;
    watcher.part = part;
    watcher.show(part);
  }
}
