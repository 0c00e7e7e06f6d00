"""What each of the runner's commands measures, and the title under which its rows are kept."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from benchmarks.folds import DOMAINS, OPEN_NER
from benchmarks.systems import (
    ADAPTED,
    BUNDLED,
    DCEN_VARIANTS,
    EVIDENCE,
    FIVE_SHOT_DCEN,
    PAIRWISE_DCEN,
    PAIRWISE_FIVE_SHOT_DCEN,
    PAPERS_RATE,
    RESCORED,
    TRAINED_ON_FOLDS,
)

BERT, MINILM = "google-bert/bert-base-uncased", "sentence-transformers/all-MiniLM-L6-v2"
EPOCH = 2500  # steps of 4 queries in the 1-shot episodes of five SNIPS domains, or of 2 in their 5-shot episodes
OPEN_NER_EPOCH = 850  # the same in the 170 training episodes of one NER domain


@dataclass(frozen=True)
class Plan:
    """
    Args:
        domains: Each names the fold that tests on it.
        episodes: At most this many of a domain are scored. NER has 200 at 1-shot, and all else has 100.
        rate: Of the low-rank update to the encoder.
        head_rate: Of the head's vectors and matrices. By default the trainer's.
        all_layers: Every layer gets the update, with dropout. Otherwise the upper half does, without.
        official_batches: Each step takes 4 queries of an official 1-shot episode, as in the papers. Otherwise it
            takes a new episode of the source domains' sentences, with 12 queries and 1, 2 or 5 shots.
        full: All weights learn, at the papers' rates.
        on_validation: Score each fold's validation domain, and never read its test domain. For choosing a variant.
        open_only: NER without News and Mixed.
    """

    benchmark: str
    encoder: str
    domains: Sequence[str]
    systems: Sequence[str]
    steps: int = 0
    episodes: int = 100
    rate: float = 1e-3
    head_rate: float | None = None
    all_layers: bool = False
    validations: int = 4
    official_batches: bool = False
    full: bool = False
    on_validation: bool = False
    open_only: bool = False

    @property
    def schedule(self) -> str:
        """With a system's name, this says all about its training."""
        if not self.steps:
            return "not trained on a fold"
        batches = "official" if self.official_batches else "fresh"
        update = f"low-rank at {self.rate:g}" + " in all layers" * self.all_layers
        if self.head_rate is not None:
            update += f", head at {self.head_rate:g}"
        weights = f"all weights and the head at {PAPERS_RATE:g}" if self.full else update
        sources = ", trained on the other of Wiki and Social" * self.open_only
        return f"{self.steps} steps of {batches} episodes, {weights}, {self.validations} validations{sources}"

    @property
    def title(self) -> str:
        """Rows are averaged only under one title."""
        scored = "validation" if self.on_validation else "test"
        return f"{self.encoder}, {self.schedule}, {self.episodes} {scored} episodes"


_SNIPS = DOMAINS["snips"]
_ABLATIONS = ["L-TapNet+CDT", "L-TapNet+CDT without label names", "L-TapNet+CDT without pair-wise"]
_NER_SYSTEMS = ["SimBERT", "L-TapNet+CDT", "DCEN", "KernelCRF"]
_DCEN = Plan("snips", BERT, _SNIPS, ["DCEN"], 600, rate=3e-4, head_rate=PAPERS_RATE, all_layers=True)
_PAIRWISE_SHORT = replace(_DCEN, systems=[PAIRWISE_DCEN], steps=400, validations=2, official_batches=True)
_KERNEL = replace(_DCEN, systems=[RESCORED], head_rate=1e-4)

PLANS = {
    "simbert": Plan("snips", BERT, _SNIPS, ["SimBERT"]),
    "bert": Plan("snips", BERT, _SNIPS, ["DCEN", "KernelCRF"], 600),
    "bert-deep": _DCEN,
    "bert-deep-pairwise": _PAIRWISE_SHORT,
    "bert-deep-epoch": replace(_PAIRWISE_SHORT, steps=EPOCH, validations=5),
    "bert-deep-five": replace(_DCEN, systems=[FIVE_SHOT_DCEN], steps=1200, official_batches=True),
    "bert-deep-five-pairwise": replace(_PAIRWISE_SHORT, systems=[PAIRWISE_FIVE_SHOT_DCEN]),
    "bert-evidence": replace(_DCEN, systems=[EVIDENCE], steps=400, head_rate=None),
    "bert-marginals": _KERNEL,
    "bert-long": Plan("snips", BERT, ("We", "Pl", "Cr"), ["KernelCRF"], 1500),
    "bert-adapt": replace(_KERNEL, systems=[RESCORED, ADAPTED], episodes=30),
    "bert-dcen": replace(_DCEN, domains=("Mu",), systems=["DCEN", *DCEN_VARIANTS], steps=200, on_validation=True),
    "bert-pairwise": Plan("snips", BERT, _SNIPS, ["L-TapNet+CDT"], EPOCH // 4, validations=2, official_batches=True),
    "bert-epoch": Plan("snips", BERT, ("We", "Pl"), ["L-TapNet+CDT"], EPOCH, official_batches=True),
    "bert-ablations": Plan("snips", BERT, ("Pl",), _ABLATIONS, EPOCH // 4, validations=2, official_batches=True),
    "minilm": Plan(
        "snips", MINILM, ("We", "Pl", "Cr"), TRAINED_ON_FOLDS, 300, rate=1.5e-3, validations=2, official_batches=True
    ),
    "ner-base": Plan("ner", "base", OPEN_NER, [BUNDLED]),
    "ner-open": Plan(
        "ner",
        BERT,
        OPEN_NER,
        ["L-TapNet+CDT"],
        OPEN_NER_EPOCH // 4,
        validations=2,
        official_batches=True,
        open_only=True,
    ),
    "ner": Plan("ner", BERT, DOMAINS["ner"], _NER_SYSTEMS, 1500, 200),
}
