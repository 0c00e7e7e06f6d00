"""What has been found in one reading so far."""

from dataclasses import dataclass, field
from functools import cached_property

import regex

from fstag.core.words import Offsets
from fstag.jobs.redaction.hits import Hit, Miss, merged
from fstag.jobs.redaction.readings import Reading
from fstag.jobs.redaction.vocabulary import is_another_language
from fstag.jobs.redaction.wholes import find_wholes, touched

LINE = regex.compile(r"[^\n]+")


@dataclass
class Findings:
    reading: Reading
    hits: list[Hit] = field(default_factory=list)
    misses: list[Miss] = field(default_factory=list)

    @cached_property
    def wholes(self) -> list[Offsets]:
        first = self.reading.first
        return [(first + start, first + end) for start, end in find_wholes(self.reading.text[first:])]

    @cached_property
    def in_another_language(self) -> list[Offsets]:
        return [line.span() for line in LINE.finditer(self.reading.text) if is_another_language(line[0])]

    def value(self, hit: Hit) -> str:
        return self.reading.text[hit.start : hit.end]

    def add(self, verdict: Hit | Miss) -> None:
        if isinstance(verdict, Miss):
            self.misses.append(verdict)
        else:
            self.hits.append(verdict)

    def is_ruled_otherwise(self, hit: Hit) -> bool:
        """Whether a rule gives some of this stretch another label."""
        extents, labels = self._ruled
        return any(labels[extent] != hit.label for extent in touched(hit.start, hit.end, extents))

    @cached_property
    def _ruled(self) -> tuple[list[Offsets], dict[Offsets, str]]:
        labels = {(hit.start, hit.end): hit.label for hit in merged(one for one in self.hits if one.cause != "model")}
        return list(labels), labels
