// A text that is being worked on: its marks and the selected words. Nothing here touches the page.

import { same } from "./dom.js";

export class Draft {
  /** The selection, as numbers of words: where it began, and the end that moves. Null if there is none. */
  anchor = null;
  head = null;
  /** The server has not taken a change to it, so it must be asked for again. */
  isRefused = false;

  constructor(card) {
    Object.assign(this, { card, marks: card.marks, intentIsComing: card.intent_is_coming });
  }

  /** Runs `work(draft)`. Returns what it changed of the marks, as the server takes it, or null if nothing. */
  changesBy(work) {
    const { marks, intentIsComing } = this;
    work(this);
    if (!same(marks.spans, this.marks.spans)) return { spans: this.marks.spans };
    const setsIntent = marks.intent !== this.marks.intent || intentIsComing !== this.intentIsComing;
    return setsIntent ? { intent: this.marks.intent ?? "" } : null;
  }

  get isEdited() {
    return !same(this.marks, this.card.stored ?? this.card.proposed);
  }

  /** The first and last selected word. */
  get selection() {
    return this.head === null ? null : [Math.min(this.anchor, this.head), Math.max(this.anchor, this.head)];
  }

  /** The selection in characters. */
  get extent() {
    const [first, last] = this.selection;
    return { start: this.card.words[first][0], end: this.card.words[last][1] };
  }

  get selectedSpans() {
    return this.selection ? this.marks.spans.filter((span) => overlap(span, this.extent)) : [];
  }

  spanAt(word) {
    const [start, end] = this.card.words[word];
    return this.marks.spans.find((span) => overlap(span, { start, end }));
  }

  wordsOf(span) {
    const { words } = this.card;
    return [words.findIndex(([, end]) => end > span.start), words.findLastIndex(([start]) => start < span.end)];
  }

  select(anchor, head = anchor) {
    const inText = (word) => (word === null ? null : Math.max(0, Math.min(this.card.words.length - 1, word)));
    if (this.card.words.length) [this.anchor, this.head] = [inText(anchor), inText(head)];
  }

  /** Go to a word. Coming from outside its span takes the span whole, as that is what is most often changed. */
  goTo(word) {
    const before = this.selectedSpans;
    this.select(word);
    const span = this.selection && this.spanAt(this.head);
    if (span && !before.includes(span)) this.select(...this.wordsOf(span));
  }

  /** `direction` is 1 or -1. */
  step(direction, extend) {
    const lastWord = this.card.words.length - 1;
    if (!this.selection) return this.goTo(direction > 0 ? 0 : lastWord);
    if (extend) return this.select(this.anchor, this.head + direction);
    const word = this.selection[direction > 0 ? 1 : 0] + direction;
    if (word >= 0 && word <= lastWord) this.goTo(word);
  }

  /** From several words to the first, and from one to none. */
  narrow() {
    const [first, last] = this.selection;
    this.select(first < last ? first : null);
  }

  /** The new span takes the place of all that it touches. */
  label(name) {
    const spans = [...this.#without(this.selectedSpans), { ...this.extent, label: name }];
    this.#change({ spans: spans.sort((one, other) => one.start - other.start) });
  }

  remove(spans) {
    this.#change({ spans: this.#without(spans) });
  }

  setIntent(intent) {
    this.intentIsComing = false;
    this.#change({ intent });
  }

  #without(spans) {
    return this.marks.spans.filter((span) => !spans.includes(span));
  }

  #change(parts) {
    this.marks = { ...this.marks, ...parts };
  }
}

export const overlap = (one, other) => one.start < other.end && other.start < one.end;
