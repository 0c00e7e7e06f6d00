// A text with its spans. The server's offsets count code points, so a text is cut only as an array of those.

import { element } from "./dom.js";
import { colourOf } from "./palette.js";

const EXCERPT_CHARACTERS = 240;
const LEAD_CHARACTERS = 60;
const UNBROKEN_CHARACTERS = 26; // a mark that is this short, with its label, stays on one line
const LETTER = /\p{L}/u;
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}]/u;

/** The direction in which the text runs at the end of a span: that of the last letter before there on its line. */
function directionAt(characters, end) {
  let place = end - 1;
  while (place >= 0 && characters[place] !== "\n" && !LETTER.test(characters[place])) place--;
  const letter = characters[place] ?? "";
  return !LETTER.test(letter) ? "" : RIGHT_TO_LEFT.test(letter) ? "leftwards" : "rightwards";
}

export function markOf(characters, { end, label }, ...content) {
  const tag = element("span", { className: "tag", title: label, attributes: { "data-label": label } });
  const mark = element("mark", { className: directionAt(characters, end), variables: colourOf(label) }, ...content, tag);
  mark.classList.toggle("short", mark.textContent.length + label.length / 2 <= UNBROKEN_CHARACTERS);
  return mark;
}

export const cut = (text, { start, end }) => [...text].slice(start, end).join("");

/** The nodes of a text that is only read. Of a long one, `around` picks the part to show. */
export function marked(text, spans, around = null) {
  const characters = [...text];
  const isCut = around !== null && characters.length > EXCERPT_CHARACTERS;
  const first = isCut ? Math.max(0, around - LEAD_CHARACTERS) : 0;
  const last = isCut ? Math.min(characters.length, first + EXCERPT_CHARACTERS) : characters.length;
  const part = (start, end) => {
    const written = characters.slice(Math.max(start, first), Math.min(end, last)).join("");
    return around === null ? written : written.replace(/\s+/g, " ");
  };
  const nodes = first > 0 ? ["… "] : [];
  let position = first;
  for (const { start, end, label } of spans.filter((span) => span.end > first && span.start < last)) {
    nodes.push(part(position, start), markOf(characters, { end, label }, part(start, end)));
    position = end;
  }
  return [...nodes, part(position, last), last < characters.length ? " …" : ""];
}
