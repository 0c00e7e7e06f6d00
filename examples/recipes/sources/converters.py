"""The converter of each corpus in the catalogue."""

from collections.abc import Callable, Iterable

from recipes.sources import wordnet
from recipes.sources.clones import Clone
from recipes.sources.families import (
    assistants,
    business,
    events,
    function_calls,
    media,
    medicine,
    nouns,
    ontologies,
    questions,
    science,
    tables,
    technical,
    wikipedia,
)
from recipes.sources.rows import Row

Converter = Callable[[Clone], Iterable[Row]]

# Corpora whose converter also reads the clone of another.
BORROWS_FROM = {
    "train/redocred_relations": "train/fewrel",
    "train/semcor": wordnet.CORPUS,
    "train/wordnet_definitions": wordnet.CORPUS,
    "train/wikisql": wordnet.CORPUS,
    "train/dart_tables": wordnet.CORPUS,
}

# These are there for their many label names, so only their short rows with spans are kept.
MANY_LABELS: dict[str, Converter] = {
    "train/semcor": nouns.semcor,
    "train/wordnet_examples": nouns.wordnet_examples,
    "train/wordnet_definitions": nouns.wordnet_definitions,
    "train/framenet_examples": events.framenet_examples,
    "train/qanom": questions.qanom,
    "train/wikisql": tables.wikisql,
    "train/dart_tables": tables.dart_tables,
    "train/tekgen_relations": tables.tekgen_relations,
    "train/craft": ontologies.craft,
    "train/astronomy_titles": science.astronomy_titles,
    "train/nestools": function_calls.nestools,
    "train/acebench": function_calls.acebench,
}

CONVERTERS: dict[str, Converter] = {
    "train/fewnerd_a": wikipedia.fewnerd_a,
    "train/fewnerd_b": wikipedia.fewnerd_b,
    "train/multiconer2": wikipedia.multiconer2_english,
    "train/figer_wiki": wikipedia.figer_wiki,
    "train/redocred": wikipedia.redocred,
    "train/redocred_relations": wikipedia.redocred_relations,
    "train/fewrel": wikipedia.fewrel,
    "train/geneva": events.geneva,
    "train/stackoverflow": technical.stackoverflow,
    "train/wetlab": science.wetlab,
    "train/materials_synthesis": science.materials_synthesis,
    "train/chia": medicine.chia,
    "train/bionlp13_cancer": medicine.bionlp13_cancer,
    "train/bc5cdr": medicine.bc5cdr,
    "train/phee": medicine.phee,
    "train/annoctr": technical.annoctr,
    "train/fire_finance": business.fire_finance,
    "train/maintie": technical.maintie,
    "train/oamine": business.oamine,
    "train/presidio_pii": business.presidio_pii,
    "train/citations": science.citations,
    "train/broad_twitter": media.broad_twitter,
    "train/multileg": business.multileg_english,
    "train/sofc": science.sofc,
    "train/somesci": science.somesci,
    "train/home_assistant": assistants.home_assistant_english,
    "train/qamr": questions.qamr,
    "train/seal_tools": function_calls.seal_tools,
    "train/bfcl": function_calls.bfcl,
    "train/xquad_en": questions.xquad_en,
    **MANY_LABELS,
    "dev/sec_filings": business.sec_filings,
    "dev/rams": events.rams,
    "dev/few_tk": science.few_tk,
    "dev/litbank": media.litbank,
    "dev/web_text": media.web_text,
    "dev/topv2": assistants.topv2,
    "dev/m2m": assistants.m2m,
    "dev/mit_movie": assistants.mit_movie,
    "dev/nlupp_banking": assistants.nlupp_banking,
    "dev/restaurants8k": assistants.restaurants8k,
    "multilingual/xsid": assistants.xsid,
    "multilingual/home_assistant": assistants.home_assistant_other_languages,
    "multilingual/multiconer2": wikipedia.multiconer2_other_languages,
    "multilingual/multileg": business.multileg_other_languages,
    "multilingual/wikipedia_ja": wikipedia.wikipedia_ja,
    "multilingual/kaznerd": media.kaznerd,
    "multilingual/ronec": media.ronec,
    "multilingual/hinglish_top": assistants.hinglish_top,
    "intents/banking77": assistants.banking77,
    "intents/hwu64": assistants.hwu64,
}
