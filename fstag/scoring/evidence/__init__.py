"""The head of EvidenceCRF: `fit` it to a support, and `emit` tag scores for the words of new texts.

1. Kernel ridge regressions over the support say how much a word is inside, begins or ends a span of each label. With
   the cosines to the label's mean word and to its name, that is the word's *evidence* for the label.
2. One small network, shared by all labels, weighs that evidence against the neighbours' and the rival labels'.

Words of all texts lie end to end as (words, size), and `opens` is true for the first word of each text.
"""

from fstag.scoring.evidence.emitting import REACH, emit
from fstag.scoring.evidence.fitting import Fit, Shown, fit
from fstag.scoring.evidence.weights import Weights

__all__ = ["REACH", "Fit", "Shown", "Weights", "emit", "fit"]
