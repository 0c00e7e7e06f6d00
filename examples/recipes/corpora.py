"""The public corpora that the bundled checkpoints train on, read from a folder of `<owner>/<repository>` clones."""

import csv
import gzip
import json
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from fstag.core.examples import Example, Span, make_example
from fstag.core.tags import example_from_tags
from fstag.io.reading import load_examples
from recipes.sources.catalogue import UNCONVERTED

REPOSITORIES = {
    "sonos/nlu-benchmark": "b86ac7f",
    "google-research-datasets/dstc8-schema-guided-dialogue": "e852981",
    "xliuhw/NLU-Evaluation-Data": "f6071b4",
    "pswietojanski/slurp": "8eb1654",
    "awslabs/multi-domain-goal-oriented-dialogues-dataset": "baa3063",
    "zliucr/CrossNER": "2e7ba2a",
}
NUMBER_WORDS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


@dataclass(frozen=True)
class Corpus:
    """
    Args:
        descriptions: By domain and label.
        off_topic: Its sentences and labels may serve as other domains' negatives.
        lone_rows: Nearly every row has labels of its own, so it only serves tasks with names alone.
    """

    name: str
    source: str
    licence: str
    credit: str
    domains: dict[str, list[Example]]
    descriptions: dict[tuple[str, str], str] = field(default_factory=dict)
    off_topic: bool = True
    lone_rows: bool = False


def snips(data: Path) -> Corpus:
    source = UNCONVERTED["snips"].repository
    examples = []
    with tempfile.TemporaryDirectory() as folder:
        for path in _files(data / source, "2017-06-custom-intent-engines/*/*.json", "_full.json|validate_"):
            # One file stores an emoji as two surrogates, which is not UTF-8.
            text = path.read_bytes().decode(errors="surrogatepass").encode("utf-16", "surrogatepass").decode("utf-16")
            Path(folder, path.name).write_text(text, encoding="utf-8")
            examples += load_examples(Path(folder, path.name))
    return Corpus(*_credited("snips"), _grouped((each.domain, each) for each in examples))


def schema_guided(data: Path) -> Corpus:
    source = UNCONVERTED["schema_guided"].repository
    descriptions = {
        (service["service_name"], slot["name"]): slot["description"].lower()
        for path in _files(data / source, "*/schema.json")
        for service in json.loads(path.read_bytes())
        for slot in service["slots"]
    }
    examples = []
    for path in _files(data / source, "*/dialogues_*.json*"):
        for dialogue in json.loads(gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()):
            for turn in dialogue["turns"] if len(dialogue["services"]) == 1 else ():
                text, frame = turn["utterance"], turn["frames"][0]
                spans = [Span(slot["start"], slot["exclusive_end"], slot["slot"]) for slot in frame["slots"]]
                spans += _categorical_spans(text, frame["actions"], spans)
                examples.append((frame["service"], make_example(text, spans, keep_longest=True)))
    return Corpus(*_credited("schema_guided"), _grouped(examples), descriptions)


def home_assistant(data: Path) -> Corpus:
    """HWU64, and SLURP, which relabels part of it. A domain is a scenario: the first word of the intent."""
    sources = UNCONVERTED["home_assistant"].repository.split(", ")
    paths = _files(data / sources[0], "CrossValidation/out4RasaReal/*/CrossValidation/KFold_1/merged*/*.json")
    paths += _files(data / sources[1], "dataset/slurp/*.jsonl*", "devel|test")
    examples = [each for path in paths for each in load_examples(path, keep_longest=True)]
    domains = _grouped((each.domain.split("_")[0], each) for each in examples)
    return Corpus(*_credited("home_assistant"), domains)


def multidogo(data: Path) -> Corpus:
    source = UNCONVERTED["multidogo"].repository
    examples = []
    for path in _files(data / source, "data/paper_splits/splits_annotated_at_sentence_level/*/test.tsv"):
        with path.open(encoding="utf-8", newline="") as stream:
            for row in csv.DictReader(stream, delimiter="\t"):
                words, tags = row["utterance"].split(), row["slot-labels"].split()
                if len(words) == len(tags):  # a few rows have lost a word
                    examples.append((path.parent.name, example_from_tags(words, tags)))
    return Corpus(*_credited("multidogo"), _grouped(examples))


def crossner(data: Path) -> Corpus:
    source = UNCONVERTED["crossner"].repository
    paths = _files(data / source, "ner_data/*/*.txt", "/(literature|music|politics|science)/")
    # Long sentences cost much and teach little more.
    examples = [(path.parent.name, each) for path in paths for each in load_examples(path) if len(each.tokens) <= 36]
    return Corpus(*_credited("crossner"), _grouped(examples), off_topic=False)


def _credited(name: str) -> tuple[str, str, str, str]:
    entry = UNCONVERTED[name]
    return entry.title, entry.repository, entry.licence, entry.credit


def _categorical_spans(text: str, actions: list[dict], marked: list[Span]) -> Iterator[Span]:
    """The corpus marks no spans for counts and choices. Add them where the turn's value occurs exactly once."""
    for action in actions:
        for value in action["values"]:
            if action["slot"] in {"intent", "count", *(span.label for span in marked)} or value in ("True", "False"):
                continue
            forms = [value, NUMBER_WORDS[int(value)]] if re.fullmatch(r"\d", value) else [value]
            matches = re.finditer(rf"\b({'|'.join(map(re.escape, forms))})\b", text, re.IGNORECASE)
            free = [m for m in matches if not any(m.start() < end and start < m.end() for start, end, _ in marked)]
            if len(free) == 1:
                yield Span(*free[0].span(), action["slot"])


def _files(folder: Path, pattern: str, having: str = "") -> list[Path]:
    paths = [path for path in sorted(folder.glob(pattern)) if re.search(having, path.as_posix())]
    if not paths:
        raise ValueError(f"{folder} has no {pattern}; clone github.com/{'/'.join(folder.parts[-2:])} there")
    return paths


def _grouped(examples: Iterable[tuple[str, Example]]) -> dict[str, list[Example]]:
    """Distinct sentences by domain, less those with a label so rare that it is probably a slip."""
    distinct: dict[str, dict[str, Example]] = defaultdict(dict)
    for domain, example in examples:
        distinct[domain][example.text.lower()] = Example(example.text, example.spans)
    domains = {}
    for domain, members in sorted(distinct.items()):
        counts = Counter(label for each in members.values() for label in each.labels)
        kept = [each for each in members.values() if all(counts[label] >= 8 for label in each.labels)]
        if len(kept) >= 100:
            domains[domain] = kept
    return domains
