"""A parse in the shape that Rasa's `POST /model/parse` gives it."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NotRequired

from typing_extensions import TypedDict  # pydantic cannot describe typing's before Python 3.12

from fstag.core.entities import Entity
from fstag.core.labels import ROLE_MARK
from fstag.core.schema import Schema

if TYPE_CHECKING:
    from fstag.runtime.work import Parse

# What Rasa's rules listen for when no intent fits.
FALLBACK_INTENT = "nlu_fallback"
_EXTRACTOR = "fstag"
_RETRIEVAL_MARK = "/"
_BUTTON = re.compile(r"/(?P<intent>[^{@]+)(?:@(?P<confidence>[0-9.]+))?(?P<entities>\{.*\})?", re.DOTALL)
_INTENT_NAME = re.compile(r"\w[\w.+-]*")


class RasaIntent(TypedDict):
    name: str | None
    confidence: float


class RasaEntity(TypedDict):
    """`value` is the span's typed or canonical value if it has one, and otherwise the span's text."""

    entity: str
    role: NotRequired[str]
    group: NotRequired[str]
    value: object
    start: int
    end: int
    confidence_entity: NotRequired[float]
    confidence_role: NotRequired[float]
    extractor: str


class RasaParse(TypedDict):
    """`response_selector` is there if the support has retrieval intents, such as `faq/ask_name`."""

    text: str
    intent: RasaIntent
    entities: list[RasaEntity]
    intent_ranking: list[RasaIntent]
    response_selector: NotRequired[dict[str, Any]]


def from_parse(parse: "Parse", schema: Schema) -> RasaParse:
    chances = {str(intent["name"]): intent["confidence"] for intent in parse["intent_ranking"]}
    ranking = _ranking(chances)
    if parse["intent"]["name"] is None:
        ranking.insert(0, RasaIntent(name=FALLBACK_INTENT, confidence=parse["intent"]["confidence"]))
    return _with_intents(parse["text"], ranking, _entities(parse["entities"], schema), chances)


def without_intents(text: str, entities: Sequence[Entity], schema: Schema) -> RasaParse:
    """As from a Rasa pipeline that has no intent classifier."""
    no_intent = RasaIntent(name=None, confidence=0.0)
    return RasaParse(text=text, intent=no_intent, entities=_entities(entities, schema), intent_ranking=[])


def from_button(text: str, intents: Collection[str]) -> RasaParse | None:
    """A bot's buttons send `/intent`, `/intent@0.9` or `/intent{"entity": "value"}`, which is read and not classified.

    Rasa leaves this to an external server. Its domain has intents without examples, such as `restart`, so an intent
    that the support lacks is taken too, if the whole message has that form.
    """
    button = _BUTTON.match(text.strip())
    if button is None:
        return None
    name, is_whole = button["intent"].strip(), button.end() == len(button.string)
    if name not in intents and not (is_whole and _INTENT_NAME.fullmatch(name)):
        return None
    chances = {name: _stated_confidence(button["confidence"])}
    return _with_intents(text, _ranking(chances), list(_stated_entities(button)), chances)


def _stated_confidence(written: str | None) -> float:
    try:
        return min(float(written or 1), 1.0)
    except ValueError:
        return 0.0


def _stated_entities(button: re.Match[str]) -> Iterator[RasaEntity]:
    """As in Rasa, the intent holds also when they cannot be read."""
    try:
        given = json.loads(button["entities"] or "{}")
        json.dumps(given, allow_nan=False)  # the answer could not hold NaN
    except (ValueError, RecursionError):
        return
    start, end = button.span("entities")
    for name, values in given.items():
        for value in values if isinstance(values, list) else [values]:
            yield RasaEntity(entity=name, value=value, start=start, end=end, extractor=_EXTRACTOR)


def _plain_intent(name: str) -> str:
    """Rasa's rules know `faq/ask_name` as `faq`."""
    plain, _, response_key = name.partition(_RETRIEVAL_MARK)
    return plain if plain and response_key else name


def _ranking(chances: Mapping[str, float]) -> list[RasaIntent]:
    summed: dict[str, float] = defaultdict(float)
    for name, chance in chances.items():
        summed[_plain_intent(name)] += chance
    ranked = sorted(summed, key=lambda name: -summed[name])
    return [RasaIntent(name=name, confidence=min(summed[name], 1.0)) for name in ranked]


def _with_intents(
    text: str, ranking: list[RasaIntent], entities: list[RasaEntity], chances: Mapping[str, float]
) -> RasaParse:
    parse = RasaParse(text=text, intent=ranking[0], entities=entities, intent_ranking=ranking)
    retrieved: dict[str, dict[str, float]] = defaultdict(dict)
    for name, chance in chances.items():
        if (plain := _plain_intent(name)) != name:
            retrieved[plain][name] = chance
    if retrieved:
        selections = {plain: _selection(rivals) for plain, rivals in retrieved.items()}
        parse["response_selector"] = {**selections, "all_retrieval_intents": sorted(retrieved)}
    return parse


def _selection(chances: Mapping[str, float]) -> dict[str, Any]:
    """What a ResponseSelector says of one retrieval intent. Rasa's `utter_faq` needs it to know what to say."""
    total, keys = sum(chances.values()) or 1.0, sorted(chances, key=lambda key: -chances[key])
    ranking = [{"intent_response_key": key, "confidence": chances[key] / total} for key in keys]
    return {"response": {**ranking[0], "utter_action": f"utter_{keys[0]}"}, "ranking": ranking}


def _entities(found: Sequence[Entity], schema: Schema) -> list[RasaEntity]:
    """Rasa's groups are strings. They count from "1", after the record's name if there are several kinds of record."""
    records = {label.name: label.record for label in schema.labels if label.record}
    has_several = len(set(records.values())) > 1
    entities = [_entity(span) for span in found]
    for span, entity in zip(found, entities, strict=True):
        if "group" in span:
            number = str(span["group"] + 1)
            entity["group"] = f"{records[span['entity_group']]}_{number}" if has_several else number
    return entities


def _entity(found: Entity) -> RasaEntity:
    name, _, role = found["entity_group"].partition(ROLE_MARK)
    entity = RasaEntity(
        entity=name if name and role else found["entity_group"],
        value=found["word"] if found.get("value") is None else found["value"],
        start=found["start"],
        end=found["end"],
        confidence_entity=found["score"],
        extractor=_EXTRACTOR,
    )
    if name and role:
        entity["role"], entity["confidence_role"] = role, found["score"]
    return entity
