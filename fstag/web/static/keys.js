// The keyboard, and keeping it aimed at the text.

import * as commands from "./commands.js";
import { current, edit, focusText, words } from "./desk.js";
import { byId } from "./dom.js";
import { cut } from "./marked.js";
import { labelOfKey } from "./palette.js";

const showHelp = () => byId("help").showModal();

const COMMANDS = new Map([
  ["enter", commands.accept],
  ["s", commands.skip],
  ["u", commands.undo],
  ["l", commands.pickLabel],
  ["i", commands.pickIntent],
  ["backspace", commands.unlabel],
  ["delete", commands.unlabel],
  ["escape", escape],
  ["t", () => byId("try").focus()],
  ["e", () => byId("search").focus()],
  ["?", showHelp],
]);

const MOVES = new Map([
  ["arrowright", (draft, extend) => draft.step(words.isRightToLeft ? -1 : 1, extend)],
  ["arrowleft", (draft, extend) => draft.step(words.isRightToLeft ? 1 : -1, extend)],
  ["arrowdown", (draft, extend) => jump(draft, draft.selection ? words.onNextLine(draft.head, 1) : 0, extend)],
  ["arrowup", (draft, extend) => jump(draft, draft.selection ? words.onNextLine(draft.head, -1) : Infinity, extend)],
  ["home", (draft, extend) => jump(draft, 0, extend)],
  ["end", (draft, extend) => jump(draft, Infinity, extend)],
]);

function jump(draft, word, extend) {
  if (extend && draft.selection) draft.select(draft.anchor, word);
  else if (word !== draft.head) draft.goTo(word);
}

function escape() {
  if (current()?.selection) edit((draft) => draft.narrow());
  else commands.cancel();
}

/** Where a layout has no Latin letters, or needs Shift for digits, a key counts by its place. */
function nameOf({ key, code }) {
  const byPlace = /^(?:Key|Digit)(.)$/.exec(code)?.[1];
  return (byPlace && !/^[a-z0-9?]$/i.test(key) && (/\d/.test(byPlace) || key > "\x7f") ? byPlace : key).toLowerCase();
}

function actionFor(event) {
  const name = nameOf(event);
  if (event.ctrlKey || event.metaKey || event.altKey) {
    if (event.altKey) return null;
    if (name === "z") return event.shiftKey ? commands.redo : commands.undo;
    return name === "y" && event.ctrlKey ? commands.redo : null;
  }
  if (name === "u" && event.shiftKey) return commands.redo;
  if (name === "enter" && event.target.closest("button, a")) return null;
  if (MOVES.has(name)) return current() && (() => move(MOVES.get(name), event.shiftKey));
  const label = labelOfKey(name);
  return COMMANDS.get(name) ?? (label && (() => commands.label(label)));
}

function move(go, extend) {
  edit((draft) => go(draft, extend));
  focusText();
  words.reveal();
}

document.addEventListener("keydown", (event) => {
  if (event.isComposing || document.querySelector("dialog[open]")) return;
  if (event.target.matches("input")) {
    if (event.key === "Escape") focusText();
    return;
  }
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  // A key that is held down may move, but must not accept or undo text after text.
  if (!event.repeat || MOVES.has(nameOf(event))) action();
});

// The first click of a double click brings something else under the pointer, which the second must not act on.
document.addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !event.target.closest("button:not([data-repeats]), [role=option]")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

// After a click on a button, Enter still means "accept".
document.addEventListener("mousedown", (event) => {
  if (!event.target.closest("button") || event.target.closest("dialog, form")) return;
  event.preventDefault();
  focusText();
});

document.addEventListener("copy", (event) => {
  if (document.activeElement !== byId("text") || !getSelection().isCollapsed || !current()) return;
  const { card, selection } = current();
  event.clipboardData.setData("text/plain", selection ? cut(card.text, current().extent) : card.text);
  event.preventDefault();
});

byId("help-open").addEventListener("click", showHelp);
for (const button of document.querySelectorAll("[data-closes]")) {
  button.addEventListener("click", () => button.closest("dialog").close());
}
