"""What a bundled checkpoint's card says: its data, its licence, and its scores on the selection corpora."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from benchmarks.accuracy import Outcome, episodes_of, possible
from benchmarks.selection import tasks

import fstag
from fstag.core.errors import InputError
from recipes.sources.catalogue import BY_TITLE, Credit

LICENCE = "apache-2.0"
ON_LABELS = (
    "A corpus's labels are the work of those who are credited for it, except where its note says otherwise. This "
    "project left out some rows, and put most type names into plain words."
)
ON_SCORES = (
    "The corpora scored below were not trained on, but they served to choose settings, and the training data may have "
    "other sentences on some of their topics."
)


def provenance(titles: Iterable[str], languages: Sequence[str], making: Sequence[str] = ()) -> dict[str, Any]:
    """The `config.provenance` from which a card is written, less its scores.

    Args:
        titles: Those of the corpora that were trained on, as in the catalogue. Stages may repeat them.
        making: Paragraphs on how the weights were made.
    """
    entries = [_entry(title) for title in dict.fromkeys(titles)]
    notes = [*making, ON_LABELS, ON_SCORES, *_notices(entries)]
    return {"license": LICENCE, "languages": list(languages), "data": list(map(_row, entries)), "notes": notes}


def scores(tagger: fstag.Tagger, data: Path, corpora: Sequence[str]) -> list[dict[str, Any]]:
    rows = []
    for name in corpora:
        corpus = tasks(data, name)
        outcomes = {shots: Outcome.of(tagger, episodes_of(corpus, shots)) for shots in possible(tagger, (0, 1, 5))}
        rows.append({"corpus": name} | {f"{shots}-shot F1": round(one.f1, 1) for shots, one in outcomes.items()})
    return rows


def _entry(title: str) -> Credit:
    if title not in BY_TITLE:
        raise InputError(f"the card cannot credit {title!r}; add it to recipes/sources/catalogue.py")
    return BY_TITLE[title]


def _row(entry: Credit) -> dict[str, str]:
    row = {"corpus": entry.title, "source": entry.repository, "licence": entry.licence, "credit": entry.credit}
    return row | {"note": entry.origin} if entry.origin else row


def _notices(entries: Sequence[Credit]) -> list[str]:
    """Each notice once, after a line that says whose it is."""
    paragraphs = []
    for notice in dict.fromkeys(notice for entry in entries for notice in entry.notices):
        bearers = "; ".join(entry.title for entry in entries if notice in entry.notices)
        paragraphs += [f"This notice comes with {bearers}:", " ".join(notice.split())]
    return paragraphs
