"""Real files from other projects, with their spans counted here by other means than the readers'."""

import gzip
import json
import re

import pytest
from seqeval.metrics.sequence_labeling import get_entities

from fstag.io.reading import load_episodes, load_examples
from tests.tiny import DATA, needs_data

pytestmark = [pytest.mark.slow, needs_data]


def text_of(path):
    return (gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()).decode()


def occurrences(pattern):
    return lambda text: len(re.findall(pattern, text))


def conll(text):
    comment = re.compile(r"# [\w-]+( =|:)|-DOCSTART-")
    return len(
        get_entities(
            [line.split()[-1] if line.strip() and not comment.match(line) else "O" for line in text.split("\n")]
        )
    )


COUNTERS = {
    "HumanSignal/**/*.json": occurrences(r'"type": "labels"'),
    "RasaHQ/**/*.yml": occurrences(r"\][({]"),
    "dev/*.conll": conll,
    "doccano/**/*.jsonl": occurrences(r'start_offset|\[\d+, \d+, "'),
    "explosion/**/*.json": occurrences(r"\d+,\s+\d+,"),
    "explosion/**/*.jsonl": lambda text: sum(
        len(row.get("spans", [])) for row in map(json.loads, text.strip().split("\n")) if row["answer"] == "accept"
    ),
    "juand-r/**/CONLL-format/**/*.*": conll,
    "mainlp/**/*.conll": conll,
    "monologg/**/seq.out": lambda text: len(get_entities([line.split() for line in text.splitlines()])),
    "pswietojanski/**/*.gz": occurrences(r"\[\w+ : "),
    "snipsco/**/*.json": occurrences(r'"slot_name"'),
    "sonos/**/*.json": occurrences(r'"entity":'),
    "xliuhw/**/*.json": occurrences(r'"entity":'),
    "zliucr/**/*.txt": conll,
}
NOT_UTF8 = "train_PlayMusic_full.json"


@pytest.mark.parametrize("pattern", COUNTERS)
def test_span_counts(pattern):
    paths = [path for path in DATA.glob(pattern) if path.name != NOT_UTF8]
    assert paths
    for path in paths:
        assert sum(len(each.spans) for each in load_examples(path)) == COUNTERS[pattern](text_of(path)), path.name


def test_gliner_loses_only_spans_that_overlap_a_kept_one():
    (path,) = DATA.glob("urchade/**/*.json")
    with pytest.raises(ValueError, match="overlap"):
        load_examples(path)
    for row, example in zip(json.loads(text_of(path)), load_examples(path, keep_longest=True), strict=True):
        taken, kept = set(), 0
        for first, last, _ in sorted(row["ner"], key=lambda span: (span[0] - span[1], span[0])):
            if not taken & (words := set(range(first, last + 1))):
                taken, kept = taken | words, kept + 1
        assert len(example.spans) == kept


@pytest.mark.parametrize("pattern", ["AtmaHou/**/*.json", "Yegiri/**/*.gz", "dev/*.json"])
def test_episode_files(pattern):
    paths = list(DATA.glob(pattern))
    assert paths
    for path in paths:
        parts = [part for each in json.loads(text_of(path)).values() for episode in each for part in episode.values()]
        found = sum(len(example.spans) for each in load_episodes(path) for example in each.support + each.query)
        assert found == sum(len(get_entities(part["seq_outs"])) for part in parts), path.name


def test_the_file_that_is_not_utf8_is_refused_with_the_cause():
    with pytest.raises(ValueError, match="not valid UTF-8"):
        load_examples(next(DATA.glob(f"sonos/**/{NOT_UTF8}")))
