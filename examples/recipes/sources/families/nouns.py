"""Nouns whose sense in WordNet is known, labelled with that sense's types."""

import gzip
import html
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from xml.etree import ElementTree

from fstag.core.examples import Span
from recipes.sources import wordnet
from recipes.sources.clones import Clone
from recipes.sources.labels import renamed
from recipes.sources.rows import Row, make_row
from recipes.sources.selection import thinned
from recipes.sources.tokens import token_row

# By the letter in a file's name, such as br-a01.
BROWN_GENRES = {
    "a": "press reports", "b": "editorials", "c": "reviews", "d": "religion", "e": "skills and hobbies",
    "f": "popular lore", "g": "essays and biography", "h": "government", "j": "learned", "k": "general fiction",
    "l": "mystery", "m": "science fiction", "n": "adventure", "p": "romance", "r": "humor",
}  # fmt: skip
# SemCor is SGML with unquoted attributes, which no XML parser reads.
SEMCOR_SENTENCE = re.compile(r"<s snum=\w+>(.*?)</s>", re.DOTALL)
SEMCOR_TOKEN = re.compile(r"<(?:wf|punc)([^>]*)>([^<]*)<")
SEMCOR_ATTRIBUTE = re.compile(r'(\w+)="?([^\s"]+)')
SEMCOR_NAMES = {"person": "person%1:03:00", "location": "location%1:03:00", "group": "organization%1:14:00"}
SENSE_KEY_FIELDS = 3  # The others are for adjectives.

LEAST_EXAMPLE_WORDS = 4
LEAST_DEFINITION_TOKENS = 5
DEFINITIONS_PER_LABEL = 40
DEFINITION = re.compile(r"<def .*?</def>", re.DOTALL)


def semcor(clone: Clone) -> Iterator[Row]:
    """Each genre is a domain."""
    lexicon = wordnet.load(clone.data)
    for name in clone.find("data/semcor3.0/brown[12]/tagfiles/*"):
        genre = BROWN_GENRES[name.rpartition("br-")[2][0]]
        for sentence in SEMCOR_SENTENCE.findall(clone.text(name)):
            tokens, spans = [], []
            for position, (attributes, token) in enumerate(SEMCOR_TOKEN.findall(sentence)):
                tokens.append(html.unescape(token).replace("_", " "))
                if label := _semcor_label(dict(SEMCOR_ATTRIBUTE.findall(attributes)), lexicon.offsets):
                    spans.append(Span(position, position + 1, label))
            yield lexicon.typed(token_row(tokens, spans, genre, directed_quotes=True))


def _semcor_label(attributes: Mapping[str, str], offsets: Mapping[str, str]) -> str | None:
    """A proper name (pn) is redefined (rdf) as the noun "person", "location" or "group"."""
    lemma = attributes.get("lemma", "")
    if "pn" in attributes and "rdf" in attributes and lemma in SEMCOR_NAMES:
        return wordnet.NAME_OF + offsets[SEMCOR_NAMES[lemma]]
    first_sense = attributes.get("lexsn", "").partition(";")[0]
    return offsets.get(_short_key(f"{lemma}%{first_sense}"))


def _short_key(sense_key: str) -> str:
    return ":".join(sense_key.split(":")[:SENSE_KEY_FIELDS])


def wordnet_examples(clone: Clone) -> Iterator[Row]:
    """The examples that hold the noun that they illustrate exactly once."""
    lexicon = wordnet.load(clone.data)
    for synset in lexicon.synsets.values():
        for example in synset.examples:
            longest_first = "|".join(map(re.escape, sorted(synset.lemmas, key=len, reverse=True)))
            mentions = list(re.finditer(rf"(?<![\w-])(?:{longest_first})(?:e?s)?(?![\w-])", example, re.IGNORECASE))
            if len(mentions) == 1 and len(example.split()) >= LEAST_EXAMPLE_WORDS:
                yield lexicon.typed(make_row(example, [Span(*mentions[0].span(), synset.offset)], "examples"))


def wordnet_definitions(clone: Clone) -> Iterator[Row]:
    return thinned([*_definitions(clone, "verb"), *_definitions(clone, "adv")], DEFINITIONS_PER_LABEL)


def _definitions(clone: Clone, part_of_speech: str) -> Iterator[Row]:
    """A token is a word of its own (wf) or part of a collocation (cf)."""
    lexicon = wordnet.load(clone.data)
    packed = clone.path(f"wordnet_gloss_corpus/original_files/{part_of_speech}.xml.gz").read_bytes()
    for markup in DEFINITION.findall(gzip.decompress(packed).decode("latin-1")):
        words = [element for element in ElementTree.fromstring(markup).iter() if element.tag in ("wf", "cf")]
        if len(words) >= LEAST_DEFINITION_TOKENS and not any(map(_is_untagged_noun, words)):
            tokens = ["".join(word.itertext()).strip() for word in words]
            spans = renamed([*_single_words(words), *_collocations(words)], lexicon.offsets.get)
            row = token_row(tokens, spans, "definitions", glue=("-",), directed_quotes=True)
            yield lexicon.typed(replace(row, text=row.text.rstrip(";")))


def _is_untagged_noun(word: ElementTree.Element) -> bool:
    return word.tag == "wf" and word.get("tag") == "un" and word.get("pos", "").startswith("NN")


def _single_words(words: Sequence[ElementTree.Element]) -> Iterator[Span]:
    """Labelled with their sense keys."""
    for position, word in enumerate(words):
        if word.tag == "wf" and (sense := word.find("id")) is not None:
            yield Span(position, position + 1, _short_key(sense.attrib["sk"]))


def _collocations(words: Sequence[ElementTree.Element]) -> Iterator[Span]:
    """Those whose words stand together, labelled with their sense keys. One of the words holds the key, in a glob."""
    keys, members = {}, defaultdict(list)
    for position, word in enumerate(words):
        for glob in word.iter("glob"):
            for sense in glob.iter("id"):
                keys[glob.attrib["coll"]] = _short_key(sense.attrib["sk"])
        for collocation in word.get("coll", "").split(","):
            members[collocation].append(position)
    for collocation, positions in members.items():
        if collocation in keys and positions[-1] - positions[0] + 1 == len(positions):
            yield Span(positions[0], positions[-1] + 1, keys[collocation])
