"""How much of the names of people, places and organisations `redact` leaves, and how much else it removes.

python -m benchmarks.redaction --data DATA [--model base] [--shots 5] [--words 1000] [--supports 3]

The corpora are not trained on. Their rows are sentences, so a document is five of them, drawn at random and joined by
line breaks. Only letters and digits count. With `--shots 0` the labels have their names alone.
"""

import argparse
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from recipes.converted import read_domains

from benchmarks.supports import first_shots
from fstag import Example, FewShotTaggingPipeline, Span
from fstag.cli.common import load_tagger
from fstag.core.examples import copy_key, labels_of
from fstag.core.markup import chunks_of, example_from_chunks
from fstag.inference.redaction import spans_to_redact

CORPORA = {"web_text": "Web text", "sec_filings": "Loan agreements", "litbank": "Novels"}
SENSITIVE = {"person", "organization", "location", "country, state or city"}
THRESHOLDS = (0.01, 0.02, 0.1, 0.2, 0.5)
DOCUMENT_SENTENCES = 5
LONGEST_SENTENCE = 60  # words


def read_sentences(data: Path, corpus: str) -> list[Example]:
    """Distinct sentences, with only their sensitive spans."""
    rows = (row for domain in read_domains(data, f"dev/{corpus}").values() for row in domain)
    distinct = {copy_key(row.text): row for row in rows if len(row.text.split()) <= LONGEST_SENTENCE}
    return [replace(row, spans=tuple(s for s in row.spans if s.label in SENSITIVE)) for row in distinct.values()]


def documents(sentences: Sequence[Example], words: int) -> Iterator[Example]:
    for start in range(0, len(sentences), DOCUMENT_SENTENCES):
        lines = sentences[start : start + DOCUMENT_SENTENCES]
        document = example_from_chunks(chunk for line in lines for chunk in (*chunks_of(line), ("\n", None)))
        yield document
        if (words := words - len(document.text.split())) <= 0:
            return


def characters(text: str, spans: Iterable[Span]) -> set[int]:
    return {place for start, end, _ in spans for place in range(start, end) if text[place].isalnum()}


def count(document: Example, found: Sequence[Span]) -> Counter[str]:
    sensitive = characters(document.text, document.spans)
    removed = characters(document.text, spans_to_redact(document.text, found))
    other = sum(map(str.isalnum, document.text)) - len(sensitive)
    return Counter(sensitive=len(sensitive), left=len(sensitive - removed), other=other, lost=len(removed - sensitive))


def measure(
    tagger: FewShotTaggingPipeline, sentences: list[Example], thresholds: Sequence[float], arguments: argparse.Namespace
) -> dict[float, Counter[str]]:
    """Raising a threshold only removes spans, so each document is tagged once, at the lowest."""
    counts = {threshold: Counter[str]() for threshold in thresholds}
    for seed in range(arguments.supports):
        shuffled = Random(seed).sample(sentences, len(sentences))
        support = first_shots(shuffled, arguments.shots)
        task = {"support": support} if support else {"labels": labels_of(sentences)}
        tested = list(documents([row for row in shuffled if row not in support], arguments.words))
        results = tagger([document.text for document in tested], threshold=min(thresholds), **task)
        for document, entities in zip(tested, results, strict=True):
            for threshold in thresholds:
                kept = (entity for entity in entities if entity["score"] > threshold)
                found = [Span(entity["start"], entity["end"], entity["entity_group"]) for entity in kept]
                counts[threshold].update(count(document, found))
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", default="base")
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--shots", type=int, default=5, help="sentences for each label")
    parser.add_argument("--supports", type=int, default=3, help="for each corpus")
    parser.add_argument("--words", type=int, default=1000, help="of documents, for each support")
    arguments = parser.parse_args()
    tagger = load_tagger(arguments.model, backend=arguments.backend)
    default = tagger.model.config.redaction_threshold
    thresholds = sorted({*THRESHOLDS, default})
    corpora = [measure(tagger, read_sentences(arguments.data, corpus), thresholds, arguments) for corpus in CORPORA]
    print("Sensitive characters left / other characters removed")
    print(f"| Threshold | {' | '.join(CORPORA.values())} |\n|{'---|' * (1 + len(CORPORA))}")
    for threshold in thresholds:
        counts = [corpus[threshold] for corpus in corpora]
        cells = [f"{n['left'] / n['sensitive']:.1%} / {n['lost'] / n['other']:.1%}" for n in counts]
        print(f"| {threshold}{' (default)' * (threshold == default)} | {' | '.join(cells)} |")
    print("Sensitive characters:", *(corpus[default]["sensitive"] for corpus in corpora))


if __name__ == "__main__":
    main()
