"""Train a few-shot tagger on episodes, in a plain Accelerate loop. Copy this file and change it.

    python examples/train_episodic.py --encoder sentence-transformers/all-MiniLM-L6-v2 \\
        --train music.conll --train weather.conll --validation books.conll --output runs/mine

For several processes, start it with `accelerate launch` on GPUs, or with `torchrun --nproc_per_node 2` on a CPU.
It uses only fstag's public names. `fstag train` does more: it resumes, stops early and trains low-rank updates.
"""

import argparse
from pathlib import Path

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from tqdm.auto import trange
from transformers import get_linear_schedule_with_warmup

import fstag

MODELS = {
    "evidence": fstag.EvidenceCRFForFewShotTagging,
    "ltapnet": fstag.LTapNetCRFForFewShotTagging,
    "dcen": fstag.DCENForFewShotTagging,
    "kernel": fstag.KernelCRFForFewShotTagging,
    "proto": fstag.ProtoCRFForFewShotTagging,
}
RATES = {"encoder_rate": 5e-5, "head_rate": 1e-3}
WARMUP = 0.05


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--encoder", required=True)
    parser.add_argument("--train", type=Path, action="append", required=True, help="repeat it for more domains")
    parser.add_argument("--validation", type=Path, help="examples of another domain, to score at the end")
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--model", choices=MODELS, default="evidence")
    parser.add_argument("--steps", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--push-to-hub", metavar="REPO")
    options = parser.parse_args()
    if (options.output / "config.json").exists():
        parser.error(f"{options.output} already holds a checkpoint; choose another folder")
    return options


def build_optimizer(model: fstag.FewShotTaggingModel) -> torch.optim.AdamW:
    """The encoder is pretrained, so it learns more slowly than the rest."""
    rest = [weight for name, weight in model.named_parameters() if not name.startswith("encoder.")]
    encoder = {"params": model.encoder.parameters(), "lr": RATES["encoder_rate"]}
    return torch.optim.AdamW([encoder, {"params": rest, "lr": RATES["head_rate"], "weight_decay": 0.0}])


def main() -> None:
    options = parse_options()
    accelerator = Accelerator(
        cpu=not torch.accelerator.is_available(),  # or processes that torchrun starts on a CPU would each train alone
        kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)],
    )
    torch.manual_seed(options.seed)
    model = MODELS[options.model].from_encoder_pretrained(options.encoder)
    collator = fstag.EpisodeCollator(model.tokenizer, model.config)
    # A pair-wise model encodes every query with every support sentence, so it gets smaller episodes.
    shots, queries = ([1], 4) if model.config.pairwise else ([1, 1, 2, 5], 12)
    episodes = fstag.FreshEpisodes(options.train, shots, queries, withheld=0 if model.config.needs_examples else 0.5)
    held_out = options.validation and fstag.build_episodes(options.validation, episodes=20, seed=options.seed)
    fstag.centre_head(model, episodes, options.seed)

    optimizer = build_optimizer(model)
    schedule = get_linear_schedule_with_warmup(optimizer, int(WARMUP * options.steps), options.steps)
    prepared, optimizer = accelerator.prepare(model.train(), optimizer)
    for step in trange(options.steps, disable=not accelerator.is_main_process):
        number = step * accelerator.num_processes + accelerator.process_index
        batch = collator(episodes.batch(number, options.seed))
        loss = prepared(**{name: tensor.to(accelerator.device) for name, tensor in batch.items()}).loss
        accelerator.backward(loss)
        accelerator.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()

    # The wrapper must go before the process group: as the group's last owner, it can hang torch on a CPU.
    del prepared
    accelerator.free_memory()
    if accelerator.is_main_process:
        run = {"seed": options.seed, "steps": options.steps, **RATES}
        model.config.provenance = {"data": episodes.summary, "training": [run]}  # for the model card
        model.eval().save_pretrained(options.output)
        if held_out:
            report = fstag.Tagger(model, backend="torch").evaluate_episodes(held_out)
            print(f"Validation F1: {100 * report.f1:.1f}")
        if options.push_to_hub:
            model.push_to_hub(options.push_to_hub)
    accelerator.wait_for_everyone()
    accelerator.end_training()


if __name__ == "__main__":
    main()
