// The text on the desk, word by word: drawing it, and selecting in it with the pointer.

import { byId, element } from "./dom.js";
import { showFolds } from "./folds.js";
import { markOf } from "./marked.js";

// A text is set smaller past each of these.
const [LONG_CHARACTERS, LONG_LINES] = [220, 3];
const [DOCUMENT_CHARACTERS, DOCUMENT_LINES] = [700, 8];
const CELL_MARK = "|";
const REACH_PIXELS = 12; // a click this near a word is a click on it
const TREMOR_PIXELS = 4;

export class Words {
  #box = byId("text");
  #draft = null;
  #drawnMarks = null;
  #words = [];
  #gaps = []; // the one before each word
  #isDown = false;
  #pressed = null; // the word on which the pointer went down, or the nearest
  #pressedAt = null; // the point, until the pointer has moved from it by more than a tremor

  /** `edit(work)` runs `work(draft)` if the draft may be changed now, and draws it again. */
  constructor(edit) {
    this.#box.addEventListener("pointerdown", (event) => event.button === 0 && edit(() => this.#press(event)));
    document.addEventListener("pointermove", (event) => this.#isDown && edit(() => this.#drag(event)));
    for (const end of ["pointerup", "pointercancel"]) document.addEventListener(end, () => (this.#isDown = false));
    this.#box.addEventListener("click", ({ target }) => {
      if (target.matches(".remove")) edit((draft) => draft.remove([draft.spanAt(this.#wordAt(target))]));
    });
  }

  get isRightToLeft() {
    return getComputedStyle(this.#box).direction === "rtl";
  }

  /** `anew` is for when the labels' colours have changed. */
  draw(draft, anew = false) {
    const isOther = draft.card.text !== this.#draft?.card.text;
    if (draft !== this.#draft || anew || draft.marks !== this.#drawnMarks) this.#build(draft);
    if (isOther) [this.#box.scrollTop, this.#isDown] = [0, false];
    const [first, last] = draft.selection ?? [-1, -1];
    this.#words.forEach((word, place) => word.classList.toggle("selected", place >= first && place <= last));
    this.#gaps.forEach((gap, place) => gap.classList.toggle("selected", place > first && place <= last));
  }

  reveal() {
    this.#words[this.#draft.head]?.scrollIntoView({ block: "nearest" });
  }

  /** The nearest word on the line below (1) or above (-1), or else the same word. */
  onNextLine(from, direction) {
    const origin = this.#words[from].getBoundingClientRect();
    const across = (box) => Math.abs(box.left + box.right - origin.left - origin.right);
    let nearest = null;
    for (let place = from + direction; this.#words[place]; place += direction) {
      const box = this.#words[place].getBoundingClientRect();
      if (Math.abs(box.top - origin.top) < origin.height / 2) continue;
      if (nearest && Math.abs(box.top - nearest.box.top) > origin.height / 2) break;
      if (!nearest || across(box) < across(nearest.box)) nearest = { place, box };
    }
    return nearest?.place ?? from;
  }

  #build(draft) {
    [this.#draft, this.#drawnMarks] = [draft, draft.marks];
    const { text, words } = draft.card;
    const characters = [...text];
    const part = (className, start, end) => element("span", { className }, characters.slice(start, end).join(""));
    this.#words = words.map(([start, end]) => part("word", start, end));
    this.#words.forEach((word, place) => (word.dataset.place = place));
    this.#gaps = words.map(([start], place) => part("gap", words[place - 1]?.[1] ?? 0, start));

    const nodes = this.#words.map((word, place) => [this.#gaps[place], word]);
    for (const span of draft.marks.spans) {
      const [first, last] = draft.wordsOf(span);
      const [gap, ...inside] = nodes.slice(first, last + 1).flat();
      nodes.fill([], first, last + 1);
      nodes[first] = [gap, removable(markOf(characters, span, ...inside), span.label)];
    }
    this.#box.replaceChildren(...nodes.flat(), part("gap", words.at(-1)?.[1] ?? 0));
    const lines = text.split("\n").length;
    this.#box.classList.toggle("long", characters.length > LONG_CHARACTERS || lines > LONG_LINES);
    this.#box.classList.toggle("document", characters.length > DOCUMENT_CHARACTERS || lines > DOCUMENT_LINES);
    for (const word of this.#words) word.classList.toggle("rule", word.textContent === CELL_MARK);
    requestAnimationFrame(showFolds);
  }

  #press(event) {
    const { target, shiftKey } = event;
    const isOnScrollbar = target === this.#box && isBesideContent(this.#box, event);
    if (target.matches(".remove") || isOnScrollbar) return;
    const draft = this.#draft;
    const onTag = target.matches(".tag");
    const { word, distance } = onTag ? { word: this.#wordAt(target), distance: 0 } : this.#nearest(event);
    [this.#isDown, this.#pressed, this.#pressedAt] = [true, word, event];
    if (shiftKey && draft.selection) draft.select((this.#pressed = draft.anchor), word);
    else if (distance > REACH_PIXELS) draft.select(null);
    else if (onTag) draft.select(...draft.wordsOf(draft.spanAt(word)));
    else draft.goTo(word);
  }

  /** A tremor within the pressed word must not narrow a span that the press took whole. */
  #drag(event) {
    const { word, distance } = this.#nearest(event);
    if (this.#pressedAt) {
      const moved = Math.hypot(event.clientX - this.#pressedAt.clientX, event.clientY - this.#pressedAt.clientY);
      const reachesWord = !this.#draft.selection && distance <= REACH_PIXELS;
      if (moved <= TREMOR_PIXELS || (word === this.#pressed && !reachesWord)) return;
    }
    this.#pressedAt = null;
    this.#draft.select(this.#pressed, word);
  }

  /** Of the words on the line that is nearest to the pointer, the nearest. */
  #nearest({ clientX, clientY }) {
    const outside = (point, low, high) => Math.max(low - point, point - high, 0);
    let best = { word: 0, down: Infinity, across: Infinity };
    this.#words.forEach((shown, word) => {
      for (const { left, right, top, bottom } of shown.getClientRects()) {
        const [down, across] = [outside(clientY, top, bottom), outside(clientX, left, right)];
        const isSameLine = Math.abs(down - best.down) < TREMOR_PIXELS;
        if (isSameLine ? across < best.across : down < best.down) best = { word, down, across };
      }
    });
    return { word: best.word, distance: Math.hypot(best.down, best.across) };
  }

  /** For the rest of a mark, its first word. */
  #wordAt(target) {
    const word = target.closest(".word") ?? target.closest("mark")?.querySelector(".word");
    return word ? Number(word.dataset.place) : null;
  }
}

const isBesideContent = (box, { offsetX }) => offsetX < 0 || offsetX >= box.clientWidth;

function removable(mark, label) {
  const name = `Remove the label ${label}`;
  const button = element("button", { className: "remove", tabIndex: -1, title: name, ariaLabel: name });
  mark.querySelector(".tag").append(button);
  return mark;
}
