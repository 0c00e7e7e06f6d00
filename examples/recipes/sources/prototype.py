"""What the cards say of the weights that a prototype of this recipe made: "base", "small" and "multilingual".

The lists are a record of that training, so they do not follow changes to the recipe.
"""

from recipes.sources.catalogue import CATALOGUE, TEMPLATES, UNCONVERTED, WRITTEN

_COMMANDS = ("schema_guided", "home_assistant", "multidogo", "crossner")
_CONVERTED = (
    "fewnerd_a", "fewnerd_b", "multiconer2", "figer_wiki", "redocred", "redocred_relations", "fewrel", "geneva",
    "stackoverflow", "wetlab", "materials_synthesis", "chia", "bionlp13_cancer", "bc5cdr", "phee", "annoctr",
    "fire_finance", "maintie", "oamine", "presidio_pii", "citations", "broad_twitter", "multileg", "sofc", "somesci",
    "home_assistant", "bfcl", "seal_tools", "qamr", "wikisql", "tekgen_relations", "craft", "framenet_examples",
    "qanom", "dart_tables", "astronomy_titles", "nestools", "acebench", "semcor", "wordnet_examples",
    "wordnet_definitions",
)  # fmt: skip
_LANGUAGES = ("home_assistant", "multiconer2", "multileg", "kaznerd", "ronec")

_COMMON = (
    *(UNCONVERTED[name].title for name in _COMMANDS),
    *(CATALOGUE[f"train/{name}"].title for name in _CONVERTED),
    TEMPLATES.title,
    WRITTEN["english"].title,
    WRITTEN["many_domains"].title,
)
_ENGLISH = (UNCONVERTED["snips"].title, *_COMMON)
_WORLD = (*_COMMON, *(CATALOGUE[f"multilingual/{name}"].title for name in _LANGUAGES), WRITTEN["world"].title)

TITLES = {"base": _ENGLISH, "small": _ENGLISH, "multilingual": _WORLD}

_MADE = (
    "A prototype of the recipe in examples/recipes made these weights, up to their last stage. So the recipe will not "
    "give the same ones."
)
_LARGE = "FacebookAI/roberta-large (MIT; Liu et al. 2019)"
_MPNET = "sentence-transformers/all-mpnet-base-v2 (Apache-2.0)"
MAKING = {
    "base": (_MADE, f"The model also learned from a teacher, which was {_LARGE} trained on the same data."),
    "small": (_MADE, f"The model also learned from two teachers trained on the same data: {_MPNET}, then {_LARGE}."),
    "multilingual": (_MADE, "SNIPS was left out, because xSID, which serves for scoring, holds translations of it."),
}
