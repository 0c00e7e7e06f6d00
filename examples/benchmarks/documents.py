"""How well a checkpoint tags documents and forms, through the pipeline with its default settings.

    python -m benchmarks.documents [--model base]

documents.txt holds 14 tasks of 10 short texts: invoices, receipts, forms, rosters, logs and the like, each task in ten
layouts, with " | " for a wide gap. The texts are invented, model-written and model-labelled, and nothing trains on
them. A note after a label's name there tells a reader what was marked; the tagger is given the name alone.
"""

import argparse
from pathlib import Path
from statistics import fmean

from recipes.passages import Section, read_sections

import fstag
from benchmarks.accuracy import Outcome, load, possible, print_row

TEXTS = Path(__file__).with_suffix(".txt")
MARKED_TEXTS = (0, 1, 4)
SUPPORTS = 5  # for each task and count of marked texts


def episodes(task: Section, marked: int) -> list[fstag.Episode]:
    """Each support is tested on all the other texts. Every label is named, whether or not the support shows it."""
    texts, labels = task.passages, tuple(map(fstag.Label, task.labels))
    starts = range(0, len(texts), len(texts) // SUPPORTS) if marked else [0]
    rotations = (tuple(texts[start:] + texts[:start]) for start in starts)
    return [fstag.Episode(rotated[:marked], rotated[marked:], task.name, labels) for rotated in rotations]


def report(tagger: fstag.Tagger) -> None:
    counts = possible(tagger, MARKED_TEXTS)
    print("F1 by marked texts:", counts)
    rows = []
    for task in read_sections(TEXTS):
        rows.append([Outcome.of(tagger, episodes(task, marked)).f1 for marked in counts])
        print_row(task.name, rows[-1])
    print_row("Mean", map(fmean, zip(*rows, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default="base", help="a bundled checkpoint, a folder or a Hub id")
    parser.add_argument("--backend", default="auto")
    report(load(parser.parse_args()))


if __name__ == "__main__":
    main()
