// Keeping the desk in step with the server, whether this tab, another one or another program has changed the work.

import * as desk from "./desk.js";
import { same } from "./dom.js";
import { report, tell, warn } from "./notices.js";
import { ask, change, link, state, watch } from "./server.js";

// What the state said when the text on the desk was last asked for.
let followed = null;
let askedAt = null; // the review's state when an empty desk last looked at it

function grounds() {
  const { version, revision, intents_are_coming: intentsAreComing } = state;
  return { version, revision, intentsAreComing, recoveries: link.recoveries };
}

/** An exchange with the server, after which the desk catches up with whatever has changed meanwhile. */
export async function exchange(work) {
  await desk.exclusively(() => work().catch(report));
  catchUp();
}

/** For `work` that lays a text on the desk as the server has it now. */
export function inLineWithState(work) {
  followed = grounds();
  askedAt = null;
  return work();
}

/** Ask for the text on the desk again, and go on from it if it has been dealt with. */
export async function follow({ isOwnChange }) {
  followed = grounds();
  const mine = desk.current();
  if (!mine) return desk.moveOn();
  const { isRefused } = mine;
  mine.isRefused = false;
  const card = await ask("open", { text: mine.card.text }).catch((error) => error);
  if (card instanceof Error) return desk.clear(card); // what lies there may be outdated
  if (isRefused && !same(card.stored, mine.card.stored)) return showOtherVersion(mine, card);
  const isLabelled = card.stored && !mine.card.stored;
  const isSkipped = card.is_skipped && !mine.card.is_skipped;
  if (!isLabelled && !isSkipped) return desk.put(card);
  await desk.moveOn();
  if (!isOwnChange) tell(`That text was ${isLabelled ? "labelled" : "skipped"} in another tab.`);
}

/** What another tab saved is shown, and what was marked here is one undo away. */
async function showOtherVersion({ marks }, { text, stored }) {
  await change("mark", { text, stored, spans: marks.spans, intent: marks.intent ?? "" });
  if (stored) await change("discard", { text });
  desk.put(await inLineWithState(() => ask("open", { text })));
  if (stored) warn("This text was labelled in another tab, as shown now. Enter keeps that; Undo brings back your marks.");
  else warn("This example was deleted in another tab. Enter adds it again.");
}

/** With nothing on the desk, the review may meanwhile have found a row, or have been turned off. */
function mayHaveFoundMore() {
  const isNews = !same(askedAt, state.review);
  askedAt = state.review;
  return isNews && (!state.review || (state.review.flagged > 0 && !state.review.waits));
}

export function catchUp() {
  if (!followed || !desk.isIdle() || !link.isUp || link.error) return;
  const draft = desk.current();
  const isOutdated = !same(followed, grounds()) || (draft ? draft.isRefused : mayHaveFoundMore());
  if (isOutdated) exchange(() => follow({ isOwnChange: false }));
}

desk.onAnswer((latest) => {
  if (latest) followed.revision = latest.revision; // the marks that this tab has sent are on its desk already
  catchUp();
});
// After those who wait for the change that brought this state.
watch(() => [grounds(), state.review, link.isUp, link.error, link.waiting], () => setTimeout(catchUp));
