"""What the page sends and gets. Offsets count code points."""

from typing import Literal, Self

from pydantic import BaseModel

from fstag.core.examples import Example, Span, check_label_name, make_example
from fstag.core.labels import VALUE_TYPES, Label
from fstag.core.words import Offsets

TableFormat = Literal["xlsx", "csv"]
ReviewMode = Literal["off", "all", "found"]


class Mark(BaseModel):
    start: int
    end: int
    label: str


class Marks(BaseModel):
    """All that an example says about its text."""

    spans: list[Mark] = []
    intent: str | None = None

    @classmethod
    def of(cls, example: Example) -> Self:
        return cls(spans=[Mark(**span._asdict()) for span in example.spans], intent=example.intent or None)

    def on(self, text: str) -> Example:
        spans = make_example(text, [Span(mark.start, mark.end, mark.label) for mark in self.spans]).spans
        return Example(text, spans, intent=check_label_name(self.intent, "the intent is empty") if self.intent else "")


class Card(BaseModel):
    """A text to work on. It has `stored` marks if it is an example, and otherwise the `proposed` ones.

    Args:
        marks: Those, with what the user has changed since.
        marks_are_coming: The text can be read already, but has yet to be tagged.
    """

    text: str
    place: str | None
    words: list[Offsets]
    stored: Marks | None = None
    proposed: Marks | None = None
    marks: Marks
    marks_are_coming: bool = False
    intent_is_coming: bool = False
    is_skipped: bool = False
    can_delete: bool = False
    warning: str | None = None


class Value(BaseModel):
    start: int
    end: int
    shown: str


class Cell(BaseModel):
    label: str
    values: list[Value]
    doubts: list[str]


class Lines(BaseModel):
    """The records of one name in a text, such as an invoice's items."""

    name: str
    columns: list[str]
    rows: list[list[Cell]]


class Record(BaseModel):
    fields: list[Cell]
    lines: list[Lines]


class Listed(BaseModel):
    """An example in a list. `expected` is what the other examples would make of its text."""

    text: str
    marks: Marks
    can_delete: bool = False
    expected: Marks | None = None


class Examples(BaseModel):
    matching: int
    examples: list[Listed]


class LabelForm(BaseModel):
    """What a label's dialog holds."""

    name: str
    description: str | None = None
    type: str | None = None
    many: bool | None = None
    required: bool = False
    record: str | None = None

    @staticmethod
    def of(label: Label) -> "LabelForm":
        return LabelForm(**{name: getattr(label, name) for name in LabelForm.model_fields})


class LabelState(LabelForm):
    count: int
    predicted: bool


class TrialState(BaseModel):
    proposed: int
    marked: int
    right: int
    needed_fixing: bool


class PoolState(BaseModel):
    left: int
    skipped: int
    encoded: int
    sampled: int


class ReviewState(BaseModel):
    """`unchecked` counts the rows that the tagger has not seen since it last learned something."""

    waits: bool
    flagged: int
    unchecked: int


class StepState(BaseModel):
    id: str
    summary: str


class TableState(BaseModel):
    """`version` is that of the tagger which makes it."""

    id: str
    version: str
    name: str
    rows: int
    tagged: int = 0
    ready: bool = False
    error: str | None = None


class SavedState(BaseModel):
    version: str
    folder: str
    command: str


class State(BaseModel):
    """All that stands around the text. `version` changes with what the tagger knows, and `revision` with any work."""

    project: str
    version: str
    revision: str
    output: str
    examples: int
    given_examples: int
    confirmed: int
    labels: list[LabelState]
    reads_descriptions: bool
    value_types: tuple[str, ...] = VALUE_TYPES
    intents: list[tuple[str, int]]
    intents_are_coming: bool
    trials: list[TrialState]
    pool: PoolState
    review: ReviewState | None
    shows_record: bool
    undo: StepState | None
    redo: StepState | None
    table: TableState | None
    saved_tagger: SavedState | None
    problems: list[str]


class OneText(BaseModel):
    text: str


class Marking(BaseModel):
    """A part that is left out stays as it was. The intent "" is none."""

    text: str
    stored: Marks | None = None
    spans: list[Mark] | None = None
    intent: str | None = None


class Marked(BaseModel):
    text: str
    marks: Marks


class Acceptance(Marked):
    stored: Marks | None = None
    proposed: Marks | None = None


class Deletion(BaseModel):
    text: str
    stored: Marks


class NewLabels(BaseModel):
    names: list[str]


class OneLabel(BaseModel):
    name: str


class LabelChange(BaseModel):
    seen: LabelForm | None = None
    label: LabelForm


class OneStep(BaseModel):
    id: str


class Search(BaseModel):
    words: str = ""
    count: int = 10


class Stepped(BaseModel):
    """After an undo or a redo: the text that the step was about, and whether to go on from it to another."""

    state: State
    text: str | None
    finishes: bool = False


class ReviewOrder(BaseModel):
    mode: ReviewMode


class TableOrder(BaseModel):
    format: TableFormat
