"""What each checkpoint trains on: the corpora, and each one's share of the batches."""

from pathlib import Path

from recipes import corpora
from recipes.converted import converted
from recipes.corpora import Corpus
from recipes.passages import written_passages
from recipes.written import written_domains

Shares = list[tuple[Corpus, float]]

# Corpora that label only some of their mentions have small shares, since they teach a model to miss spans.
GENRES = {
    "fewnerd_a": 0.025, "fewnerd_b": 0.015, "multiconer2": 0.015, "figer_wiki": 0.02, "redocred": 0.01,
    "redocred_relations": 0.01, "fewrel": 0.01, "geneva": 0.03, "stackoverflow": 0.015, "wetlab": 0.015,
    "materials_synthesis": 0.005, "chia": 0.015, "bionlp13_cancer": 0.01, "bc5cdr": 0.005, "phee": 0.01,
    "annoctr": 0.01, "fire_finance": 0.015, "maintie": 0.01, "oamine": 0.015, "presidio_pii": 0.015,
    "citations": 0.005, "broad_twitter": 0.01, "multileg": 0.01, "sofc": 0.005, "somesci": 0.005,
    "home_assistant": 0.005, "bfcl": 0.02, "seal_tools": 0.005, "qamr": 0.01,
}  # fmt: skip
# The Japanese Wikipedia corpus is kept out, to choose settings on.
LANGUAGES = {"home_assistant": 0.05, "multiconer2": 0.04, "multileg": 0.03, "kaznerd": 0.02, "ronec": 0.02}

ENGLISH_FILES = tuple(f"train/{name}" for name in GENRES)
WORLD_FILES = (*ENGLISH_FILES, *(f"multilingual/{name}" for name in LANGUAGES))


def commands(data: Path) -> Shares:
    return [
        (corpora.snips(data), 0.16),
        (corpora.schema_guided(data), 0.22),
        (corpora.home_assistant(data), 0.17),
        (corpora.multidogo(data), 0.08),
        (corpora.crossner(data), 0.12),
        (written_domains(), 0.25),
    ]


def english(data: Path) -> Shares:
    return _english(data, of_commands=0.3, of_genres=0.33, of_passages=0.37)


def short_english(data: Path) -> Shares:
    """Mostly commands, of which a pool holds enough for several shots of each label."""
    return _english(data, of_commands=0.62, of_genres=0.18, of_passages=0.2)


def balanced_english(data: Path) -> Shares:
    return _english(data, of_commands=0.36, of_genres=0.36, of_passages=0.28)


def world(data: Path) -> Shares:
    return [*_scaled(_without_snips(english(data)), 0.66), *_languages(data)]


def short_world(data: Path) -> Shares:
    return [*_scaled(_without_snips(short_english(data)), 0.8), *_scaled(_languages(data), 0.2)]


def _without_snips(shares: Shares) -> Shares:
    """xSID, on which the multilingual checkpoint is scored, holds translations of it."""
    return [(corpus, share) for corpus, share in shares if corpus.name != "SNIPS"]


def _languages(data: Path) -> Shares:
    public = [(converted(data, f"multilingual/{name}"), share) for name, share in LANGUAGES.items()]
    return [*public, (written_passages("world"), 0.18)]


def _english(data: Path, of_commands: float, of_genres: float, of_passages: float) -> Shares:
    genres = [(converted(data, f"train/{name}"), share) for name, share in GENRES.items()]
    passages = written_passages("english")
    return [*_scaled(commands(data), of_commands), *_scaled(genres, of_genres), (passages, of_passages)]


def _scaled(shares: Shares, total: float) -> Shares:
    given = sum(share for _, share in shares)
    return [(corpus, total * share / given) for corpus, share in shares]
