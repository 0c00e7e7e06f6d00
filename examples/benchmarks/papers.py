"""Score the papers' systems, their ablations and KernelCRF on the official episodes.

    python -m benchmarks.papers --data DATA minilm [--systems DCEN KernelCRF] [--domains We Pl]

Rows go to results.json as they come. Rows that are there are skipped, and a killed training resumes.
"""

import argparse
import json
import shutil
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock

import fstag
from benchmarks import baselines
from benchmarks.folds import DOMAINS, Fold
from fstag.data.examples import Episode, Example, Span, labels_of
from fstag.data.files import staged_file
from fstag.data.tags import spans_to_tags, word_spans
from fstag.metrics.reports import Predict, score_episodes
from fstag.training.job import new_model

BERT, MINILM = "google-bert/bert-base-uncased", "sentence-transformers/all-MiniLM-L6-v2"
RESULTS = Path(__file__).with_name("results.json")

_TAPNET = {"label_name_weight": 0, "reference_weight": 1}
# Name: (model, settings). The names with no entry here are built in `prepare`.
SYSTEMS: dict[str, tuple[str, dict[str, Any]]] = {
    "SimBERT": ("proto", {"matching": "nearest", "similarity": "cosine", "decoder": "argmax"}),
    "MN": ("proto", {"matching": "sum", "similarity": "cosine", "decoder": "argmax"}),
    "WPZ": ("proto", {"similarity": "euclidean", "decoder": "argmax"}),
    "L-WPZ+CDT": ("proto", {"similarity": "dot", "label_name_weight": 0.5, "pairwise": True}),
    "TapNet": ("ltapnet", _TAPNET | {"decoder": "argmax"}),
    "TapNet+CDT": ("ltapnet", _TAPNET),
    "L-TapNet+CDT": ("ltapnet", {}),
    "DCEN": ("dcen", {}),
    "KernelCRF": ("kernel", {}),
    "L-TapNet": ("ltapnet", {"decoder": "argmax"}),
    "L-TapNet+Rule": ("ltapnet", {"decoder": "rule"}),
    "L-TapNet+CDT without pair-wise": ("ltapnet", {"pairwise": False}),
    "L-TapNet+CDT without label names": ("ltapnet", {"label_name_weight": 0}),
    "L-TapNet+CDT without prototypes": ("ltapnet", {"reference_weight": 1}),
    "L-TapNet+CDT without nulling": ("ltapnet", {"projection": "none"}),
    **{f"L-TapNet+CDT, dimension {size}": ("ltapnet", {"projection_dimension": size}) for size in (16, 64, 256)},
    "DCEN without CAM": ("dcen", {"global_weight": 0, "local_weight": 1}),
    "DCEN without CWM": ("dcen", {"local_weight": 0, "global_weight": 1}),
    **{f"DCEN, p={share}": ("dcen", {"context_weight": share}) for share in (0, 0.25, 0.75, 1)},
}
ADAPTED, BUNDLED = "KernelCRF after adapt", "KernelCRF, trained on other sources"
STATIC = ("Bi-LSTM", "WPZ over static vectors")


@dataclass(frozen=True)
class Plan:
    benchmark: str
    encoder: str
    domains: Sequence[str]
    systems: Sequence[str]
    steps: int
    episodes: int = 100


PLANS = {
    "simbert": Plan("snips", BERT, DOMAINS["snips"], ["SimBERT"], 0),
    "bert": Plan("snips", BERT, DOMAINS["snips"], ["DCEN", "KernelCRF"], 800),
    "bert-adapt": Plan("snips", BERT, DOMAINS["snips"], [ADAPTED], 800, episodes=10),
    "bert-pairwise": Plan("snips", BERT, ("We", "Pl"), ["L-TapNet+CDT"], 2500),
    "minilm": Plan("snips", MINILM, ("We", "Pl", "Cr"), [*STATIC, "TransferBERT", *SYSTEMS], 500),
    "ner-base": Plan("ner", "base", ("Wiki", "Social"), [BUNDLED], 0),
    "ner": Plan("ner", BERT, DOMAINS["ner"], ["SimBERT", "L-TapNet+CDT", "DCEN", "KernelCRF"], 2000),
}


