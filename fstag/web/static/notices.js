// Messages: those that come and go, and the one that stays for as long as something is wrong.

import { byId, say, sentence } from "./dom.js";
import { link, state, watch } from "./server.js";

const SHORT = 3500;
const LONG = 12000;
let timer;

function show(words, isError, milliseconds) {
  clearTimeout(timer);
  say("toast", words);
  byId("toast").classList.toggle("error", isError);
  timer = setTimeout(dismiss, milliseconds);
}

export const tell = (words) => show(words, false, SHORT);
export const warn = (words) => show(words, true, LONG);
export const report = (error) => warn(sentence(error.message));
export const dismiss = () => say("toast");

function trouble() {
  if (link.isUp) return [link.error, ...(state?.problems ?? [])].filter(Boolean).map(sentence).join(" ");
  const work = link.waiting
    ? "Your last change may not be saved yet. Keep this tab open, and it is sent as soon as the server is back."
    : "All your work is saved.";
  return `The server does not answer. ${work} If the command has ended, run it again.`;
}

export const showTrouble = () => say("trouble", trouble());

watch(trouble, showTrouble);
byId("toast").addEventListener("click", dismiss);
addEventListener("beforeunload", (event) => link.waiting && !link.isUp && event.preventDefault());
