"""How much sensitive text the "pii" preset leaves, and how much else it removes, beside Presidio.

python -m benchmarks.redaction --data DATA [--presidio PYTHON] [--models base small] [--tuning] [--thresholds 0.02 0.1]

PYTHON is that of an environment with presidio-analyzer and spaCy's en_core_web_lg. Settings are chosen with `--tuning`,
which takes other texts than the reported ones. Nothing is trained on either. Only letters and digits count.

The chats, logs and forms are in `redaction_texts`. In the three corpora, the names of people and places are sensitive,
and fstag is given the label `location` beside the preset. Their rows are sentences, so a document is five of them.
Titles, organisations and phrases such as "her mother" or "Borrower" count for neither side.
"""

import argparse
import json
import re
import subprocess
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from recipes.converted import read_domains

import fstag
from fstag.core.examples import Example, Span, copy_key
from fstag.core.markup import chunks_of, example_from_chunks

HERE = Path(__file__).parent
WRITTEN = {"chats": "Chats", "logs": "Logs", "forms": "Forms"}
CORPORA = {"web_text": "Web text", "sec_filings": "Loan agreements", "litbank": "Novels"}
SENSITIVE = {"person", "location", "country, state or city"}
ROLES = {"borrower", "lender"}
TITLE = re.compile(r"\b(?:Mr|Mrs|Ms|Miss|Dr|Sir|Lady|Lord|[Tt]he)\b")
# What Presidio looks for, and the preset does not. Birth dates and links with secrets go with them.
BEYOND_THE_PRESET = {"DATE_TIME", "URL", "NRP", "UUID"}
DOCUMENT_SENTENCES = 5
LONGEST_SENTENCE = 60  # words

Stretches = Iterable[Sequence[int]]  # each begins with its start and its end


@dataclass(frozen=True)
class Document:
    """The positions of its sensitive letters and digits, and of the others that count."""

    text: str
    sensitive: set[int]
    other: set[int]


@dataclass(frozen=True)
class TextSet:
    name: str
    documents: list[Document]
    labels: dict[str, object]


def characters(text: str, stretches: Stretches) -> set[int]:
    return {place for start, end, *_ in stretches for place in range(start, end) if text[place].isalnum()}


def document(text: str, sensitive: Stretches, uncounted: Stretches = ()) -> Document:
    neither = characters(text, uncounted)
    inside = characters(text, sensitive) - neither
    return Document(text, inside, characters(text, [(0, len(text))]) - inside - neither)


def written(name: str, tuning: bool) -> Iterator[Document]:
    content = (HERE / "redaction_texts" / ("tuning" if tuning else "reported") / f"{name}.txt").read_text("utf-8")
    for marked in content.split("\n-----\n"):
        pieces = enumerate(re.split("[⟦⟧]", marked))
        example = example_from_chunks((piece, "sensitive" if number % 2 else None) for number, piece in pieces)
        yield document(example.text, (span[:2] for span in example.spans))


def from_corpus(data: Path, corpus: str, tuning: bool, words: int) -> Iterator[Document]:
    """A sentence's hash decides whether it is for tuning or for reporting."""
    rows = (row for domain in read_domains(data, f"dev/{corpus}").values() for row in domain)
    distinct = {copy_key(row.text): row for row in rows if len(row.text.split()) <= LONGEST_SENTENCE}
    sentences = [row for key, row in distinct.items() if zlib.crc32(key.encode()) % 2 == tuning]
    Random(0).shuffle(sentences)
    for start in range(0, len(sentences), DOCUMENT_SENTENCES):
        lines = sentences[start : start + DOCUMENT_SENTENCES]
        joined = example_from_chunks(chunk for line in lines for chunk in (*chunks_of(line), ("\n", None)))
        sensitive = [span for span in joined.spans if is_sensitive(joined, span, corpus)]
        titles = [title.span() for span in sensitive for title in TITLE.finditer(joined.text, span.start, span.end)]
        uncounted = [span[:2] for span in joined.spans if span not in sensitive]
        yield document(joined.text, (span[:2] for span in sensitive), [*titles, *uncounted])
        if (words := words - len(joined.text.split())) <= 0:
            return


