"""Train a few-shot tagger with transformers' Trainer, which keeps the step with the lowest evaluation loss.

    python examples/train_with_trainer.py --encoder sentence-transformers/all-MiniLM-L6-v2 \\
        --train music.conll --train weather.conll --validation books.conll --output runs/mine

A row of the data set is an episode. For several GPUs, start it with `accelerate launch` or `torchrun`.
"""

import argparse
from pathlib import Path

import torch
from transformers import Trainer, TrainingArguments, set_seed

import fstag

RATES = {"encoder_rate": 5e-5, "head_rate": 1e-3}
EVALUATIONS = 5


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--encoder", required=True)
    parser.add_argument("--train", type=Path, action="append", required=True, help="repeat it for more domains")
    parser.add_argument("--validation", type=Path, required=True, help="examples of another domain")
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--steps", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if (options.output / "config.json").exists():
        parser.error(f"{options.output} already holds a checkpoint; choose another folder")
    return options


def main() -> None:
    options = parse_options()
    set_seed(options.seed)
    model = fstag.EvidenceCRFForFewShotTagging.from_encoder_pretrained(options.encoder)
    episodes = fstag.FreshEpisodes(options.train, shots=[1, 1, 2, 5], withheld=0.5)
    fstag.centre_head(model, episodes, options.seed)
    run = {"seed": options.seed, "steps": options.steps, **RATES}
    model.config.provenance = {"data": episodes.summary, "training": [run]}  # for the model card

    rest = [weight for name, weight in model.named_parameters() if not name.startswith("encoder.")]
    encoder = {"params": model.encoder.parameters(), "lr": RATES["encoder_rate"]}
    optimizer = torch.optim.AdamW([encoder, {"params": rest, "lr": RATES["head_rate"], "weight_decay": 0.0}])
    every = max(1, options.steps // EVALUATIONS)
    arguments = TrainingArguments(
        output_dir=str(options.output / "steps"),
        max_steps=options.steps,
        warmup_steps=options.steps // 20,
        seed=options.seed,
        per_device_train_batch_size=1,
        per_device_eval_batch_size=1,
        eval_strategy="steps",
        eval_steps=every,
        save_steps=every,
        save_total_limit=1,
        load_best_model_at_end=True,
        ddp_find_unused_parameters=True,
        # Any fstag model needs these three.
        remove_unused_columns=False,  # the collator takes whole episodes
        label_names=["query_tags"],  # without it there is no evaluation loss
        prediction_loss_only=True,  # each episode has its own tags, so their scores cannot be stacked
    )
    trainer = Trainer(
        model,
        arguments,
        data_collator=fstag.EpisodeCollator(model.tokenizer, model.config),
        train_dataset=[episodes.batch(number, options.seed)[0] for number in range(options.steps)],
        eval_dataset=fstag.build_episodes(options.validation, episodes=20, seed=options.seed),
        optimizers=(optimizer, None),
    )
    trainer.train()
    trainer.save_model(str(options.output))


if __name__ == "__main__":
    main()
