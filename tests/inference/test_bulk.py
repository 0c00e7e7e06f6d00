import json

import datasets
import pytest
from transformers import pipeline

import fstag
from tests.tiny import ROOT, SUPPORT, assert_same

TEXTS = ["", "", "go to rome", "fly to lima on friday", "thanks", "a ticket to cairo for today", "go to cape town"]


@pytest.fixture(scope="module")
def tagger(toy_checkpoint):
    return pipeline("few-shot-tagging", model=toy_checkpoint, support=SUPPORT)


@pytest.mark.parametrize("streaming", [False, True])
def test_a_data_set_gains_a_column_even_if_its_first_batch_has_no_span(tagger, streaming):
    dataset = datasets.Dataset.from_dict({"id": list(range(7)), "text": TEXTS})
    rows = list(fstag.tag_dataset(tagger, dataset.to_iterable_dataset() if streaming else dataset, batch_size=2))
    assert [row["id"] for row in rows] == list(range(7))
    assert_same([row["entities"] for row in rows], tagger(TEXTS))


def test_columns_are_checked(tagger):
    dataset = datasets.Dataset.from_dict({"text": ["a", None], "entities": [0, 0]})
    for options, message in (({"column": "body"}, "no column 'body'"), ({}, "already a column 'entities'")):
        with pytest.raises(ValueError, match=message):
            fstag.tag_dataset(tagger, dataset, **options)
    with pytest.raises(TypeError, match="from row 0: input 1"):
        fstag.tag_dataset(tagger, dataset, output="spans")


def test_two_processes_give_the_rows_of_one(tagger, toy_checkpoint, run_python, tmp_path):
    (tmp_path / "support.txt").write_text("\n".join(SUPPORT))
    (tmp_path / "in.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in TEXTS))
    launch = ("-m", "torch.distributed.run", "--standalone", "--local-addr", "127.0.0.1", "--nproc_per_node", 2)
    arguments = ("support.txt", "in.jsonl", "out.jsonl", "--model", toy_checkpoint, "--batch-size", 3)
    run_python(*launch, ROOT / "examples" / "tag_in_bulk.py", *arguments, cwd=tmp_path, HF_HOME=str(tmp_path))
    rows = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert [row["text"] for row in rows] == TEXTS
    assert_same([row["entities"] for row in rows], tagger(TEXTS))