def is_sensitive(example: Example, span: Span, corpus: str) -> bool:
    words = TITLE.sub("", example.text[span.start : span.end]).replace(".", " ").split()
    is_name = corpus != "litbank" or all(word[0].isupper() for word in words)
    return span.label in SENSITIVE and is_name and not ROLES.intersection(map(str.casefold, words))


def text_sets(data: Path, tuning: bool, words: int) -> list[TextSet]:
    pii = fstag.preset("pii")
    with_places = pii | {"location": None}
    sets = [TextSet(name, list(written(file, tuning)), pii) for file, name in WRITTEN.items()]
    return sets + [TextSet(name, list(from_corpus(data, c, tuning, words)), with_places) for c, name in CORPORA.items()]


def count(documents: Sequence[Document], found: Iterable[Stretches]) -> Counter[str]:
    counts = Counter[str]()
    for one, stretches in zip(documents, found, strict=True):
        removed = characters(one.text, stretches)
        counts.update(sensitive=len(one.sensitive), left=len(one.sensitive - removed))
        counts.update(other=len(one.other), lost=len(one.other & removed))
    return counts


def print_row(name: str, counts: Sequence[Counter[str]]) -> None:
    with_total = [*counts, sum(counts, Counter[str]())]
    cells = (f"{n['left'] / n['sensitive']:.1%} / {n['lost'] / n['other']:.1%}" for n in with_total)
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def measure_presidio(python: str, sets: Sequence[TextSet]) -> None:
    texts = [one.text for texts in sets for one in texts.documents]
    command = [python, str(HERE / "redaction_presidio.py")]
    answer = subprocess.run(command, input=json.dumps(texts), stdout=subprocess.PIPE, text=True, check=True)
    found = dict(zip(texts, json.loads(answer.stdout), strict=True))
    for name, unwanted in (("Presidio", set()), ("Presidio, less dates and links", BEYOND_THE_PRESET)):
        kept = {text: [one[:2] for one in results if one[2] not in unwanted] for text, results in found.items()}
        print_row(name, [count(texts.documents, (kept[one.text] for one in texts.documents)) for texts in sets])


def measure_fstag(tagger: fstag.Tagger, name: str, threshold: float | None, sets: Sequence[TextSet]) -> None:
    counts = []
    for texts in sets:
        done = tagger.redactor(labels=texts.labels, threshold=threshold).texts(one.text for one in texts.documents)
        found = ([(item["start"], item["end"]) for item in one["replacements"]] for one in done)
        counts.append(count(texts.documents, found))
    print_row(f"fstag, `{name}`" + (f" at {threshold}" if threshold else ""), counts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--presidio", metavar="PYTHON")
    parser.add_argument("--models", nargs="*", default=["base", "small", "multilingual"])
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--thresholds", type=float, nargs="*", default=[], help="beside each model's own")
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--words", type=int, default=4000, help="of documents from each corpus")
    arguments = parser.parse_args()
    sets = text_sets(arguments.data, arguments.tuning, arguments.words)
    print("Sensitive characters:", *(sum(len(one.sensitive) for one in texts.documents) for texts in sets))
    print("Sensitive characters left / other characters removed")
    print(f"| | {' | '.join(texts.name for texts in sets)} | All |\n|{'---|' * (len(sets) + 2)}")
    for model in arguments.models:
        tagger = fstag.load(model, backend=arguments.backend)
        for threshold in (None, *arguments.thresholds):
            measure_fstag(tagger, model, threshold, sets)
    if arguments.presidio:
        measure_presidio(arguments.presidio, sets)


if __name__ == "__main__":
    main()
