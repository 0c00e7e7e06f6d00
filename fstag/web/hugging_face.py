"""What the parameters of Hugging Face's token classification task make of a text's spans."""

from collections.abc import Collection, Iterator
from typing import Any

from fstag.core.entities import Entity
from fstag.core.words import split_words


def shaped(entities: list[Entity], aggregation_strategy: str | None, ignore_labels: Collection[str]) -> list[Any]:
    """The strategies are ways to join tokens into spans. fstag scores whole spans, so only "none" changes anything."""
    kept = [entity for entity in entities if entity["entity_group"] not in ignore_labels]
    return [word for entity in kept for word in _words(entity)] if aggregation_strategy == "none" else kept


def _words(span: Entity) -> Iterator[dict[str, Any]]:
    for position, (start, end) in enumerate(split_words(span["word"])):
        yield {
            "entity": f"{'I' if position else 'B'}-{span['entity_group']}",
            "score": span["score"],
            "word": span["word"][start:end],
            "start": span["start"] + start,
            "end": span["start"] + end,
        }
