"""Train a few-shot tagger on episodes, in a plain Accelerate loop. Copy this file and change it.

    python examples/train_episodic.py --model dcen --encoder sentence-transformers/all-MiniLM-L6-v2 \\
        --train music.conll --train weather.conll --validation books.conll --output runs/dcen

It uses only fstag's public names, and takes the options that `fstag train --help` explains. For several processes,
start it with `accelerate launch` on GPUs, or with `torchrun --nproc_per_node 2` on a CPU. After a kill, the same
command resumes.
"""

import argparse
import json
import os
import re
import sys
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from peft import LoraConfig, LoraModel
from tqdm.auto import trange

import fstag

MODELS = {
    "ltapnet": fstag.LTapNetCRFForFewShotTagging,
    "dcen": fstag.DCENForFewShotTagging,
    "kernel": fstag.KernelCRFForFewShotTagging,
    "proto": fstag.ProtoCRFForFewShotTagging,
}
DEFAULTS = fstag.TrainingSettings()
NUMBERS = (
    *("steps", "accumulation", "head_rate", "scalar_rate", "layer_decay", "frozen_layers", "frozen_steps"),
    *("unfreeze_every", "low_rank", "validate_every", "patience", "save_every", "seed"),
)
SCALAR_SIZE = 15  # the transition table, and anything smaller, learns at --scalar-rate
STATE_NAME = "loop-state.pt"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--encoder", required=True)
    parser.add_argument("--train", type=Path, action="append", required=True)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--model", choices=MODELS, default="kernel")
    parser.add_argument("--set", type=setting, action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--fixed-episodes", action="store_true")
    parser.add_argument("--shots", type=int, action="append")
    parser.add_argument("--queries", type=int)
    parser.add_argument("--batch-size", type=int, default=1)
    parser.add_argument("--keep-longest", action="store_true")
    parser.add_argument("--validation", type=Path)
    parser.add_argument("--validation-episodes", type=int, default=20)
    parser.add_argument("--encoder-rate", type=float)
    for name in NUMBERS:
        default = getattr(DEFAULTS, name)
        parser.add_argument("--" + name.replace("_", "-"), type=type(default), default=default)
    parser.add_argument("--dropout", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--mixed-precision", choices=("no", "bf16", "fp16"))
    parser.add_argument("--log-with", action="append")
    parser.add_argument("--push-to-hub", metavar="REPO")
    parser.add_argument("--private", action="store_true")
    options = parser.parse_args()
    if options.encoder_rate is None:
        options.encoder_rate = 5e-4 if options.low_rank else 5e-5
    fstag.TrainingSettings(**{name: getattr(options, name) for name in NUMBERS})  # refuses a number out of range
    return options


def setting(option: str) -> tuple[str, Any]:
    name, value = option.split("=", 1)
    with suppress(json.JSONDecodeError):
        return name, json.loads(value.lower())
    return name, value


def stored_episodes(path: Path, shots: list[int], count: int, options: argparse.Namespace) -> list[dict[str, Any]]:
    """The episodes of an episode file, or `count` per domain and shot count from any other file."""
    with suppress(fstag.InputError):
        return list(fstag.read_episodes(path))
    examples = fstag.read_examples(path, keep_longest=options.keep_longest)
    drawn = [fstag.build_episodes(examples, shots=size, episodes=count, seed=options.seed) for size in sorted({*shots})]
    return [episode for episodes in drawn for episode in episodes]


def training_episodes(options: argparse.Namespace, config: fstag.FewShotTaggingConfig) -> fstag.EpisodeSource:
    shots = options.shots or ([1] if config.pairwise else [1, 1, 2, 5])
    queries = options.queries or (4 if config.pairwise else 12)
    if options.fixed_episodes:
        episodes = [episode for path in options.train for episode in stored_episodes(path, shots, 100, options)]
        return fstag.FixedEpisodes(episodes, queries, options.batch_size)
    withheld = 0.0 if config.needs_examples else 0.5
    return fstag.FreshEpisodes(
        options.train, shots, queries, options.batch_size, withheld=withheld, keep_longest=options.keep_longest
    )


def validation_episodes(options: argparse.Namespace) -> list[dict[str, Any]]:
    by_domain = defaultdict(list)
    for episode in stored_episodes(options.validation, [1], options.validation_episodes, options):
        by_domain[episode["domain"]].append(episode)
    return [episode for episodes in by_domain.values() for episode in episodes[: options.validation_episodes]]


def build_optimizer(model: fstag.FewShotTaggingModel, options: argparse.Namespace) -> torch.optim.AdamW:
    """Freezes the lowest layers. Each other weight gets its `peak` rate, and the step at which it `thaws`."""
    layers, groups = model.config.encoder_config.num_hidden_layers, []
    for name, weight in model.named_parameters():
        peak, thaws, decay = options.scalar_rate if weight.numel() <= SCALAR_SIZE else options.head_rate, 0, 0.0
        if name.startswith("encoder."):
            layer = re.search(r"\.(\d+)\.", name)
            depth = layers - 1 - int(layer[1]) if layer else layers  # 0 at the top, and `layers` for the embeddings
            if options.frozen_layers and depth >= layers - options.frozen_layers:
                weight.requires_grad_(False)
            peak = options.encoder_rate * options.layer_decay**depth
            thaws = options.frozen_steps + depth * options.unfreeze_every
            decay = DEFAULTS.weight_decay if weight.ndim > 1 else 0.0
        if weight.requires_grad:
            groups.append({"params": [weight], "peak": peak, "thaws": thaws, "weight_decay": decay})
    return torch.optim.AdamW(groups, betas=(0.9, 0.98))


def set_rates(optimizer: torch.optim.Optimizer, step: int, steps: int) -> None:
    """Rates rise, and then fall linearly to zero."""
    rising = max(1.0, DEFAULTS.warmup * steps)
    share = min(1.0, (step + 1) / rising, (steps - step) / max(1.0, steps - rising))
    for group in optimizer.param_groups:
        group["lr"] = group["peak"] * share if step >= group["thaws"] else 0.0


def starting_state(options: argparse.Namespace, processes: int) -> dict[str, Any]:
    """That of a killed run with these options, or a new one."""
    path = options.output / STATE_NAME
    run = repr([processes, *(item for item in vars(options).items() if item[0] not in ("log_with", "save_every"))])
    state = torch.load(path, "cpu") if path.exists() else {"run": run, "step": 0, "best_f1": -1.0, "stale": 0}
    taken = any((options.output / name).exists() for name in ("config.json", "README.md", "training-state.pt"))
    if state["run"] != run or (taken and not state["step"]):
        raise fstag.InputError(f"{options.output} holds another run or checkpoint; choose another folder")
    options.output.mkdir(parents=True, exist_ok=True)
    return state


def main() -> None:
    options = parse_options()
    accelerator = Accelerator(
        cpu=not torch.accelerator.is_available(),  # or processes that torchrun starts on a CPU would each train alone
        mixed_precision=options.mixed_precision,
        gradient_accumulation_steps=options.accumulation,
        log_with=options.log_with,
        project_dir=options.output,
        kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)],
    )
    torch.manual_seed(options.seed)
    model = MODELS[options.model].from_encoder_pretrained(options.encoder, **dict(options.set))
    collator = fstag.EpisodeCollator(model.tokenizer, model.config)
    episodes = training_episodes(options, model.config)
    held_out = validation_episodes(options) if options.validation else []
    state = starting_state(options, accelerator.num_processes)
    if options.low_rank:
        linear = [name for name, module in model.encoder.named_modules() if isinstance(module, torch.nn.Linear)]
        lora = LoraConfig(r=options.low_rank, lora_alpha=options.low_rank, target_modules=linear)
        low_rank = LoraModel(model.encoder, lora, "default")  # changes the encoder in place
    prepared, optimizer = accelerator.prepare(model, build_optimizer(model, options))
    trained = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
    if state["step"]:
        model.load_state_dict(state["weights"], strict=False)
        optimizer.load_state_dict(state["optimizer"])
    accelerator.init_trackers("runs")

    for step in trange(state["step"], options.steps, disable=not accelerator.is_main_process):
        if 0 < options.patience <= state["stale"]:
            break
        model.train().encoder.train(options.dropout)
        set_rates(optimizer, step, options.steps)
        for part in range(step * options.accumulation, (step + 1) * options.accumulation):
            # A batch and its dropout follow from its number, so a resumed run needs no random state.
            number = part * accelerator.num_processes + accelerator.process_index
            torch.manual_seed(hash((options.seed, number)))
            batch = collator(episodes.batch(number, options.seed))
            with accelerator.accumulate(prepared):
                loss = prepared(**{name: tensor.to(accelerator.device) for name, tensor in batch.items()}).loss
                accelerator.backward(loss)
                if accelerator.sync_gradients:
                    accelerator.clip_grad_norm_(trained.values(), 1.0)
                optimizer.step()
                optimizer.zero_grad()
        if not loss.isfinite():
            raise fstag.InputError(f"the loss is not finite at step {step + 1}; lower the learning rates")
        state["step"] = done = step + 1
        accelerator.log({"loss": loss.item()}, step=done)

        if held_out and (done % options.validate_every == 0 or done == options.steps):
            report = fstag.Tagger(model.eval(), backend="torch").evaluate_episodes(held_out, progress=False)
            f1 = accelerator.reduce(torch.tensor(report.f1, device=accelerator.device), "mean").item()
            accelerator.log({"validation_f1": f1}, step=done)
            state["stale"] += 1
            if f1 > state["best_f1"]:
                best = {name: weight.detach().to("cpu", copy=True) for name, weight in trained.items()}
                state.update(best_f1=f1, stale=0, best=best)
        if done % options.save_every == 0 and accelerator.is_main_process:
            partial = options.output / f"{STATE_NAME}.partial"
            torch.save(state | {"weights": trained, "optimizer": optimizer.state_dict()}, partial)
            os.replace(partial, options.output / STATE_NAME)

    # The wrapper must go before the process group: as the group's last owner, it can hang torch on a CPU.
    del prepared
    accelerator.free_memory()
    accelerator.wait_for_everyone()
    if accelerator.is_main_process:
        model.load_state_dict(state.get("best", {}), strict=False)
        if options.low_rank:
            low_rank.merge_and_unload()
        model.config.provenance = {"data": episodes.summary}  # for the model card
        model.save_pretrained(options.output)
        (options.output / STATE_NAME).unlink(missing_ok=True)
        score = f", with a validation F1 of {100 * state['best_f1']:.1f}" if held_out else ""
        print(f"Saved {options.output}{score}", file=sys.stderr)
        if options.push_to_hub:
            print(f"Pushed: {model.push_to_hub(options.push_to_hub, private=options.private or None)}", file=sys.stderr)
    accelerator.end_training()


if __name__ == "__main__":
    try:
        main()
    except (fstag.InputError, OSError) as error:
        sys.exit(f"error: {error}")
