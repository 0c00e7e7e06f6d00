"""What a type checker makes of a user's calls. mypy checks this file; nothing runs it."""

# mypy: warn-unused-ignores
from collections.abc import Iterator
from pathlib import Path
from typing import assert_type

import pandas

import fstag
from fstag import Entity, Extraction, Parse, Redaction


def results_have_the_shape_of_their_inputs(tagger: fstag.Tagger | fstag.FewShotTaggingPipeline) -> None:
    text, texts, stream = "to Oslo", ["to Oslo"], (line for line in ["to Oslo"])
    assert_type(tagger(text, support=["to [Lima](city)"], threshold=0.5), list[Entity])
    assert_type(tagger(texts), list[list[Entity]])
    assert_type(tagger(stream), Iterator[list[Entity]])
    assert_type(tagger(["to", "Oslo"], is_split_into_words=True), list[Entity])
    assert_type(tagger([["to", "Oslo"]], is_split_into_words=True), list[list[Entity]])
    assert_type(tagger.parse(text), Parse)
    assert_type(tagger.extract(texts, labels={"due": {"type": "date"}}), list[Extraction])
    assert_type(tagger.redact(text, style="fake"), str)
    assert_type(tagger.redact(texts, details=True), list[Redaction])
    assert_type(tagger.redact(stream), Iterator[str])
    assert_type(fstag.tag_table(tagger, texts), pandas.DataFrame)


def examples_and_labels_come_in_many_forms(frame: pandas.DataFrame) -> None:
    fstag.load(support=Path("nlu.yml"), labels="labels.yml")
    fstag.load(support=frame, labels=["city", fstag.Label("date")])
    fstag.load(support=[{"text": "hello", "intent": "greet"}, "to [Oslo](city)"], labels={"city": "a town"})


def mistakes_are_found(tagger: fstag.Tagger) -> None:
    tagger(5)  # type: ignore[call-overload]
    tagger("to Oslo", treshold=0.5)  # type: ignore[call-overload]
    tagger.redact("to Oslo", style="bold")  # type: ignore[call-overload]
