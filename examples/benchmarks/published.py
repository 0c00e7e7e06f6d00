"""The published figures: F1 at 1-shot and at 5-shot, with BERT-base, as the mean of ten seeds."""

from collections.abc import Sequence
from statistics import fmean

from benchmarks.folds import DOMAINS
from benchmarks.systems import FIVE_SHOT_DCEN, PAIRWISE_DCEN, PAIRWISE_FIVE_SHOT_DCEN, shots_of

# Hou et al. (2020), tables 2, 3, 9 and 10; DCEN, table III.
_BY_DOMAIN: dict[tuple[str, str], tuple[tuple[float, ...], tuple[float, ...] | None]] = {
    ("snips", "Bi-LSTM"): (
        (10.36, 17.13, 17.52, 53.84, 18.44, 22.56, 8.64),
        (25.17, 39.80, 46.13, 74.60, 53.47, 40.35, 25.10),
    ),
    ("snips", "SimBERT"): (
        (36.10, 37.08, 35.11, 68.09, 41.61, 42.82, 23.91),
        (53.46, 54.13, 42.81, 75.54, 57.10, 55.30, 32.38),
    ),
    ("snips", "TransferBERT"): (
        (55.82, 38.01, 45.65, 31.63, 21.96, 41.79, 38.53),
        (59.41, 42.00, 46.07, 20.74, 28.20, 67.75, 58.61),
    ),
    ("snips", "MN"): (
        (21.74, 10.68, 39.71, 58.15, 24.21, 32.88, 69.66),
        (36.67, 33.67, 52.60, 69.09, 38.42, 33.28, 72.10),
    ),
    ("snips", "WPZ over static vectors"): (  # with random vectors
        (4.53, 7.43, 14.43, 39.15, 11.69, 7.78, 10.09),
        (9.54, 14.23, 18.12, 44.65, 18.98, 12.03, 14.05),
    ),
    ("snips", "WPZ"): (
        (46.72, 40.07, 50.78, 68.73, 60.81, 55.58, 67.67),
        (67.82, 55.99, 46.02, 72.17, 73.59, 60.18, 66.89),
    ),
    ("snips", "TapNet"): (
        (51.12, 40.65, 48.41, 77.50, 49.77, 54.79, 61.39),
        (53.03, 49.80, 54.90, 83.36, 63.07, 59.84, 67.02),
    ),
    ("snips", "TapNet+CDT"): (
        (66.30, 55.93, 57.55, 83.32, 64.45, 65.65, 67.91),
        (66.48, 66.36, 68.23, 85.76, 73.60, 64.20, 68.47),
    ),
    ("snips", "L-WPZ+CDT"): (
        (71.23, 47.38, 59.57, 81.98, 69.83, 66.52, 62.84),
        (74.68, 56.73, 52.20, 78.79, 80.61, 69.59, 67.46),
    ),
    ("snips", "L-TapNet+CDT"): (
        (71.53, 60.56, 66.27, 84.54, 76.27, 70.79, 62.89),
        (71.64, 67.16, 75.88, 84.38, 82.58, 70.05, 73.41),
    ),
    ("ner", "L-TapNet+CDT"): ((44.30, 12.04, 20.80, 15.17), (45.35, 11.65, 23.30, 20.95)),
    ("snips", "DCEN"): ((78.26, 61.95, 73.55, 86.02, 78.76, 76.71, 68.57), None),
}
# DCEN, table IV. Its 5-shot scores by domain were not to hand.
_MEANS = {("snips", "DCEN", 5): 82.34}
# DCEN's paper trains a model for each shot count, and does not say whether it is pair-wise.
_PUBLISHED_AS = dict.fromkeys((PAIRWISE_DCEN, FIVE_SHOT_DCEN, PAIRWISE_FIVE_SHOT_DCEN), "DCEN")

# Variant: (what it varies, the change in mean F1 over all SNIPS domains). Hou, tables 4 and 5; DCEN, table IV.
ABLATIONS = {
    "L-TapNet": ("L-TapNet+CDT", (-10.01, -8.08)),
    "L-TapNet+Rule": ("L-TapNet+CDT", (-5.11, -5.37)),
    "L-TapNet+CDT without pair-wise": ("L-TapNet+CDT", (-8.29, -7.74)),
    "L-TapNet+CDT without label names": ("L-TapNet+CDT", (-9.57, -4.87)),
    "L-TapNet+CDT without prototypes": ("L-TapNet+CDT", (-1.73, -3.33)),
    "DCEN without CAM": ("DCEN", (-1.44, -0.79)),
    "DCEN without CWM": ("DCEN", (-0.65, -1.27)),
    "DCEN, p=0": ("DCEN", (-3.07, -0.92)),
}

# Accuracy by tag bigram at 1-shot, over all SNIPS domains. Hou, table 6.
BIGRAM_KINDS = ("O-O", "O-B", "B-O", "I-O", "I-B/B-B", "B-I", "I-I")
BIGRAMS = {
    "L-TapNet": (82.7, 78.3, 72.4, 76.7, 65.0, 78.5, 77.8),
    "L-TapNet+CDT": (83.7, 81.5, 74.8, 81.7, 72.5, 83.6, 82.7),
}


def published(benchmark: str, system: str, shots: int, domains: Sequence[str]) -> float | None:
    """The mean over `domains`, where it is known."""
    if shots not in shots_of(system):
        return None
    system = _PUBLISHED_AS.get(system, system)
    if scores := _BY_DOMAIN.get((benchmark, system), (None, None))[shots == 5]:
        return fmean(scores[DOMAINS[benchmark].index(domain)] for domain in domains)
    return _MEANS.get((benchmark, system, shots)) if set(domains) == set(DOMAINS[benchmark]) else None
