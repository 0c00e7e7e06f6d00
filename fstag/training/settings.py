"""How a model is trained."""

from dataclasses import dataclass

from fstag.core.errors import check_choice, check_count, check_number, expect


@dataclass(frozen=True, kw_only=True)
class TrainingSettings:
    """
    Args:
        steps: Optimiser steps. Rates rise over the first `warmup` share of them, then fall linearly to zero.
        accumulation: Batches per step and process.
        encoder_rate: By default 5e-5, or 5e-4 with `low_rank`.
        head_rate: For the head's vectors and matrices.
        scalar_rate: For transitions, the emission scale and the head's other single numbers.
        layer_decay: Each encoder layer learns at this share of the rate of the layer above.
        frozen_layers: The embeddings and this many of the lowest layers never learn, which makes a step cheaper.
        frozen_steps: The encoder is frozen for this many steps.
        unfreeze_every: After that, its layers thaw from the top, one per this many steps. 0 thaws all at once.
        low_rank: Train a LoRA update of this rank in place of the encoder's weights. 0 trains them all.
        dropout: Keep the encoder's dropout on. On a CPU it takes a good share of each step.
        query_masking: The share of query words that the encoder sees as its mask piece.
        mixed_precision: "no", "bf16" or "fp16", for the word features. The head's fit and the CRF stay in fp32.
        validate_every: Steps between validations, which also run after the last step.
        patience: Stop after this many validations without a better F1. 0 never stops early.
        save_every: Steps between saves of the state from which a killed run resumes.
        log_with: Accelerate trackers, such as "tensorboard".
    """

    steps: int = 500
    accumulation: int = 1
    encoder_rate: float | None = None
    head_rate: float = 1e-3
    scalar_rate: float = 1e-2
    warmup: float = 0.05
    weight_decay: float = 0.01
    layer_decay: float = 1.0
    frozen_layers: int = 0
    frozen_steps: int = 0
    unfreeze_every: int = 0
    low_rank: int = 0
    dropout: bool = True
    query_masking: float = 0.0
    mixed_precision: str = "no"
    validate_every: int = 100
    patience: int = 5
    save_every: int = 50
    seed: int = 0
    log_with: tuple[str, ...] = ()
    progress: bool = True

    def __post_init__(self) -> None:
        for name in ("steps", "accumulation", "validate_every", "save_every"):
            check_count(name, getattr(self, name))
        for name in ("frozen_layers", "frozen_steps", "unfreeze_every", "low_rank", "patience"):
            check_count(name, getattr(self, name), 0)
        for name in ("head_rate", "scalar_rate", "warmup", "weight_decay", "layer_decay", "query_masking"):
            check_number(name, getattr(self, name))
        if self.encoder_rate is not None:
            check_number("encoder_rate", self.encoder_rate)
        check_choice("mixed_precision", self.mixed_precision, ("no", "bf16", "fp16"))
        expect(self.seed, int, "a whole number for seed")

    @property
    def peak_encoder_rate(self) -> float:
        """`encoder_rate`, or its default."""
        if self.encoder_rate is not None:
            return self.encoder_rate
        return 5e-4 if self.low_rank else 5e-5
