import json

import datasets
import pytest
from transformers import pipeline

import fstag
from tests.tiny import ROOT, SUPPORT, TWO_PROCESSES, assert_same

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


def as_kind(kind, rows):
    if kind == "stream of unknown columns":
        return datasets.IterableDataset.from_generator(lambda: (yield from rows))
    dataset = datasets.Dataset.from_list(rows)
    return dataset.to_iterable_dataset() if kind == "stream" else dataset


every_kind = pytest.mark.parametrize("kind", ["table", "stream", "stream of unknown columns"])


@every_kind
def test_a_null_is_an_empty_text_and_stays_null(tagger, kind):
    rows = list(fstag.tag_dataset(tagger, as_kind(kind, [{"text": None}, {"text": "go to rome"}])))
    assert rows[0] == {"text": None, "entities": []} and rows[1]["entities"] == tagger("go to rome") != []


@every_kind
def test_canonical_values_come_through(tagger, kind):
    with_values = tagger.tagger.bind(labels={"city": {"values": {"Roma": ["rome"]}}})
    rows = fstag.tag_dataset(with_values, as_kind(kind, [{"text": "go to lima"}, {"text": "go to rome"}]))
    assert [[entity["value"] for entity in row["entities"]] for row in rows] == [[None], ["Roma"]]


@every_kind
def test_columns_are_checked(tagger, kind):
    dataset = as_kind(kind, [{"text": "a", "entities": 0}])
    for options, message in (({"column": "body"}, "no column 'body'"), ({}, "already a column 'entities'")):
        with pytest.raises(ValueError, match=message):
            list(fstag.tag_dataset(tagger, dataset, **options))
    with pytest.raises(TypeError, match="from row 0: input 0"):
        list(fstag.tag_dataset(tagger, dataset, column="entities", output="spans"))


ON_EACH_PROCESS = """
import json, runpy, sys
import datasets, pytest, torch
from accelerate import PartialState
from datasets.distributed import split_dataset_by_node
from transformers import pipeline
import fstag

script = sys.argv.pop(1)
rank = PartialState(cpu=True).process_index
tagger = pipeline("few-shot-tagging", model=sys.argv[5], support="support.txt", device="cpu")
rows = datasets.Dataset.from_list([json.loads(line) for line in open("in.jsonl")])
shard = split_dataset_by_node(rows, rank, 2)
fstag.tag_dataset(tagger, shard, batch_size=3).to_json(f"shard-{rank}.jsonl")
if rank == 0:
    fstag.tag_dataset(tagger, rows).to_json("alone.jsonl")
with pytest.raises(fstag.InputError, match="the processes hold different rows"):
    fstag.tag_dataset(tagger, shard, split_between_processes=True)
runpy.run_path(script, run_name="__main__")
"""


@pytest.mark.slow
def test_each_row_gets_its_own_spans_on_shards_alone_and_shared(tagger, toy_checkpoint, run_python, tmp_path):
    (tmp_path / "program.py").write_text(ON_EACH_PROCESS)
    (tmp_path / "support.txt").write_text("\n".join(SUPPORT))
    (tmp_path / "in.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in TEXTS))
    arguments = ("support.txt", "in.jsonl", "out.jsonl", "--model", toy_checkpoint, "--batch-size", 3)
    script = ROOT / "examples" / "tag_in_bulk.py"
    run_python(*TWO_PROCESSES, "program.py", script, *arguments, cwd=tmp_path, HF_HOME=str(tmp_path))
    for names in (["out"], ["alone"], ["shard-0", "shard-1"]):
        rows = [json.loads(line) for name in names for line in (tmp_path / f"{name}.jsonl").read_text().splitlines()]
        assert [row["text"] for row in rows] == TEXTS
        assert_same([row["entities"] for row in rows], tagger(TEXTS))
