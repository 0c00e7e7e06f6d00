"""Fine-tuning a tagger on one user's few examples.

A linear tagger starts as a copy of the model's own emissions, and learns together with a low-rank update of the
encoder. Afterwards the head is fitted on the new features as ever, and the two sets of emissions are blended.
"""

import copy
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from fstag.core.batches import batches
from fstag.core.errors import InputError, check_count, expect
from fstag.core.examples import Example, labels_of
from fstag.core.schema import Schema
from fstag.core.tags import example_words
from fstag.core.tagset import INSIDE, TagSet
from fstag.encoding.passages import Passage, PieceSplitter
from fstag.encoding.table import PieceTable
from fstag.encoding.tasks import tag_numbers
from fstag.episodes.augment import swap_values, values_by_label
from fstag.evaluation.reports import progress_bar
from fstag.models.base import FewShotTaggingModel
from fstag.models.decoders import negative_log_likelihood
from fstag.models.encoder import Pieces, encode_words
from fstag.models.serving.network import TorchNetwork
from fstag.models.tuned import TunedTags
from fstag.runtime import learned
from fstag.runtime.engine import Engine
from fstag.runtime.stored import read_binding
from fstag.runtime.tagger import Tagger
from fstag.training.optimizer import schedule
from fstag.training.parts import keep_share, trained_part
from fstag.training.processes import has_fast_bf16
from fstag.training.settings import TrainingSettings

LEAST_STEPS, MOST_STEPS = 40, 400
STEPS_BY_ROOT = 2.7  # within those limits, the steps are this times the square root of the examples' words
STEP_WORDS = 160
RANK = 16
ENCODER_RATE, RATED_SIZE = 1e-3, 384  # a step moves a wider encoder further, so that one gets a lower rate
TAGGER_RATE = 0.06
WARMUP = 0.1
SWAPPED_SHARE = 0.5  # of the sentences, which take other sentences' values
MASKED_SHARE = 0.15  # of the words
# The linear tagger is much the weaker of the two on a rare label. Its share in a label's emissions rises towards
# MOST_SHARE with that label's spans, and is half-way there at HALF_WAY_SPANS.
MOST_SHARE, HALF_WAY_SPANS = 0.6, 15
# With fewer examples or spans than this, the encoder keeps only a part of its update, since much of that is noise.
ENOUGH_EXAMPLES, LEAST_KEPT = 100, 0.5
IMITATED_WORDS = 4096
IMITATION_RIDGE = 0.3


class TaggedPassage(NamedTuple):
    passage: Passage
    tags: list[int]  # of its kept words


def adapt(tagger: Tagger, seed: int = 0, *, steps: int | None = None, progress: bool = True) -> Tagger:
    """A new tagger, fine-tuned on the bound support. By default, more examples get more steps."""
    examples = sorted(tagger.schema.examples)
    if not labels_of(examples):
        raise InputError("there is no support set with a span to adapt to")
    if steps is None:
        words = sum(len(example_words(example)) for example in examples)
        steps = min(MOST_STEPS, max(LEAST_STEPS, math.ceil(STEPS_BY_ROOT * math.sqrt(words))))
    check_count("steps", steps)
    random = Random(expect(seed, int, "a whole number for seed"))
    model = copy.deepcopy(tagger.model).eval()
    engine, device = Engine(TorchNetwork(model)), model.device
    forked = torch.random.fork_rng([] if device.type == "cpu" else [device], device_type=device.type)
    with forked, torch.inference_mode(False), torch.enable_grad():
        torch.manual_seed(seed)
        linear = _imitation(engine, tagger.schema, random).to(device)
        _fine_tune(model, linear, _batches(model, engine.splitter, examples, linear.tag_set, random), steps, progress)
    keep_share(model.encoder, tagger.model.encoder.state_dict(), kept_share(examples))
    _record(model, linear, examples)
    return tagger.with_model(model)


def kept_share(examples: Sequence[Example]) -> float:
    """Of the encoder's update. Many sentences with few spans among them show as little as a few sentences do."""
    shown = min(len(examples), sum(len(example.spans) for example in examples))
    return min(1.0, max(LEAST_KEPT, shown / ENOUGH_EXAMPLES))


def _tagged_passages(splitter: PieceSplitter, example: Example, tag_set: TagSet) -> Iterator[TaggedPassage]:
    words = example_words(example)
    tags, start = tag_numbers(example, words, tag_set), 0
    for passage in splitter.passages(example.text, words):
        own = tags[start : start + len(passage.keep)]
        start += len(own)
        if TagSet.kind(own[0]) == INSIDE:  # the passage begins in the middle of a span
            own[0] = tag_set.begin(tag_set.labels[TagSet.group(own[0]) - 1])
        yield TaggedPassage(passage, own)


def _within(passages: Iterator[TaggedPassage], most_words: int) -> list[TaggedPassage]:
    return next(batches(passages, lambda tagged: len(tagged.passage.words), most_words))


