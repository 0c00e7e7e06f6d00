// The signs that a long text goes on above or below what is shown of it, and with how many marks.

import { byId, counted, say } from "./dom.js";

const SLACK_PIXELS = 12; // the box's own padding is not text
const PAGE_SHARE = 0.8;

const box = byId("text");

/** The marks that are out of sight above (-1) or below (1), the nearest first. */
function hiddenMarks(direction) {
  const { top, bottom } = box.getBoundingClientRect();
  const marks = [...box.querySelectorAll("mark")];
  if (direction > 0) return marks.filter((mark) => mark.getBoundingClientRect().bottom > bottom);
  return marks.filter((mark) => mark.getBoundingClientRect().top < top).reverse();
}

function sign(direction, hiddenPixels) {
  const count = hiddenMarks(direction).length;
  const [arrow, place] = direction > 0 ? ["↓", "below"] : ["↑", "above"];
  const shown = (count > 0 || hiddenPixels > SLACK_PIXELS) && (count ? counted(count, "more mark") : "More text");
  say(place, shown && `${arrow} ${shown} ${place}`);
}

export function showFolds() {
  sign(-1, box.scrollTop);
  sign(1, box.scrollHeight - box.clientHeight - box.scrollTop);
}

/** To the next mark that is out of sight, or else by most of a page. */
function unfold(direction) {
  const [mark] = hiddenMarks(direction);
  const page = direction * PAGE_SHARE * box.clientHeight;
  if (!mark) return box.scrollBy(0, page);
  const toTop = mark.getBoundingClientRect().top - box.getBoundingClientRect().top;
  box.scrollBy(0, toTop - (box.clientHeight - page) / 2);
}

box.addEventListener("scroll", showFolds);
new ResizeObserver(showFolds).observe(box);
byId("above").addEventListener("click", () => unfold(-1));
byId("below").addEventListener("click", () => unfold(1));
