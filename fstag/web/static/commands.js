// All that the user can do to the text on the desk, whether by a key or by a button.

import * as desk from "./desk.js";
import { byId } from "./dom.js";
import { exchange, follow, inLineWithState } from "./following.js";
import { dismiss, tell, warn } from "./notices.js";
import { pick } from "./picker.js";
import { ask, change, state } from "./server.js";

/** A command that talks to the server. Whatever goes wrong, the marks stay on the desk. */
const command =
  (work) =>
  (...given) =>
    exchange(() => {
      dismiss();
      return work(...given);
    });

const moveOn = () => inLineWithState(desk.moveOn);
const show = (text) => inLineWithState(async () => desk.put(await ask("open", { text })));
const followOwn = () => follow({ isOwnChange: true });

export const showNext = command(async () => desk.current() ?? moveOn());

export const accept = command(async () => {
  const draft = desk.current();
  if (!draft || draft.isRefused || !desk.canAccept()) return;
  if (draft.intentIsComing) return tell("The intent is still coming. Wait for it, or set it with I.");
  const { text, stored, proposed } = draft.card;
  try {
    await change("accept", { text, marks: draft.marks, stored, proposed });
  } catch (error) {
    draft.isRefused = error.isConflict;
    return warn(`Not saved: ${error.message}.`);
  }
  await moveOn();
});

export const skip = command(async () => {
  const card = desk.current()?.card;
  if (!card || card.stored) return;
  await change("skip", { text: card.text });
  await moveOn();
});

export const cancel = command(async () => {
  const draft = desk.current();
  if (!draft?.card.stored) return;
  await change("discard", { text: draft.card.text });
  await moveOn();
  if (draft.isEdited) tell("The example stays as it was. Undo brings back your changes.");
});

export const deleteExample = command(async (text, stored) => {
  await change("delete", { text, stored });
  await (desk.current()?.card.text === text ? moveOn() : followOwn());
  tell("Deleted. Undo brings it back.");
});

/** `way` is "undo" or "redo". */
const step = (way, done) =>
  command(async () => {
    if (!state[way]) return tell(`There is nothing to ${way}.`);
    const { id, summary } = state[way];
    const { text, finishes } = await change(way, { id });
    if (text && !finishes) await show(text);
    else await (text && text === desk.current()?.card.text ? moveOn() : followOwn());
    tell(`${done} ${summary}.`);
  });

export const undo = step("undo", "Undid");
export const redo = step("redo", "Redid");

export const bringBack = command(async () => {
  await change("bring-back");
  await moveOn();
});

export const setReview = command(async (mode) => {
  await change("review", { mode });
  await moveOn();
});

export const open = command(async (text) => {
  await show(text);
  requestAnimationFrame(() => {
    desk.focusText();
    scrollTo({ top: 0 });
  });
});

/** The first labels decide which text is the most useful, so it is chosen anew. */
export const start = command(async (names) => {
  await change("add-labels", { names });
  await moveOn();
  desk.focusText();
});

/** The selected words get the new label. */
const addLabel = command(async (name) => {
  await change("add-labels", { names: [name] });
  const draft = desk.current();
  const changed = draft?.selection && draft.changesBy(() => draft.label(name));
  if (changed) await desk.send(draft, changed);
  await followOwn();
});

export function label(name) {
  desk.edit((draft) => (draft.selection ? draft.label(name) : tell("Select some words first.")));
}

export function unlabel() {
  desk.edit((draft) => draft.remove(draft.selectedSpans));
}

export function pickLabel() {
  pick({
    title: desk.current()?.selection ? "Label the selected words" : "Add a label",
    choices: state.labels.map(({ name, count }) => ({ name, count, coloured: true })),
    newWords: "Add the label",
    newFirst: !desk.current()?.selection,
    onPick: (name, isNew) => (isNew ? addLabel(name) : label(name)),
  });
}

export function pickIntent() {
  if (!desk.current()) return;
  const { marks, intentIsComing } = desk.current();
  const none = marks.intent || intentIsComing ? [{ name: null, shown: "No intent" }] : [];
  pick({
    title: "What does this text ask for?",
    choices: [...state.intents.map(([name, count]) => ({ name, count })), ...none],
    newWords: "Add the intent",
    onPick: (name) => desk.edit((draft) => draft.setIntent(name)),
  });
}

const BUTTONS = {
  accept,
  skip,
  cancel,
  undo,
  redo,
  intent: pickIntent,
  delete: () => deleteExample(desk.current().card.text, desk.current().card.stored),
  "done-undo": undo,
  "done-redo": redo,
  "done-bring-back": bringBack,
  "done-retry": showNext,
};

for (const [id, run] of Object.entries(BUTTONS)) byId(id).addEventListener("click", () => run());
