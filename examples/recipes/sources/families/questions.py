"""Answers labelled with their questions, which teach a model to read a label's text."""

import csv
import zipfile
from collections import defaultdict
from collections.abc import Iterator

from fstag.core.examples import Span
from recipes.sources import documents
from recipes.sources.clones import Clone
from recipes.sources.rows import Row
from recipes.sources.tokens import token_row

MAX_ANSWER_TOKENS = 8
# These Wikinews articles are also in GUM, which is the Wiki domain of the NER benchmark.
BENCHMARK_ARTICLES = ("Wiki1k:wikinews:844279:", "Wiki1k:wikinews:1498508:", "Wiki1k:wikinews:1575176:")


def qamr(clone: Clone) -> Iterator[Row]:
    """Short answers that a validator gave too. Each sentence is a domain."""
    sentences = {sentence_id: text.split(" ") for sentence_id, text in clone.table("data/wiki-sentences.tsv")}
    answers: dict[str, list[Span]] = defaultdict(list)
    for part in ("dev", "test"):
        for sentence_id, _, _, _, _, question, answer, *validations in clone.table(f"data/filtered/{part}.tsv"):
            kept = answers[sentence_id]
            positions = sorted(map(int, answer.split()))
            confirmed = any(validation.split(":")[1] == answer for validation in validations)
            if confirmed and _is_short_phrase(positions) and all(question != span.label for span in kept):
                kept.append(Span(positions[0], positions[-1] + 1, question.strip()))
    for sentence_id, spans in answers.items():
        if spans and not sentence_id.startswith(BENCHMARK_ARTICLES):
            yield token_row(sentences[sentence_id], spans, sentence_id)


def _is_short_phrase(positions: list[int]) -> bool:
    return 0 < len(positions) <= MAX_ANSWER_TOKENS and positions[-1] - positions[0] + 1 == len(positions)


def xquad_en(clone: Clone) -> Iterator[Row]:
    """Each paragraph is a domain."""
    for article in clone.json("xquad.en.json")["data"]:
        for number, paragraph in enumerate(article["paragraphs"]):
            text, spans = paragraph["context"], []
            for question in paragraph["qas"]:
                start, answer = question["answers"][0]["answer_start"], question["answers"][0]["text"]
                if text.startswith(answer, start):
                    spans.append(Span(start, start + len(answer), question["question"].strip()))
            yield from documents.cut(text, spans, f"{article['title']} {number}", documents.SENTENCE_END)


def qanom(clone: Clone) -> Iterator[Row]:
    """A row holds the answers about one event noun. The noun's verb is the domain."""
    answers: dict[tuple[str, str, str], list[Span]] = defaultdict(list)
    for record in _qanom_records(clone):
        question = " ".join(record["question"].rstrip("?").lower().split())
        source = record["qasrl_id"]
        if question and source.startswith("Wiki1k") and not source.startswith(BENCHMARK_ARTICLES):
            for answer in record["answer_range"].split("~!~"):
                start, end = map(int, answer.split(":"))
                answers[record["sentence"], record["key"], record["verb_form"]].append(Span(start, end, question))
    for (sentence, _noun, verb), spans in answers.items():
        tokens = sentence.split(" ")
        if all(span.start < span.end <= len(tokens) for span in spans):
            yield token_row(tokens, spans, verb, directed_quotes=True)


def _qanom_records(clone: Clone) -> Iterator[dict[str, str]]:
    for part in ("train", "dev", "test"):
        with zipfile.Path(clone.path("qanom_dataset.zip"), f"annot.{part}.csv").open(encoding="utf-8") as lines:
            yield from csv.DictReader(lines)