def _imitation(engine: Engine, task: Schema, random: Random) -> TunedTags:
    """A label with no example is left to the head, since these examples would only teach that it never occurs."""
    examples = sorted(task.examples)
    shown = labels_of(examples)
    schema = Schema(examples, (label.without_rules() for label in task.labels if label.name in shown))
    shuffled = random.sample(examples, len(examples))
    tagged = (one for example in shuffled for one in _tagged_passages(engine.splitter, example, schema.tag_set))
    passages = [passage for passage, _ in _within(tagged, IMITATED_WORDS)]
    opens = np.concat([np.arange(len(passage.keep)) == 0 for passage in passages])
    features, emissions = (
        engine.sentences.of_passages(passages),
        engine.fit(schema).head.read(passages, opens).emissions,
    )
    linear = TunedTags(shown, features.shape[1])
    linear.imitate(torch.from_numpy(features), torch.from_numpy(emissions), IMITATION_RIDGE)
    return linear


class _Batch(NamedTuple):
    pieces: Pieces
    words: list[range]  # each passage's kept words
    tags: list[list[int]]


def _batches(
    model: FewShotTaggingModel, splitter: PieceSplitter, examples: Sequence[Example], tag_set: TagSet, random: Random
) -> Iterator[_Batch]:
    values = values_by_label(examples)
    mask_piece = getattr(model.tokenizer, "mask_token_id", None) or splitter.unknown

    def passes() -> Iterator[TaggedPassage]:
        while True:
            varied = (swap_values(one, values, random) if random.random() < SWAPPED_SHARE else one for one in examples)
            tagged = [one for example in varied for one in _tagged_passages(splitter, example, tag_set)]
            yield from random.sample(tagged, len(tagged))

    stream = passes()
    while True:
        batch, table, words = _within(stream, STEP_WORDS), PieceTable(splitter), []
        for passage, _ in batch:
            masked = passage.masked([random.random() < MASKED_SHARE for _ in passage.words], mask_piece)
            paired = model.config.pairwise
            words.append(table.add_pairs(masked, [random.choice(batch).passage])[0] if paired else table.add(masked))
        yield _Batch(Pieces.of(table, model.device), words, [tags for _, tags in batch])


def _fine_tune(
    model: FewShotTaggingModel, linear: TunedTags, feed: Iterator[_Batch], steps: int, progress: bool
) -> None:
    """Changes the encoder and `linear`. No state of Accelerate's is touched, so a caller's own training goes on."""
    dtype, learns = model.dtype, [weight.requires_grad for weight in model.parameters()]
    in_bf16 = has_fast_bf16(model.device)
    settings = TrainingSettings(steps=steps, warmup=WARMUP, low_rank=RANK, mixed_precision="bf16" if in_bf16 else "no")
    encoder_rate = ENCODER_RATE * math.sqrt(RATED_SIZE / model.config.encoder_config.hidden_size)
    model.to(torch.float32).requires_grad_(False).eval()
    with trained_part(model.encoder, settings):
        model.encoder.train()
        update = [weight for weight in model.encoder.parameters() if weight.requires_grad]
        rated = (update, encoder_rate), (list(linear.parameters()), TAGGER_RATE)
        groups = [{"params": weights, "peak": rate, "thaws": 0} for weights, rate in rated]
        optimizer = torch.optim.AdamW(groups, weight_decay=0)
        for step in progress_bar(range(steps), "steps", progress):
            schedule(optimizer, step, settings)
            _loss(model, linear, next(feed), in_bf16).backward()
            torch.nn.utils.clip_grad_norm_([*update, *linear.parameters()], 1.0)
            optimizer.step()
            optimizer.zero_grad()
    for weight, flag in zip(model.to(dtype).eval().parameters(), learns, strict=True):
        weight.requires_grad_(flag)


def _loss(model: FewShotTaggingModel, linear: TunedTags, batch: _Batch, in_bf16: bool) -> Tensor:
    with torch.autocast(model.device.type, torch.bfloat16) if in_bf16 else nullcontext():
        vectors = encode_words(model.encoder, batch.pieces)
    emissions = linear(model.head.featurize(vectors, batch.pieces.lengths))
    padded = pad_sequence([emissions[words.start : words.stop] for words in batch.words], batch_first=True)
    tags = pad_sequence([torch.tensor(row, device=model.device) for row in batch.tags], True, padding_value=-1)
    return negative_log_likelihood(padded, tags, tags >= 0, model.transition_scores(len(linear.tag_set))).mean()


def _record(model: FewShotTaggingModel, linear: TunedTags, examples: Sequence[Example]) -> None:
    """Give the model its linear tagger, and a note of what it has learned. The old scores no longer describe it."""
    spans = Counter(span.label for example in examples for span in example.spans)
    counts = (spans[label] for label in linear.tag_set.labels)
    model._set_tuned(linear, [MOST_SHARE * count / (count + HALF_WAY_SPANS) for count in counts])
    _, earlier = read_binding(model.saved_binding, model.config.provenance)
    model.saved_binding = {"learned": sorted(earlier.texts | learned.digests(examples))}
    provenance = model.config.provenance or {}
    data = [*provenance.get("data", []), {"corpus": learned.ADAPTED_CORPUS, "sentences": len(examples)}]
    model.config.provenance = provenance | {"data": data, "scores": []}
