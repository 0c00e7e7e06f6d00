// Earlier examples: all of them, and those that the rest disagree with.

import * as commands from "./commands.js";
import { byId, debounced, element, isolated, number, refill, same, say } from "./dom.js";
import { overlap } from "./draft.js";
import { cut, marked } from "./marked.js";
import { ask, link, watch } from "./server.js";

const FIRST_ROWS = 8;
const MORE_ROWS = 30;
const LIST_DELAY = 150;
// Looking for disagreements takes several fits, so it waits until the user is reading the next text.
const DOUBTS_DELAY = 1200;

let rows = FIRST_ROWS;

function exampleRow({ text, marks, can_delete: canDelete }) {
  const button = element(
    "button",
    { className: "item", title: "Edit", onclick: () => commands.open(text) },
    element("span", { className: "marked", dir: "auto" }, ...marked(text, marks.spans, marks.spans[0]?.start ?? 0)),
    marks.intent && element("bdi", { className: "quiet" }, marks.intent),
  );
  const remove = { className: "plain", title: "Delete", ariaLabel: "Delete this example" };
  const onclick = () => commands.deleteExample(text, marks);
  return element("li", {}, button, canDelete && element("button", { ...remove, onclick }, "×"));
}

function doubtRow({ text, marks, expected }) {
  const added = expected.spans.find((span) => !marks.spans.some((own) => same(own, span)));
  const missed = marks.spans.find((own) => !expected.spans.some((span) => overlap(own, span)));
  const span = added ?? missed;
  const words = ["“", isolated(cut(text, span)), "”"];
  const why = added ? ["The rest suggest ", ...words, " as "] : ["The rest do not take ", ...words, " as "];
  const button = element(
    "button",
    { className: "item", onclick: () => commands.open(text) },
    element("span", { className: "marked", dir: "auto" }, ...marked(text, marks.spans, span.start)),
    element("span", { className: "quiet" }, ...why, isolated(span.label), "."),
  );
  return element("li", {}, button);
}

// A request that fails here is not reported: the poll reports the cause, and the lists stay as they were.
const quietly = (path, body) => ask(path, body).catch(() => null);

const showExamples = debounced(LIST_DELAY, async (isStale) => {
  const words = byId("search").value;
  const found = await quietly("examples", { words, count: rows });
  if (!found || isStale()) return;
  refill(byId("examples"), found.examples.map(exampleRow));
  const none = words.trim() ? "No example has that." : "Texts that you accept appear here, to edit or delete.";
  say("no-examples", !found.matching && none);
  const hidden = found.matching - found.examples.length;
  say("more", hidden > 0 && `Show more (${number(hidden)})`);
});

const showDoubts = debounced(DOUBTS_DELAY, async (isStale) => {
  const doubts = await quietly("doubts");
  if (!doubts || isStale()) return;
  refill(byId("doubts"), doubts.map(doubtRow));
  byId("no-doubts").hidden = doubts.length > 0;
});

byId("search").addEventListener("input", showExamples);
byId("more").addEventListener("click", () => {
  rows += MORE_ROWS;
  showExamples();
});

watch(({ version }) => [version, link.recoveries], showExamples);
watch(({ version, confirmed }) => [version, confirmed, link.recoveries], showDoubts);
