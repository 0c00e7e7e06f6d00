"""The labelling page in Chromium, worked by keyboard with a corpus's own answers: what it gains, and how fast it is.

python -m benchmarks.labelling --data DATA [--model base] gain [--count 20]
python -m benchmarks.labelling --data DATA [--model base] speed [--examples 100] [--count 30]

`gain` starts from the labels' names alone, and scores held-out texts before and after. `speed` starts with examples in
the file. Both wait until the pool is encoded, and time each step in the page, from Enter until the next text is drawn
and until its marks are. Enter follows the last correction at once, which leaves the page no time to get ready for it.
"""

import argparse
import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple
from urllib.request import Request, urlopen

from playwright.sync_api import Page, expect

import fstag
from benchmarks.servers import chromium, started
from fstag.core.examples import Example, Span, copy_key, labels_of
from fstag.core.words import split_words
from fstag.evaluation.reports import score
from fstag.io.reading import load_examples

POOL, HELD_OUT = 2_000, 500
ENCODING_MILLISECONDS = 1_800_000

# The second animation frame after a change begins once that change has been drawn. The marks are there when the desk
# is free again.
STOPWATCH = """() => {
  const [desk, text] = ["desk", "text"].map((id) => document.getElementById(id));
  const earlier = text.textContent;
  const drawn = (since, isThere) => new Promise((resolve) => {
    new MutationObserver((_, observer) => {
      if (!isThere()) return;
      observer.disconnect();
      requestAnimationFrame(() => requestAnimationFrame(() => resolve(performance.now() - since)));
    }).observe(desk, { attributeFilter: ["aria-busy"], childList: true, subtree: true });
  });
  const isNew = () => text.textContent !== earlier;
  window.nextText = new Promise((resolve) => addEventListener("keydown", ({ timeStamp }) => {
    resolve(Promise.all([drawn(timeStamp, isNew), drawn(timeStamp, () => isNew() && desk.ariaBusy !== "true")]));
  }, { capture: true, once: true }));
}"""


class Wait(NamedTuple):
    """Milliseconds from Enter until the next text is drawn, and until its marks are."""

    text: float
    marks: float


def distinct(corpus: Path) -> list[Example]:
    by_key = {copy_key(example.text): Example(example.text, example.spans) for example in load_examples(corpus)}
    return list(by_key.values())


def f1_on(url: str, held_out: Sequence[Example]) -> float:
    """Through the page's own /tag, which has the tagger as it is after the latest example."""
    body = json.dumps({"inputs": [example.text for example in held_out]}).encode()
    with urlopen(Request(f"{url}/tag", body)) as response:
        found = json.load(response)
    spans = [[Span(entity["start"], entity["end"], entity["entity_group"]) for entity in row] for row in found]
    return 100 * score(held_out, spans).f1


def correct(page: Page, answer: Example) -> None:
    """Remove all marks, and make the right ones. A span that cuts a word gets the whole word."""
    for key in ("Home", "Shift+End", "Backspace"):
        page.keyboard.press(key)
    words = split_words(answer.text)
    for span in reversed(answer.spans):  # from the end, so that the way to each crosses no mark
        inside = [place for place, (start, end) in enumerate(words) if start < span.end and span.start < end]
        for key in ["Home", *["ArrowRight"] * inside[0], *["Shift+ArrowRight"] * (len(inside) - 1), "l"]:
            page.keyboard.press(key)
        page.keyboard.insert_text(span.label)
        page.keyboard.press("Enter")


def label(page: Page, answers: dict[str, Example], count: int, pause: float) -> list[Wait]:
    waits = []
    for _ in range(count):
        page.wait_for_timeout(1000 * pause)
        correct(page, answers[page.locator("#text").text_content() or ""])
        page.evaluate(STOPWATCH)
        page.keyboard.press("Enter")
        waits.append(Wait(*page.evaluate("window.nextText")))
    return waits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=("gain", "speed"))
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--corpus", default="dev/mit-movie-pool.conll", help="below DATA")
    parser.add_argument("--model", default="base")
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--pool", type=int, default=POOL)
    parser.add_argument("--examples", type=int, default=100, help="that `speed` starts with")
    parser.add_argument("--count", type=int, help="texts to label")
    parser.add_argument("--pause", type=float, default=1.0, help="seconds spent reading each text")
    arguments = parser.parse_args()
    is_gain = arguments.part == "gain"
    count = arguments.count or (20 if is_gain else 30)
    corpus = distinct(arguments.data / arguments.corpus)
    held_out, rest = corpus[-HELD_OUT:], corpus[:-HELD_OUT]
    first, rest = ([], rest) if is_gain else (rest[: arguments.examples], rest[arguments.examples :])
    answers = {example.text: example for example in rest[: arguments.pool]}

    with tempfile.TemporaryDirectory() as folder:
        texts, output = Path(folder, "texts.jsonl"), Path(folder, "examples.jsonl")
        texts.write_text("".join(json.dumps({"text": text}) + "\n" for text in answers))
        fstag.write_examples(first, output)
        options = ["--input", texts, "--output", output, "--model", arguments.model, "--backend", arguments.backend]
        names = [f"--label={name}" for name in labels_of(corpus)]
        with started("label", *options, *names) as server, chromium() as browser:
            page = browser.new_page()
            page.goto(server.url)
            expect(page.locator("#pool")).to_have_text(f"{len(answers):,} texts left", timeout=ENCODING_MILLISECONDS)
            page.reload()  # the first text is then chosen among all
            expect(page.locator("#text")).to_be_focused(timeout=ENCODING_MILLISECONDS)
            before = f1_on(server.url, held_out) if is_gain else None
            waits = label(page, answers, count, arguments.pause)
            after = f1_on(server.url, held_out) if is_gain else None
        saved = load_examples(output)[len(first) :]

    exact = sum(example.spans == answers[example.text].spans for example in saved)
    print(f"{arguments.corpus}: {len(names)} labels, {len(answers)} texts, {len(first)} examples at the start")
    print(f"{len(saved)} texts labelled on the page, {exact} of them saved exactly as the corpus has them")
    if is_gain:
        print(f"F1 on {len(held_out)} held-out texts: {before:.1f} from names alone, {after:.1f} after")
    for what, times in zip(("the next text", "its marks"), zip(*waits, strict=True), strict=True):
        print(f"Enter to {what}: median {median(times):.0f} ms, slowest {max(times):.0f} ms")


if __name__ == "__main__":
    main()
