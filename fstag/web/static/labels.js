// The labels: their buttons under the text, their counts, and naming the first ones.

import * as commands from "./commands.js";
import { byId, element, isolated, number, refill, say } from "./dom.js";
import { openDialog } from "./label-dialog.js";
import { colourOf, keyOf } from "./palette.js";
import { watch } from "./server.js";

// Commas and semicolons, also as Chinese and Arabic write them.
const BETWEEN_NAMES = /[,;，；、،؛]/;

function chip({ name, description }) {
  const key = keyOf(name);
  return element(
    "button",
    { className: "chip", title: description ?? "", variables: colourOf(name), onclick: () => commands.label(name) },
    key && element("kbd", {}, key.toUpperCase()),
    isolated(name),
  );
}

function settingsOf({ type, many, required, record }) {
  const count = many === null || many === !record ? null : many ? "several" : "one";
  return [type, count, required && "required", record && `in ${record}`].filter(Boolean).join(", ");
}

function row(label) {
  const button = element(
    "button",
    { className: "item", title: label.description ?? "Change", onclick: () => openDialog(label) },
    element("span", { className: "dot", variables: colourOf(label.name) }),
    isolated(label.name),
    element("span", { className: "settings quiet" }, settingsOf(label)),
    element("span", { className: "count" }, number(label.count)),
  );
  return element("li", {}, button);
}

byId("welcome-form").addEventListener("submit", (event) => {
  event.preventDefault();
  const names = byId("welcome-names").value.split(BETWEEN_NAMES).map((name) => name.trim()).filter(Boolean);
  if (names.length) commands.start(names);
});

watch(
  ({ labels }) => labels,
  (labels) => {
    const other = element("button", { className: "plain", onclick: commands.pickLabel }, "Another", element("kbd", {}, "L"));
    refill(byId("chips"), [...labels.map(chip), other]);
    refill(byId("labels"), labels.map(row));
    const waiting = labels.some((label) => !label.predicted) && "This model suggests a label once it has an example.";
    say("labels-note", labels.length ? waiting : "None yet.");
  },
);
