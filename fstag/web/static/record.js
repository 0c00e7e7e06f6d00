// The record beside the text: what the table would hold for it, and what is in doubt.

import * as desk from "./desk.js";
import { byId, debounced, element, isolated, say, sentence } from "./dom.js";
import { colourOf } from "./palette.js";
import { ask, state, watch } from "./server.js";

const RESTING_MILLISECONDS = 40;

const panel = byId("record");
let shownText = null;

function select(extent) {
  desk.edit((draft) => draft.select(...draft.wordsOf(extent)));
  desk.words.reveal();
}

function cell({ values, doubts }) {
  const value = (one) => element("button", { className: "value", onclick: () => select(one) }, isolated(one.shown));
  return element(
    "td",
    { className: doubts.length ? "doubted" : "" },
    ...(values.length ? values.map(value) : [element("span", { className: "quiet" }, "–")]),
    ...doubts.map((doubt) => element("p", { className: "doubt" }, doubt)),
  );
}

function field(filled) {
  const dot = element("span", { className: "dot", variables: colourOf(filled.label) });
  return element("tr", {}, element("th", { scope: "row" }, dot, isolated(filled.label)), cell(filled));
}

function table({ name, columns, rows }) {
  return element(
    "table",
    { className: "lines" },
    element("caption", {}, isolated(name), !rows.length && element("span", { className: "quiet" }, " none")),
    rows.length > 0 && element("tr", {}, ...columns.map((column) => element("th", { scope: "col" }, isolated(column)))),
    ...rows.map((cells) => element("tr", {}, ...cells.map(cell))),
  );
}

const fetchRecord = debounced(RESTING_MILLISECONDS, async (isStale) => {
  if (panel.hidden || desk.current().card.marks_are_coming) return;
  const { card, marks } = desk.current();
  const record = await ask("record", { text: card.text, marks }).catch((error) => error);
  if (isStale()) return;
  if (record instanceof Error) say("record-body", element("p", { className: "quiet" }, sentence(record.message)));
  else say("record-body", element("table", {}, ...record.fields.map(field)), ...record.lines.map(table));
  panel.ariaBusy = "false";
});

function update() {
  const text = desk.current()?.card.text;
  byId("columns").classList.toggle("with-record", state.shows_record);
  panel.hidden = !state.shows_record || text === undefined;
  panel.ariaBusy = "true";
  if (text !== shownText) say("record-body");
  shownText = text;
  fetchRecord();
}

desk.onMarks(update);
watch(({ shows_record: showsRecord }) => showsRecord, update);
