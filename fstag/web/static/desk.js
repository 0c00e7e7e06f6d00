// The desk: which text lies on it, and how it is shown. Its marks are sent to the server as they are made.

import { byId, counted, debounced, element, isolated, say, sentence } from "./dom.js";
import { Draft } from "./draft.js";
import { cut } from "./marked.js";
import { warn } from "./notices.js";
import { ask, change, changesDone, link, state, watch } from "./server.js";
import { Words } from "./words.js";

const SELECTION_CHARACTERS = 60;
const RESTING_MILLISECONDS = 250;

let draft = null;
let isBusy = false;
let emptyBecause = null; // "done", or the error that came in place of a text
let announcedMarks;
const marksListeners = [];
const answerListeners = [];

export const words = new Words(edit);
export const current = () => draft;
export const isIdle = () => !isBusy && !link.waiting;
export const focusText = () => byId("text").focus({ preventScroll: true });
export const canAccept = () => state.labels.length > 0 || state.intents.length > 0 || Boolean(draft?.marks.intent);

/** Calls `listener()` whenever the text on the desk or its marks have changed. */
export const onMarks = (listener) => marksListeners.push(listener);
/** Calls `listener(state)` when the server has taken marks that were sent, and `listener()` when it has refused them. */
export const onAnswer = (listener) => answerListeners.push(listener);

/** Change the draft, unless the server is being asked about it. */
export function edit(work) {
  if (isBusy || !draft) return;
  const changed = draft.changesBy(work);
  if (changed) send(draft, changed);
  draw();
}

export async function send(marked, changed) {
  const { text, stored } = marked.card;
  const latest = await change("mark", { text, stored, ...changed }).catch((error) => {
    marked.isRefused = true;
    warn(`Not marked: ${error.message}.`);
  });
  for (const listener of answerListeners) listener(latest);
}

/** One exchange with the server at a time, so that a second Enter never accepts a text that nobody has seen. */
export async function exclusively(work) {
  if (isBusy) return;
  isBusy = true;
  drawBusy();
  try {
    await changesDone();
    await work();
  } finally {
    isBusy = false;
    draw();
  }
}

/** If the same text lies there already, its selection stays. */
export function put(card) {
  const extent = draft?.card.text === card.text && draft.selection && draft.extent;
  draft = new Draft(card);
  if (extent) draft.select(...draft.wordsOf(extent));
}

/** A text whose marks take a while is shown meanwhile, to be read. The desk stays busy until they are there. */
export async function moveOn() {
  try {
    const card = await ask("next?waits=false");
    [draft, emptyBecause] = [card && new Draft(card), "done"];
    if (!card?.marks_are_coming) return;
    draw();
    put(await ask("open", { text: card.text }));
  } catch (error) {
    clear(error);
  }
}

export function clear(error) {
  [draft, emptyBecause] = [null, error];
}

// While the user reads, the server gets ready for the text as it is marked now. If that fails, it does so on Enter.
const lookAhead = debounced(RESTING_MILLISECONDS, () => {
  if (!draft || isBusy || !canAccept()) return;
  return ask("look-ahead", { text: draft.card.text, marks: draft.marks }).catch(() => null);
});
onMarks(lookAhead);

function drawBusy() {
  byId("desk").classList.toggle("busy", isBusy && !draft?.card.marks_are_coming);
  byId("desk").ariaBusy = String(!isIdle());
}

function draw(anew = false) {
  drawBusy();
  byId("desk").hidden = !draft;
  byId("done").hidden = Boolean(draft) || !emptyBecause;
  byId("welcome").hidden = canAccept();
  for (const [verb, step] of [["Undo", state.undo], ["Redo", state.redo]]) {
    for (const id of [verb.toLowerCase(), `done-${verb.toLowerCase()}`]) {
      Object.assign(byId(id), { disabled: !step, title: step ? `${verb} ${step.summary}` : "" });
    }
  }
  if (draft) drawDraft(anew);
  else if (emptyBecause) drawEmpty();
  if (announcedMarks === draft?.marks) return;
  announcedMarks = draft?.marks;
  for (const listener of marksListeners) listener();
}

function drawDraft(anew) {
  const { place, stored, can_delete: canDelete, warning } = draft.card;
  words.draw(draft, anew);
  byId("desk").classList.toggle("editing", Boolean(stored));
  say("desk-title", stored ? "An earlier example" : canAccept() ? "Correct the marks, then accept" : "One of your texts");
  say("place", place && isolated(place));
  say("script-warning", warning && sentence(warning));
  say("accept-name", !stored ? "Accept" : draft.isEdited ? "Save" : "It is right");
  say("intent", ...intent(), element("kbd", {}, "I"));
  byId("hint").replaceChildren(...hint());
  byId("accept").disabled = !canAccept() || draft.card.marks_are_coming;
  byId("skip").hidden = Boolean(stored);
  byId("cancel").hidden = !stored;
  byId("delete").hidden = !canDelete;
}

function intent() {
  if (draft.intentIsComing || (draft.card.marks_are_coming && state.intents.length)) return ["The intent is coming…"];
  if (draft.marks.intent) return ["Intent", isolated(draft.marks.intent)];
  return [state.intents.length ? "No intent" : "Set an intent"];
}

function hint() {
  if (draft.card.marks_are_coming) return ["The marks are coming…"];
  if (!draft.selection) return ["Select words with the mouse or the arrow keys, then choose their label."];
  const { start, end } = draft.extent;
  const shown = cut(draft.card.text, { start, end: Math.min(end, start + SELECTION_CHARACTERS) });
  const selected = ["“", isolated(shown), end > start + SELECTION_CHARACTERS ? "…”" : "”"];
  const [span, ...others] = draft.selectedSpans;
  if (!span) return [...selected, ": choose a label. Shift and an arrow select more."];
  if (others.length || span.start !== start || span.end !== end) {
    return [...selected, ": choose a label, which replaces the marks that it touches."];
  }
  return [...selected, " is ", isolated(span.label), ". Choose another label, or remove it with Backspace."];
}

function drawEmpty() {
  const failed = emptyBecause !== "done";
  const { review, pool } = state;
  const isChecking = !failed && (review?.unchecked > 0 || review?.flagged > 0);
  const [title, words] = failed ? ["The next text could not be shown", sentence(emptyBecause.message)] : ending(isChecking);
  say("done-title", title);
  say("done-words", words);
  byId("done-retry").hidden = !failed;
  byId("done-review-found").hidden = !(isChecking && review.waits && review.flagged > 0);
  byId("done-bring-back").hidden = failed || isChecking || !pool.skipped;
}

function ending(isChecking) {
  const { review, pool } = state;
  if (isChecking) return ["Looking for rows that need review", `${counted(review.unchecked, "row")} still to check.`];
  if (review && !state.labels.some((label) => label.predicted)) {
    return ["There is nothing to review yet", "Name your labels, and teach the tagger a few texts."];
  }
  const rest = pool.skipped ? `You skipped ${counted(pool.skipped, "text")}.` : "Download the table, or save the tagger.";
  return [review ? "No row is left to review" : "That was the last text", rest];
}

watch(({ labels }) => labels.map((label) => label.name), () => draw(true));
watch(({ undo, redo, intents, pool, review }) => [undo, redo, intents.length, pool.skipped, review], () => draw());
watch(() => link.waiting > 0, drawBusy);
