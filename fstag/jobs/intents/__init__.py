"""A message's intent, from a few examples of each, and its answer to a question that was just asked."""

from fstag.jobs.intents.classifier import Intent, IntentClassifier, Ranking, check_has_intents
from fstag.jobs.intents.expecting import as_answer, check_expected, favour
from fstag.jobs.intents.features import Lead, TextEncoder
from fstag.jobs.intents.settings import IntentSettings

__all__ = [
    "Intent",
    "IntentClassifier",
    "IntentSettings",
    "Lead",
    "Ranking",
    "TextEncoder",
    "as_answer",
    "check_expected",
    "check_has_intents",
    "favour",
]
