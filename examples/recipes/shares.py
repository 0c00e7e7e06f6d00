"""The families of corpora that the checkpoints train on, and each corpus's share within its family."""

from collections.abc import Collection, Container, Iterator, Mapping
from pathlib import Path

from recipes import corpora
from recipes.converted import converted, typed, without_texts
from recipes.corpora import Corpus
from recipes.mixture import Origin, Part
from recipes.passages import written_passages
from recipes.written import written_domains

# Corpora that label only some of their mentions have small shares, since they teach a model to miss spans.
GENRES = {
    "fewnerd_a": 0.0375, "fewnerd_b": 0.0225, "multiconer2": 0.015, "figer_wiki": 0.02, "redocred": 0.01,
    "redocred_relations": 0.01, "fewrel": 0.01, "geneva": 0.03, "stackoverflow": 0.015, "wetlab": 0.015,
    "materials_synthesis": 0.005, "chia": 0.015, "bionlp13_cancer": 0.01, "bc5cdr": 0.005, "phee": 0.01,
    "annoctr": 0.01, "fire_finance": 0.015, "maintie": 0.005, "oamine": 0.015, "presidio_pii": 0.0075,
    "citations": 0.005, "broad_twitter": 0.01, "multileg": 0.01, "sofc": 0.005, "somesci": 0.005,
    "home_assistant": 0.0025, "bfcl": 0.01, "seal_tools": 0.005, "qamr": 0.01,
}  # fmt: skip
MANY_NAMES = {
    "wikisql": 0.04, "tekgen_relations": 0.015, "craft": 0.015, "framenet_examples": 0.015, "qanom": 0.01,
    "dart_tables": 0.003, "astronomy_titles": 0.005, "nestools": 0.004, "acebench": 0.004,
}  # fmt: skip
TYPED = {("train/semcor",): 0.75, ("train/wordnet_examples", "train/wordnet_definitions"): 0.25}
# The Japanese Wikipedia corpus is kept out, to choose settings on.
LANGUAGES = {"home_assistant": 0.05, "multiconer2": 0.04, "multileg": 0.03, "kaznerd": 0.02, "ronec": 0.02}
WRITTEN_LANGUAGES = 0.09

ENGLISH_FILES = (*(f"train/{name}" for name in (*GENRES, *MANY_NAMES)), *(name for names in TYPED for name in names))
WORLD_FILES = (*ENGLISH_FILES, *(f"multilingual/{name}" for name in LANGUAGES))


def parts(data: Path, families: Mapping[str, float], held_out: Container[str], without: Collection[str]) -> list[Part]:
    """Each family's corpora, with shares that add up to the family's.

    Args:
        held_out: The `copy_key` of each text that is not to be trained on.
        without: The names of corpora to leave out.
    """
    found = []
    for family, total in families.items():
        members = [part for part in _family(data, family, held_out) if not set(part.titles) & set(without)]
        given = sum(part.share for part in members)
        for corpus, share, origin in members:
            unseen = without_texts(corpus, held_out) if isinstance(corpus, Corpus) else corpus
            found.append(Part(unseen, total * share / given, origin))
    return found


def _family(data: Path, name: str, held_out: Container[str]) -> Iterator[Part]:
    if name == "commands":
        yield Part(corpora.snips(data), 0.16)
        yield Part(corpora.schema_guided(data), 0.22)
        yield Part(corpora.home_assistant(data), 0.17)
        yield Part(corpora.multidogo(data), 0.08)
        yield Part(corpora.crossner(data), 0.12)
        yield Part(written_domains(), 0.25)
    elif name in ("genres", "many_names"):
        shares = GENRES if name == "genres" else MANY_NAMES
        yield from (Part(converted(data, f"train/{corpus}"), share) for corpus, share in shares.items())
    elif name == "typed":
        yield from (Part(typed(data, *files, held_out=held_out), share) for files, share in TYPED.items())
    elif name == "languages":
        for corpus, share in LANGUAGES.items():
            yield Part(converted(data, f"multilingual/{corpus}"), share, Origin.FOREIGN)
        yield Part(written_passages("world"), WRITTEN_LANGUAGES, Origin.FOREIGN)
    else:
        yield Part(written_passages(name), 1.0, Origin.WRITTEN)
