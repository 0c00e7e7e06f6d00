"""spaCy's `.spacy` files, read through spaCy."""

from itertools import combinations
from typing import TYPE_CHECKING

from fstag.core.errors import InputError, excerpt, located
from fstag.core.examples import Span, make_example
from fstag.core.rows import is_negative_group
from fstag.io.formats.contents import Contents
from fstag.io.formats.rivals import disagreement
from fstag.io.formats.source import Source

if TYPE_CHECKING:
    from spacy.tokens import Doc

_ENTITIES = "ents"


def recognises(source: Source) -> bool:
    return source.suffix == ".spacy"


def read(source: Source) -> Contents:
    documents = _documents(source.raw)
    layers = [_layers(document) for document in documents]
    names = _names_to_read(layers, source.options.label_column)
    contents = Contents()
    for number, (document, own) in enumerate(zip(documents, layers, strict=True), 1):
        place, spans = f"document {number}", [span for name in names for span in own.get(name, ())]
        has_unknown_words = names == [_ENTITIES] and not document.has_annotation("ENT_IOB", require_complete=True)
        has_negatives = any(group for name, group in document.spans.items() if is_negative_group(name))
        if has_unknown_words and (spans or has_negatives):
            contents.partial.append(place)
            if not spans:  # it says only what is wrong
                continue
        with located(place):
            example = make_example(document.text, spans, keep_longest=source.options.keep_longest)
        contents.add(example, place, lists_unopened=has_unknown_words)
    return contents


def _documents(raw: bytes) -> list["Doc"]:
    try:
        from spacy.tokens import DocBin
        from spacy.vocab import Vocab
    except ImportError:
        raise InputError("a .spacy file is read through spaCy; install it with `pip install spacy`") from None
    try:
        return list(DocBin().from_bytes(raw).get_docs(Vocab()))
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"not a spaCy DocBin: {error}") from None


def _layers(document: "Doc") -> dict[str, set[Span]]:
    """The entities and each span group, less those that are empty or hold wrong spans."""
    groups = {_ENTITIES: document.ents, **document.spans}
    return {
        name: {Span(span.start_char, span.end_char, span.label_) for span in group}
        for name, group in groups.items()
        if len(group) and not is_negative_group(name)
    }


def _names_to_read(layers: list[dict[str, set[Span]]], chosen: str | None) -> list[str]:
    """Groups that each have labels of their own add up. Any others must agree in every document."""
    names = sorted({name for own in layers for name in own}, key=lambda name: (name != _ENTITIES, name))
    if chosen is not None:
        if chosen not in names:
            raise InputError(f"no spans are under {excerpt(chosen)}; there are {excerpt(names, 200)}")
        return [chosen]
    labels = {name: {span.label for own in layers for span in own.get(name, ())} for name in names}
    for one, other in combinations(names, 2):
        are_rivals = one == _ENTITIES or labels[one] & labels[other]
        for number, own in enumerate(layers, 1):
            if are_rivals and own.get(one) != own.get(other):
                with located(f"document {number}"):
                    raise disagreement([one, other])
    return names if names and _ENTITIES not in names else [_ENTITIES]
