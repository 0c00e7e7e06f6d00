"""From rows of parts to their redactions."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import get_args

from fstag.core.binding import Binding, Threshold
from fstag.core.errors import InputError, InputTypeError, check_choice, excerpt, expect
from fstag.core.labels import Label, to_labels
from fstag.core.schema import Schema
from fstag.core.words import Offsets
from fstag.jobs.redaction.findings import Findings
from fstag.jobs.redaction.hits import Hit, Miss, Part, merged
from fstag.jobs.redaction.kinds import PERSON, kind_of, preset
from fstag.jobs.redaction.readings import read
from fstag.jobs.redaction.recurrences import Recurrences
from fstag.jobs.redaction.results import NearMiss, Redaction, Replacement, Style
from fstag.jobs.redaction.search import Model, Search
from fstag.jobs.redaction.spreading import spread
from fstag.jobs.redaction.vault import IsTaken, Vault
from fstag.jobs.redaction.vocabulary import says_nothing
from fstag.jobs.redaction.wholes import touched

_BATCH_PARTS, _BATCH_CHARACTERS = 2048, 100_000


class Redactor:
    """One run of redaction, through which each value keeps its pseudonym.

    Args:
        binding: With no label, the preset "pii" is used. Its thresholds are for tagging, and count only where they are
            lower than the model's for redaction.
        threshold: One for this redaction, which holds as it is given.
        style: By default "label", or "numbered" with a vault.
        allow: Words and phrases to keep.
    """

    def __init__(
        self,
        binding: Binding,
        model: Model,
        *,
        threshold: Threshold | None = None,
        style: Style | None = None,
        vault: Vault | None = None,
        allow: Iterable[str] | None = None,
    ) -> None:
        if not binding.schema.labels:
            binding = binding.override(Schema(), to_labels(preset("pii")))
        self._binding = binding
        self._threshold = None if threshold is None else binding.override(threshold=threshold).threshold
        self.style = check_style(style, vault is not None)
        self._vault = Vault() if vault is None else expect(vault, Vault, "a fstag.Vault for vault")
        self._allowed = Recurrences((words, None) for words in _checked_words(allow))
        self._search = Search(binding.schema, model, self._threshold_for)

    def texts(self, texts: Iterable[str]) -> list[Redaction]:
        """Each text is a document of its own."""
        return [redaction for (redaction,) in self.rows([Part(text)] for text in texts)]

    def rows(self, rows: Iterable[Sequence[Part]]) -> Iterator[list[Redaction]]:
        """A redaction for each part. What is found in one part of a row goes from all of them."""
        for batch in _batches(rows):
            found = [[self._prepared(part) for part in row] for row in batch]
            self._search([findings for row in found for part in row for findings in part if not findings.hits])
            for row, by_part in zip(batch, found, strict=True):
                self._settle([findings for part in by_part for findings in part])
                is_taken = _occurs_in(row)
                yield [self._redaction(*pair, is_taken) for pair in zip(row, by_part, strict=True)]

    def label_for(self, kind: str) -> str:
        """The bound label that means a known kind, or else the kind's own name."""
        return next((label for label, known in self._search.kinds.items() if known.name == kind), kind)

    def _threshold_for(self, label: Label, default: float) -> float:
        given = self._threshold.get(label.name) if isinstance(self._threshold, Mapping) else self._threshold
        return min(self._binding.threshold_for(label, default), default) if given is None else given

    def _prepared(self, part: Part) -> list[Findings]:
        readings = read(part)
        if part.label is None or not part.text.strip():
            return list(map(Findings, readings))
        return [Findings(readings[0], [Hit(0, len(part.text), part.label, 1.0, "field")])]

    def _settle(self, row: Sequence[Findings]) -> None:
        """What is allowed is taken out before it can spread, and again where something has spread to it."""
        allowed = [self._allowed_in(findings) for findings in row]
        for findings, kept in zip(row, allowed, strict=True):
            _keep(findings, kept)
        spread(row, lambda label: kind_of(label) is PERSON)
        for findings, kept in zip(row, allowed, strict=True):
            _keep(findings, kept)

    def _allowed_in(self, findings: Findings) -> list[Offsets]:
        hits = (Hit(start, end, "", 1.0, "value") for start, end, _ in self._allowed.find(findings.reading.text))
        return [(hit.start, hit.end) for hit in merged(hits)]

    def _redaction(self, part: Part, readings: Sequence[Findings], is_taken: IsTaken) -> Redaction:
        replacements = [item for findings in readings for item in self._replacements(findings, is_taken)]
        pieces, position = [], 0
        for item in replacements:
            pieces += [part.text[position : item["start"]], item["replacement"]]
            position = item["end"]
        near_misses = [miss for findings in readings for miss in _near_misses(findings)]
        return Redaction(
            text="".join([*pieces, part.text[position:]]), replacements=replacements, near_misses=near_misses
        )

    def _replacements(self, findings: Findings, is_taken: IsTaken) -> Iterator[Replacement]:
        reading, hits = findings.reading, findings.hits
        if reading.quote and hits:  # a number of JSON becomes a string, so all of it must go
            hits = [hits[0]._replace(start=reading.first, end=len(reading.text))]
        for hit in hits:
            start, end = reading.place(hit.start, hit.end)
            new = reading.quote + self._stand_in(hit, findings.value(hit), is_taken) + reading.quote
            yield Replacement(start=start, end=end, label=hit.label, score=hit.score, cause=hit.cause, replacement=new)

    def _stand_in(self, hit: Hit, value: str, is_taken: IsTaken) -> str:
        if self.style == "numbered":
            return self._vault._numbered(hit.label, hit.stands_for or value, is_taken)
        return self._vault._fake(hit.label, value, is_taken) if self.style == "fake" else f"<{hit.label}>"


