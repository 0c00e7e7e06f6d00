// The dialog in which a label is added, changed or removed.

import * as desk from "./desk.js";
import { byId, counted, say, sentence } from "./dom.js";
import { catchUp } from "./following.js";
import { change, link, refresh, state } from "./server.js";

const FIELDS = ["name", "description", "type", "many", "required", "record"];

let seen = null; // the label as the dialog was last filled from it, or null for a new one

const inputOf = (field) => byId(`label-${field}`);

function read(field) {
  const { checked, value } = inputOf(field);
  if (field === "required") return checked;
  return field === "many" && value ? value === "true" : value.trim() || null;
}

function write(field, label) {
  if (field === "required") inputOf(field).checked = Boolean(label?.required);
  else inputOf(field).value = label?.[field] ?? "";
}

/** Without a label, it asks for a new one. */
export function openDialog(label = null) {
  seen = label;
  const records = new Set(state.labels.map(({ record }) => record).filter(Boolean));
  byId("records").replaceChildren(...[...records].map((record) => new Option(record)));
  inputOf("type").replaceChildren(new Option("text", ""), ...state.value_types.map((type) => new Option(type)));
  for (const field of FIELDS) write(field, label);
  byId("label-description-row").hidden = !state.reads_descriptions;
  say("label-title", label ? "Change the label" : "Add a label");
  say("label-remove", label && (label.count ? `Remove with its ${counted(label.count, "mark")}` : "Remove"));
  say("label-error");
  byId("label-dialog").showModal();
  inputOf("name").select();
}

async function submit(path, body) {
  if (link.waiting) return;
  try {
    await change(path, body);
  } catch (error) {
    return say("label-error", sentence(error.message), error.isConflict && seen && (await showOtherVersion()));
  }
  catchUp(); // before a key can reach marks that still have the old label
  byId("label-dialog").close();
  desk.focusText();
}

/** Fields that were not touched here take the other tab's values. For the rest, those values are named. */
async function showOtherVersion() {
  await refresh();
  const latest = state.labels.find((label) => label.name === seen.name);
  if (!latest) return null;
  const changed = FIELDS.filter((field) => latest[field] !== seen[field]);
  for (const field of changed) if (read(field) === seen[field]) write(field, latest);
  seen = latest;
  const values = changed.map((field) => `“${field}” is now ${latest[field] === null ? "empty" : `“${latest[field]}”`}`);
  return ` There, ${values.join(" and ")}. Save again to keep what stands here.`;
}

byId("label-form").addEventListener("submit", (event) => {
  event.preventDefault();
  const label = Object.fromEntries(FIELDS.map((field) => [field, read(field)]));
  submit("save-label", { seen, label: { ...label, name: label.name ?? "" } });
});
byId("label-remove").addEventListener("click", () => submit("remove-label", { name: seen.name }));
byId("add-label").addEventListener("click", () => openDialog());
