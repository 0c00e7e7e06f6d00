"""Score the papers' systems, their ablations and fstag's own models on the official episodes.

    python -m benchmarks.papers minilm --data DATA [--systems DCEN KernelCRF] [--domains We Pl]

Rows go to results.json as they come, and from there into the manual's tables. Rows that are there are skipped, and a
killed training resumes.
"""

import argparse
import hashlib
import shutil
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

import torch
from filelock import FileLock
from transformers import AutoConfig

import fstag
from benchmarks import tables
from benchmarks.baselines import vectors_name
from benchmarks.folds import DOMAINS, OPEN_NER, Fold
from benchmarks.plans import EPOCH, PLANS, Plan
from benchmarks.results import RESULTS, WEIGHTS_MARK, Row, add_row, read_rows
from benchmarks.scoring import DEVICE, evaluate
from benchmarks.systems import ALL_SYSTEMS, BUNDLED, STATIC, Budget, prepare, shots_of, with_all_weights
from fstag.training.processes import has_fast_bf16

_PRECISION_MARKS = {"bf16": "", "fp16": ", fp16", "no": ", fp32"}
_REPLACEABLE = ("systems", "domains", "encoder", "steps", "episodes")


def store(row: Row, options: argparse.Namespace) -> None:
    """Several runners may share the results. The manual shows only those that the repository keeps."""
    with FileLock(options.runs / "results.lock"):
        add_row(row, options.results)
        if options.results.resolve() == RESULTS.resolve():
            tables.write_pages(read_rows(RESULTS))


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("plan", choices=PLANS)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--systems", nargs="+", choices=ALL_SYSTEMS, metavar="NAME")
    parser.add_argument("--domains", nargs="+", choices=[*DOMAINS["snips"], *DOMAINS["ner"]], help="name the folds")
    parser.add_argument("--encoder")
    parser.add_argument("--steps", type=int)
    parser.add_argument("--episodes", type=int)
    parser.add_argument("--shots", nargs="+", type=int, choices=(1, 5), default=(1, 5))
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--full", action="store_true", help="the papers' schedule: all weights, for three epochs")
    parser.add_argument(
        "--precision",
        choices=_PRECISION_MARKS,
        default="bf16" if has_fast_bf16(DEVICE) else "no",
        help="by default bf16 where the hardware has it, and otherwise fp32",
    )
    parser.add_argument("--glove", type=Path, help="GloVe vectors as text; without them, random vectors")
    parser.add_argument("--results", type=Path, default=RESULTS)
    parser.add_argument("--runs", type=Path, default=Path("runs"))
    parser.add_argument("--keep", action="store_true", help="keep every trained checkpoint")
    return parser.parse_args(arguments)


def chosen_plan(options: argparse.Namespace) -> Plan:
    plan = PLANS[options.plan]
    if options.full and plan.steps:
        plan = replace(plan, steps=3 * EPOCH, validations=15, official_batches=True, full=True)
    plan = replace(plan, **{name: getattr(options, name) for name in _REPLACEABLE if getattr(options, name)})
    known = OPEN_NER if plan.open_only else DOMAINS[plan.benchmark]
    if not set(plan.domains) <= set(known):
        raise fstag.InputError(f"the plan {options.plan} has the domains {', '.join(known)}")
    return plan


def training_of(plan: Plan, precision: str, seed: int) -> fstag.TrainingSettings:
    """The papers' schedule or, to fit a CPU, a low-rank update to the encoder."""
    steps = max(1, plan.steps)
    shared = fstag.TrainingSettings(
        steps=steps, validate_every=-(-steps // plan.validations), mixed_precision=precision, seed=seed
    )
    if not plan.steps:
        return shared
    if plan.full:
        return replace(with_all_weights(shared), scalar_rate=1e-3, frozen_steps=steps // 3)
    update = replace(shared, low_rank=16, encoder_rate=plan.rate, head_rate=plan.head_rate or shared.head_rate)
    if plan.all_layers:
        return update
    half = AutoConfig.from_pretrained(plan.encoder).num_hidden_layers // 2
    return replace(update, frozen_layers=half, dropout=False)


def title_of(plan: Plan, precision: str) -> str:
    """A bundled checkpoint keeps its name when it is trained anew, so its rows also name its weights."""
    title = plan.title + _PRECISION_MARKS[precision]
    if BUNDLED not in plan.systems:
        return title
    weights = Path(fstag.pretrained(plan.encoder), "update.safetensors").read_bytes()
    return title + WEIGHTS_MARK + hashlib.sha256(weights).hexdigest()[:8]


def measure(system: str, fold: Fold, seed: int, plan: Plan, options: argparse.Namespace) -> None:
    """Add the rows that the results lack for this system, fold and seed."""
    domain = fold.validation_domain if plan.on_validation else fold.domain
    key = {"system": system, "benchmark": plan.benchmark, "domain": domain, "seed": seed}
    key["plan"] = title_of(plan, options.precision)
    key["encoder"] = vectors_name(options.glove) if system in STATIC else plan.encoder
    stored = [row for row in read_rows(options.results) if key.items() <= row.items() and "outdated" not in row]
    wanted = sorted(set(options.shots) & set(shots_of(system)) - {row["shots"] for row in stored})
    if not wanted:
        return
    print(f"{system}, {domain}, seed {seed}: {key['plan']}", file=sys.stderr, flush=True)
    started = time.monotonic()
    training = training_of(plan, options.precision, seed)
    budget = Budget(plan.encoder, training, plan.official_batches, options.glove, options.runs)
    prepared = prepare(system, fold, budget)
    scored = fold.validation if plan.on_validation else fold.test
    tests = {shots: scored(shots)[: plan.episodes] for shots in wanted}
    predict = prepared.predictor([episode for episodes in tests.values() for episode in episodes])
    preparation = time.monotonic() - started
    for shots, episodes in tests.items():
        started = time.monotonic()
        row = key | {"shots": shots, "precision": options.precision} | prepared.facts | evaluate(predict, episodes)
        store(row | {"minutes": round((preparation + time.monotonic() - started) / 60, 1)}, options)
        print(f"{system}, {domain}, {shots}-shot: F1 {row['f1']}", flush=True)
    # Only now, so that a kill during the scoring does not cost the training.
    if prepared.spent_folder is not None and not options.keep:
        shutil.rmtree(prepared.spent_folder)


def main(arguments: Sequence[str] | None = None) -> None:
    options = parse(arguments)
    try:
        plan = chosen_plan(options)
        if BUNDLED in plan.systems:
            options.precision = "no"  # it runs as users get it, in ONNX Runtime
        folds = [Fold(options.data, plan.benchmark, domain, plan.open_only) for domain in plan.domains]
        for fold in folds:
            fold.check(trains=plan.steps > 0)
        options.runs.mkdir(parents=True, exist_ok=True)
        # Otherwise attention runs in fp32 during bf16 training, which takes a tenth of each step on a CPU.
        torch.backends.cuda.allow_fp16_bf16_reduction_math_sdp(True)
        for system, fold, seed in product(plan.systems, folds, range(options.seeds)):
            measure(system, fold, seed, plan, options)
    except (fstag.InputError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
