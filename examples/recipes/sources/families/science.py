"""Laboratory protocols, papers and their references."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath
from xml.etree import ElementTree

from fstag.core.examples import Span
from recipes.sources import columns, documents
from recipes.sources.clones import Clone
from recipes.sources.labels import plain_words, plain_words_except, renamed
from recipes.sources.rows import Row, make_row
from recipes.sources.tokens import character_spans, token_row

WETLAB_TYPES = {
    "Mention": "reference to earlier item",
    "Numerical": "number",
    "Time": "duration",
    "pH": "pH",
    "Misc": None,
}
SYNTHESIS_TYPES = {"Meta": "synthesis method", "Nonrecipe-Material": "non-recipe material"}
SOFTWARE_TYPES = {"Application": "software application", "PlugIn": "plug-in"}
SOMESCI_FOLDERS = ("Creation_sentences", "PLoS_methods", "PLoS_sentences", "Pubmed_fulltext")
FEW_TK_FIELDS = {
    "Data/Mining/Information/Retrieval": "data mining",
    "AI/ML/DL": "machine learning",
    "Statistical/Mathematical": "mathematical",
}
ASTRONOMY_TYPES = {"AstrObject": "astronomical object", "AstroPortion": "part of an astronomical object"}
SOFC_ANNOTATIONS = "sofc-exp-corpus/annotations"


def wetlab(clone: Clone) -> Iterator[Row]:
    return documents.brat_rows(clone, ["train", "dev", "test"], "wet lab", plain_words_except(WETLAB_TYPES))


def materials_synthesis(clone: Clone) -> Iterator[Row]:
    def label(name: str) -> str:
        return SYNTHESIS_TYPES.get(name) or plain_words(name).replace("misc", "description")

    rows = documents.brat_rows(clone, ["data"], "materials synthesis", label, documents.SENTENCE_END)
    return (row for row in rows if row.spans)  # Titles are not annotated.


def somesci(clone: Clone) -> Iterator[Row]:
    def label(name: str) -> str:
        software_type = name.split("_")[0]  # What follows says how it is mentioned: used, created and so on.
        return SOFTWARE_TYPES.get(software_type) or plain_words(software_type)

    return documents.brat_rows(clone, SOMESCI_FOLDERS, "software mentions", label, documents.SENTENCE_END)


def sofc(clone: Clone) -> Iterator[Row]:
    for name in clone.find("sofc-exp-corpus/texts/*.txt"):
        text, paper = clone.text(name), PurePosixPath(name).stem
        slots = _sofc_slots(clone.table(f"{SOFC_ANNOTATIONS}/entity_types_and_slots/{paper}.csv"))
        for sentence, _, start, end in clone.table(f"{SOFC_ANNOTATIONS}/sentences/{paper}.csv"):
            if slots.get(sentence):
                yield make_row(text[int(start) : int(end)], slots[sentence], "fuel cell experiments")


def _sofc_slots(token_table: list[list[str]]) -> dict[str, list[Span]]:
    """The slots of each sentence, by its number. Offsets count from the sentence's start."""
    offsets, tags = defaultdict(list), defaultdict(list)
    for sentence, _token_number, start, end, _entity_tag, slot_tag in token_table:
        offsets[sentence].append((int(start), int(end)))
        tags[sentence].append(slot_tag)
    label = plain_words_except({"none": None})
    return {
        sentence: character_spans(columns.tagged_spans(tags[sentence], label), offsets[sentence]) for sentence in tags
    }


def few_tk(clone: Clone) -> Iterator[Row]:
    def label(name: str) -> str:
        field, role = name.rsplit("-", 1)
        return f"{FEW_TK_FIELDS.get(field, plain_words(field))} {role.replace('/', ' or ')}"

    for name in clone.find("data/supervised/*.txt"):
        for tokens, spans in columns.read_conll(clone.path(name), label):
            yield token_row(tokens, spans, "ai abstracts")


def citations(clone: Clone) -> Iterator[Row]:
    for part in ("core", "gold"):
        yield from map(_reference, ElementTree.parse(clone.path(f"res/parser/{part}.xml")).getroot())


def _reference(fields: ElementTree.Element) -> Row:
    """The fields in a line. The punctuation that closes a field is not part of its span."""
    text, spans = "", []
    for field in fields:
        value = " ".join((field.text or "").split())
        spans.append(Span(len(text), len(text) + len(value.rstrip(",.;:") or value), plain_words(field.tag)))
        text += value + " "
    return make_row(text, spans, "references")


def astronomy_titles(clone: Clone) -> Iterator[Row]:
    """The titles whose mentions all quote the text at their offsets."""
    for paper in clone.json("data/processed/astronomy_scientific_entity_dataset.json"):
        title, mentions = paper["title"], paper["annotations"]
        if all(title[mention["start"] : mention["end"]] == mention.get("text") for mention in mentions):
            spans = [Span(mention["start"], mention["end"], mention["label"]) for mention in mentions]
            yield make_row(title, renamed(spans, plain_words_except(ASTRONOMY_TYPES)), "astronomy")