def check_style(style: Style | None, has_vault: bool) -> Style:
    check_choice("style", style or "label", get_args(Style))
    if style == "label" and has_vault:
        raise InputError('the style "label" gives no pseudonyms for a vault to keep; use "numbered" or "fake"')
    return style or ("numbered" if has_vault else "label")


def _checked_words(allow: Iterable[str] | None) -> list[str]:
    if isinstance(allow, str | bytes) or not isinstance(allow, Iterable | None):
        raise InputTypeError(f"expected a list of words for allow, got {excerpt(allow)}")
    return [expect(words, str, "a string among the allowed words") for words in allow or ()]


def _batches(rows: Iterable[Sequence[Part]]) -> Iterator[list[Sequence[Part]]]:
    batch, parts, characters = [], 0, 0
    for row in rows:
        batch.append(row)
        parts, characters = parts + len(row), characters + sum(len(part.text) for part in row)
        if parts >= _BATCH_PARTS or characters >= _BATCH_CHARACTERS:
            yield batch
            batch, parts, characters = [], 0, 0
    if batch:
        yield batch


def _keep(findings: Findings, allowed: Sequence[Offsets]) -> None:
    """A hit stays if it holds nothing but allowed words. Allowing "Grace" does not keep "Grace Hill"."""
    if not allowed:
        return
    text, hits = findings.reading.text, []
    for hit in findings.hits:
        inside = touched(hit.start, hit.end, allowed)
        edges = [hit.start, *(edge for stretch in inside for edge in stretch), hit.end]
        rest = " ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
        if inside and not any(map(str.isalnum, rest)):
            findings.misses.append(Miss(hit, "allowed"))
        else:
            hits.append(hit)
    findings.hits = hits


def _near_misses(findings: Findings) -> Iterator[NearMiss]:
    """Those of which nothing was replaced after all, and which hold more than common words."""
    taken = [(hit.start, hit.end) for hit in findings.hits]
    for hit, reason in sorted({miss.hit[:2]: miss for miss in findings.misses}.values(), key=lambda miss: miss.hit[:2]):
        if not touched(hit.start, hit.end, taken) and (hit.is_sure or not says_nothing(findings.value(hit))):
            start, end = findings.reading.place(max(hit.start, findings.reading.first), hit.end)
            yield NearMiss(start=start, end=end, label=hit.label, score=hit.score, reason=reason)


def _occurs_in(row: Sequence[Part]) -> IsTaken:
    """A pseudonym must not be something that the row says already, or restoring it would change that too."""
    folded = [part.text.casefold() for part in row]
    return lambda pseudonym: any(pseudonym.casefold() in text for text in folded)