def prepare(system: str, fold: Fold, plan: Plan, seed: int, options: argparse.Namespace) -> tuple[Predict, str, int]:
    """Train what the system needs. Returns how it predicts, its encoder or vectors, and its training steps."""
    torch.manual_seed(seed)
    if system == BUNDLED:
        return predictor(fstag.KernelCRFForFewShotTagging.from_pretrained(fstag.pretrained("base"))), plan.encoder, 0
    vectors = baselines.StaticVectors(options.glove if system in STATIC else None)
    if system == "Bi-LSTM":
        return baselines.bi_lstm(vectors), vectors.name, 0
    kind, settings = SYSTEMS.get("KernelCRF" if system == ADAPTED else system, ("proto", {}))
    model = new_model(kind, plan.encoder, settings, seed)
    if system == "SimBERT":
        return predictor(model), plan.encoder, 0

    # One model serves both shot counts. A pair-wise one takes the papers' batches: four queries, 1-shot.
    episodes, validation = fold.sources(1), fold.validation()[: min(20, plan.episodes)]
    examples = [example for each in episodes + fold.sources(5) for example in each.support + each.query]
    source = fstag.FixedEpisodes(episodes, 4) if model.config.pairwise else fstag.FreshEpisodes(examples, (1, 1, 2, 5))
    if system in STATIC:
        return baselines.static_wpz(vectors, source, validation, plan.steps, seed), vectors.name, plan.steps
    if system == "TransferBERT":
        predict = baselines.transfer_bert(plan.encoder, source, labels_of(examples), validation, plan.steps, seed)
        return predict, plan.encoder, plan.steps
    training = fstag.TrainingSettings(
        steps=plan.steps, validate_every=-(-plan.steps // 5), mixed_precision=options.precision, seed=seed
    )
    if options.full:  # the papers' rates, with the encoder frozen for the first of three epochs
        training = replace(training, encoder_rate=1e-5, scalar_rate=1e-3, frozen_steps=plan.steps // 3)
    name = "KernelCRF" if system == ADAPTED else system
    folder = options.runs / f"{Path(plan.encoder).name} {fold.domain} {name} {plan.steps} {seed}".replace(" ", "_")
    fstag.train(model, source, folder, training, validation)
    if system != "KernelCRF" and not options.keep:
        shutil.rmtree(folder)
    return predictor(model, adapt=system == ADAPTED), plan.encoder, plan.steps


def predictor(model: Any, adapt: bool = False) -> Predict:
    tagger = fstag.FewShotTaggingPipeline(model, backend="torch" if adapt else "auto")

    def predict(support: Sequence[Example], queries: Sequence[Example]) -> list[list[Span]]:
        used = tagger.adapt(support, progress=False) if adapt else tagger
        found = used([query.tokens for query in queries], support=support, is_split_into_words=True)
        return [[Span(each["start"], each["end"], each["entity_group"]) for each in entities] for entities in found]

    return predict


def bigrams(example: Example, predicted: Sequence[Span]) -> Iterator[tuple[str, bool]]:
    """Each pair of neighbouring tags by its kind (Hou et al., table 6), and whether both were right."""
    truth, guess = (
        spans_to_tags(word_spans(each, example.token_offsets), len(example.tokens))
        for each in (example.spans, predicted)
    )
    for wanted, found in zip(pairwise(truth), pairwise(guess), strict=True):
        kind = f"{wanted[0][0]}-{wanted[1][0]}"
        yield "I-B/B-B" if kind in ("I-B", "B-B") else kind, wanted == found


def evaluate(predict: Predict, episodes: list[Episode]) -> dict[str, Any]:
    pairs: Counter[tuple[str, bool]] = Counter()

    def watched(support: Sequence[Example], queries: Sequence[Example]) -> list[list[Span]]:
        predicted = predict(support, queries)
        pairs.update(pair for query, spans in zip(queries, predicted, strict=True) for pair in bigrams(query, spans))
        return predicted

    f1 = score_episodes(watched, episodes, progress=True).f1
    kinds = sorted({kind for kind, _ in pairs})
    accuracy = {kind: round(100 * pairs[kind, True] / (pairs[kind, True] + pairs[kind, False]), 1) for kind in kinds}
    return {"f1": round(100 * f1, 2), "episodes": len(episodes), "bigram_accuracy": accuracy}


def read_rows(path: Path) -> list[dict[str, Any]]:
    return json.loads(path.read_bytes()) if path.exists() else []


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("plan", choices=PLANS)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument(
        "--systems", nargs="+", choices=[*STATIC, "TransferBERT", *SYSTEMS, ADAPTED, BUNDLED], metavar="NAME"
    )
    parser.add_argument("--domains", nargs="+")
    parser.add_argument("--encoder")
    parser.add_argument("--steps", type=int)
    parser.add_argument("--episodes", type=int)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--full", action="store_true", help="the papers' schedule: 7,500 steps at their rates")
    parser.add_argument("--precision", choices=["bf16", "fp16", "no"], default="bf16")
    parser.add_argument("--glove", type=Path, help="GloVe vectors as text; without them, random vectors")
    parser.add_argument("--results", type=Path, default=RESULTS)
    parser.add_argument("--runs", type=Path, default=Path("runs"))
    parser.add_argument("--keep", action="store_true", help="keep every trained checkpoint")
    options = parser.parse_args(arguments)
    plan = replace(PLANS[options.plan], steps=7500) if options.full else PLANS[options.plan]
    plan = replace(plan, **{name: value for name, value in vars(options).items() if hasattr(plan, name) and value})

    for system, domain, seed in product(plan.systems, plan.domains, range(options.seeds)):
        key = {"system": system, "benchmark": plan.benchmark, "domain": domain, "seed": seed}
        key["plan"] = f"{plan.encoder}, {plan.steps} steps, {plan.episodes} episodes"
        done = {row["shots"] for row in read_rows(options.results) if key.items() <= row.items()}
        if done >= {1, 5}:
            continue
        started, fold = time.monotonic(), Fold(options.data, plan.benchmark, domain)
        predict, encoder, steps = prepare(system, fold, plan, seed, options)
        training_time = time.monotonic() - started
        for shots in sorted({1, 5} - done):
            started = time.monotonic()
            row = (
                key
                | {"shots": shots, "encoder": encoder, "steps": steps}
                | evaluate(predict, fold.test(shots)[: plan.episodes])
            )
            row["minutes"] = round((training_time + time.monotonic() - started) / 60, 1)
            options.runs.mkdir(parents=True, exist_ok=True)
            with FileLock(options.runs / "results.lock"), staged_file(options.results) as stage:
                stage.write_text("[\n" + ",\n".join(map(json.dumps, [*read_rows(options.results), row])) + "\n]\n")
            print(f"{system}, {domain}, {shots}-shot: F1 {row['f1']}", flush=True)


if __name__ == "__main__":
    main()
