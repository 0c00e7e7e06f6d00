// Downloading the tagged table, and saving the tagger. What is said of them follows from the server's state.

import { byId, counted, element, number, say, sentence } from "./dom.js";
import { ask, change, download, link, refresh, state, watch } from "./server.js";

// What only this tab knows. `order` is the id of the table that it has asked for and not yet fetched.
const own = { order: null, isFetching: false, tableError: null, isSaving: false, saveError: null };

function note(changes) {
  Object.assign(own, changes);
  draw();
}

async function orderTable(format) {
  note({ order: null, tableError: null });
  try {
    note({ order: (await change("table", { format })).table.id });
  } catch (error) {
    note({ tableError: `the table was not made: ${error.message}` });
  }
}

/** It is fetched whole before the browser gets it, so that a download which was cut is never taken for a table. */
async function fetchTable(path) {
  const { name } = state.table;
  note({ order: null, isFetching: true, tableError: null });
  try {
    const href = URL.createObjectURL(await download(path));
    element("a", { href, download: name }).click();
    note({ isFetching: false });
  } catch (error) {
    note({ isFetching: false, tableError: `the table did not arrive: ${error.message}` });
  }
}

function tableNote() {
  const { table, version } = state;
  const error = own.tableError && `${sentence(own.tableError)} `;
  if (!link.isUp) return [own.order ? "The table has not come, as the server does not answer." : error];
  if (own.order && own.order !== table?.id) {
    return [`Your table was not made, as ${table ? "another tab has asked for one" : "the server was stopped"}.`];
  }
  if (!table) return [error];
  if (table.error) return [`The table was not made: ${table.error}.`];
  if (!table.ready) return [`Tagging your input: ${number(table.tagged)} of ${counted(table.rows, "row")}…`];
  if (own.isFetching) return ["Fetching the table…"];
  if (table.version !== version) return [error, "The last table lacks your latest changes. Make a new one to have them."];
  const again = element("button", { className: "link", onclick: () => fetchTable("table") }, "Download it again");
  return [error || `The table has ${counted(table.rows, "row")}. `, again];
}

async function saveTagger() {
  if (own.isSaving) return;
  note({ isSaving: true, saveError: null });
  const error = await ask("save-tagger").then(refresh, (refusal) => refusal);
  note({ isSaving: false, saveError: error });
}

function taggerNote() {
  const { saved_tagger: saved, version } = state;
  if (own.isSaving) return ["Saving the tagger…"];
  if (saved?.version === version) return ["The tagger is saved. Use it with ", element("code", {}, saved.command)];
  if (own.saveError) return [`The tagger ${own.saveError.isRefusal ? "was not" : "may not be"} saved: ${own.saveError.message}.`];
  return saved ? ["The tagger in ", element("code", {}, saved.folder), " lacks your latest changes. Save it again."] : [];
}

function draw() {
  const { table } = state;
  if (table?.ready && table.id === own.order) return fetchTable(`table?order=${table.id}`);
  say("table-note", ...tableNote());
  say("tagger-note", ...taggerNote());
  const hasTagger = state.labels.some((label) => label.predicted) || state.intents.length > 0;
  for (const id of ["table-xlsx", "table-csv", "save-tagger"]) byId(id).disabled = !hasTagger || !link.isUp;
}

byId("table-xlsx").addEventListener("click", () => orderTable("xlsx"));
byId("table-csv").addEventListener("click", () => orderTable("csv"));
byId("save-tagger").addEventListener("click", saveTagger);

watch(({ table, saved_tagger: saved, version }) => [table, saved, version, link.isUp], draw);
