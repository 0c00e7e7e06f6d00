"""A message that follows a question for one label. After "At what time?", "7" is a time, and asks for nothing."""

from collections import defaultdict
from collections.abc import Sequence

import regex

from fstag.core.entities import Entity
from fstag.core.errors import InputError, excerpt, expect
from fstag.core.examples import Example, ScoredSpan, Span
from fstag.core.labels import ROLE_MARK
from fstag.core.schema import Schema
from fstag.core.words import Offsets
from fstag.jobs.intents.classifier import Intent, Ranking
from fstag.jobs.intents.english import AROUND_ANSWERS
from fstag.jobs.records.candidates import CERTAIN, with_odds
from fstag.jobs.records.document import Document
from fstag.jobs.records.fields import Fields

_TOKEN = regex.compile(r"[^\s,.!?;¿¡](?:\S*[^\s,.!?;])?")


def check_expected(label: object, schema: Schema) -> str:
    name: str = expect(label, str, "a label's name for expect")
    if name not in (names := schema.tag_set.labels):
        known = f"the labels are {', '.join(names)}" if names else "there are no labels"
        raise InputError(f"expect names {excerpt(name)}, which is no label; {known}")
    return name


def favour(fields: Fields, document: Document, candidates: Sequence[ScoredSpan], label: str) -> Sequence[ScoredSpan]:
    """The candidates, with the likeliest answer to a question for `label` raised, and those that overlap it lowered."""
    answer = _bare_value(fields, document, label) or _likeliest_answer(fields, document, candidates, label)
    if answer is None:
        return candidates
    score = max([answer.score, *(found.score for found in candidates if found.span == answer.span)])

    def lowered(found: ScoredSpan) -> ScoredSpan:
        overlaps = found.span.start < answer.span.end and answer.span.start < found.span.end
        return found._replace(score=min(found.score, 1 - score)) if overlaps else found

    others = (lowered(found) for found in candidates if found.span != answer.span)
    return sorted([ScoredSpan(answer.span, score), *others])


def as_answer(ranking: Ranking, text: str, entities: Sequence[Entity], label: str, schema: Schema) -> Ranking:
    """A text that is only a span of `label` has no intent, as surely as it is that span.

    It keeps an intent that the support gives to such texts, as many bots do with `inform`.
    """
    gist, answers = _gist(text), (found for found in entities if found["entity_group"] == label)
    whole = (found for found in answers if _covers(Span(found["start"], found["end"], label), gist))
    sure = max((found["score"] for found in whole), default=0.0)
    shown = (example for example in schema.examples if example.intent == ranking.best["name"])
    if not sure or any(map(_is_bare_answer, shown)):
        return ranking
    intents = [Intent(name=intent["name"], confidence=intent["confidence"] * (1 - sure)) for intent in ranking.all]
    return Ranking.of(intents, 1 - sum(intent["confidence"] for intent in intents))


def _bare_value(fields: Fields, document: Document, label: str) -> ScoredSpan | None:
    """A value of the label's type, if that is all that the text says. "7" is no time until one is asked for."""
    if (kind := fields.labels[label].type) is None:
        return None
    gist = _gist(document.text)
    for start, end in [*((value.start, value.end) for value in document.values(kind)), gist]:
        span = Span(start, end, label)
        if _covers(span, gist) and document.may_be_span(start, end) and fields.reading(document, span):
            return ScoredSpan(span, fields.settings.bare_answer)
    return None


def _likeliest_answer(
    fields: Fields, document: Document, candidates: Sequence[ScoredSpan], label: str
) -> ScoredSpan | None:
    """None if the label has a span already, or if each stretch is still likelier to have another label."""
    settings = fields.settings
    if any(span.label == label and score > settings.likely for span, score in candidates):
        return None
    by_stretch: dict[Offsets, dict[str, float]] = defaultdict(dict)
    for (start, end, name), score in candidates:
        by_stretch[start, end][name] = score
    gist = _gist(document.text)
    certain = [span for span, score in candidates if score >= CERTAIN]
    answers = []
    for (start, end), scores in by_stretch.items():
        span, own = Span(start, end, label), scores.pop(label, 0.0)
        any_label = min(own + sum(scores.values()), 1.0)
        if not fields.reading(document, span):
            continue
        if _covers(span, gist) and any(_differ_in_role(name, label) for name in scores):
            own = max(own, settings.plausible_answer)
        elif any(other.start < end and start < other.end for other in certain):
            continue
        elif fields.labels[label].type:
            own = max(own, settings.plausible_answer)
        if (weight := own * settings.expected_odds) > max(scores.values(), default=0):
            share = weight / (weight + sum(scores.values()))
            answers.append(ScoredSpan(span, with_odds(share * any_label, settings.answered_odds)))
    return max(answers, key=lambda answer: answer.score, default=None)


def _differ_in_role(label: str, other: str) -> bool:
    return label.partition(ROLE_MARK)[0] == other.partition(ROLE_MARK)[0]


def _gist(text: str) -> Offsets:
    """The text without the words and marks that may stand around an answer."""
    tokens = list(_TOKEN.finditer(text))
    said = [token for token in tokens if token[0].lower().replace("’", "'") not in AROUND_ANSWERS] or tokens
    return (said[0].start(), said[-1].end()) if said else (0, len(text))


def _covers(span: Span, stretch: Offsets) -> bool:
    return span.start <= stretch[0] and stretch[1] <= span.end


def _is_bare_answer(example: Example) -> bool:
    return any(_covers(span, _gist(example.text)) for span in example.spans)
