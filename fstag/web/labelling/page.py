"""The labelling page: its parts, and what it shows of them."""

import os
import threading
from collections import Counter
from functools import partial

from fstag.core.examples import Example
from fstag.core.labels import Label
from fstag.core.words import split_words
from fstag.runtime.tagger import Tagger
from fstag.web.api import script_warning
from fstag.web.labelling.choice import Choice
from fstag.web.labelling.doubts import Doubts
from fstag.web.labelling.exports import SavedTagger, Tables
from fstag.web.labelling.priority import Background, Priority
from fstag.web.labelling.proposals import Proposals
from fstag.web.labelling.record import record_of
from fstag.web.labelling.review import Review
from fstag.web.labelling.session import Moment, Session, Step
from fstag.web.labelling.shapes import (
    Card,
    Examples,
    LabelForm,
    LabelState,
    Listed,
    Marks,
    Record,
    State,
    StepState,
    TrialState,
)
from fstag.web.labelling.store import Store
from fstag.web.labelling.task import Given, Task
from fstag.web.labelling.texts import Input
from fstag.web.labelling.work import digest, text_key

SHOWN_TRIALS = 20


class Page:
    """Threads may share it. Once it is made, the model is warm."""

    def __init__(self, given: Given, store: Store, source: Input) -> None:
        # A tab that was left open on other work must not write here just because the port is the same.
        self.project = digest(os.path.realpath(store.path))
        self.priority, self._background = Priority(), Background()
        self.session = Session(given, store)
        self.doubts = Doubts(self.priority)
        self.tables = Tables(source, self.priority)
        self.saved_tagger = SavedTagger(store.path)
        self._source = source
        self._choice = Choice(given.tagger, source, self.priority)
        self._proposals = Proposals(source, self._background)
        self.review = Review(source, self._proposals, self.priority)
        self._threads: list[threading.Thread] = []
        self.next_card()

    def tagger(self) -> Tagger:
        return self.session.latest.tagger or self.session.latest.given.tagger

    def start(self) -> None:
        check_rows = partial(self.review.check_rows, lambda: self.session.latest)
        self._threads = [
            self._background.start(self._choice.encode_pool, "Not all texts could be read, so the choice is poorer"),
            self._background.start(check_rows, "The rows could not all be checked for review"),
        ]

    def stop(self) -> None:
        self.priority.stop()
        for thread in self._threads:
            thread.join()
        self.tables.close()

    def next_card(self, waits: bool = True) -> Card | None:
        """A text with marks that were left unsaved comes before any new one. Unless it `waits`, it may be untagged."""
        now = self.session.now()
        choose = self._choice.next if self.review.mode == "off" else self.review.next
        text = self._unfinished_text(now) or choose(now.task, now.work.notes.skipped)
        if text is None:
            return None
        if waits or text in now.task.examples or self._proposals.is_ready(now.task, text):
            return self.card(text)
        place = self._source.place_of(text)
        return Card(text=text, place=place, words=split_words(text), marks=Marks(), marks_are_coming=True)

    def card(self, text: str) -> Card:
        work, task, *_ = self.session.now()
        stored, draft = task.examples.get(text), work.draft_of(text)
        shown, _, intent_is_coming = (stored, None, False) if stored else self._proposals.of(task, text)
        drafted = draft.over(shown) if draft else shown
        return Card(
            text=text,
            place=self._source.place_of(text),
            words=split_words(text, [edge for span in (*shown.spans, *drafted.spans) for edge in span[:2]]),
            stored=Marks.of(shown) if stored else None,
            proposed=None if stored else Marks.of(shown),
            marks=Marks.of(drafted),
            intent_is_coming=intent_is_coming and (draft is None or draft.intent is None),
            is_skipped=text_key(text) in work.notes.skipped,
            can_delete=text in task.own,
            warning=script_warning(task.given.tagger, [text]),
        )

    def record(self, marked: Example) -> Record:
        task = self.session.now().task
        proposal = None if marked.text in task.examples else self._proposals.of(task, marked.text)
        return record_of(task, self._source, marked, proposal)

    def look_ahead(self, example: Example) -> None:
        """Choose and tag the text that would follow if this example were accepted, so that both are ready if it is."""
        work, task, *_ = self.session.now()
        taught = task.after(work.with_example(example))
        if self.review.mode == "off":
            text = self._choice.next(taught, work.notes.skipped)
        else:
            text = next(iter(self.review.ranked(taught, work.notes.skipped)), None)
        if text is not None:
            self._proposals.of(taught, text)

    def state(self) -> State:
        work, task, undo, redo = self.session.now()
        trials = [trial for trial in work.notes.trials if trial.text_key in task.labelled_keys]
        intents = Counter(example.intent for example in task.schema.examples)
        return State(
            project=self.project,
            version=task.version,
            revision=digest(task.version + work.notes.model_dump_json()),
            output=self.session.store.path.name,
            examples=len(task.own),
            given_examples=len(task.examples) - len(task.own),
            confirmed=len(work.notes.confirmed),
            labels=_label_states(task),
            reads_descriptions=task.given.tagger.reads_descriptions,
            intents=[(name, intents[name]) for name in task.schema.intents],
            intents_are_coming=self._proposals.intents_are_coming(task),
            trials=[TrialState(**trial.model_dump()) for trial in trials[-SHOWN_TRIALS:]],
            pool=self._choice.state(task, work.notes.skipped),
            review=self.review.state(task, work.notes.skipped),
            shows_record=self.review.mode != "off" or self._source.has_documents or any(map(_is_field, task.labels)),
            undo=_step_state(undo),
            redo=_step_state(redo),
            table=self.tables.state,
            saved_tagger=self.saved_tagger.state,
            problems=self._background.problems,
        )

    def examples(self, words: str, count: int) -> Examples:
        """The newest first, of those that have the words in their text, a label or their intent."""
        task, wanted = self.session.now().task, words.strip().casefold()
        matching = [
            example
            for example in reversed(task.examples.values())
            if any(wanted in part.casefold() for part in (example.text, example.intent, *example.labels))
        ]
        listed = [
            Listed(text=example.text, marks=Marks.of(example), can_delete=example.text in task.own)
            for example in matching[:count]
        ]
        return Examples(matching=len(matching), examples=listed)

    def _unfinished_text(self, now: Moment) -> str | None:
        """The one whose draft was changed last. A draft holds only hashes of its text, which is looked for by them."""
        notes = now.work.notes
        drafts = {key: draft for key, draft in notes.drafts.items() if draft.text_key not in notes.skipped}
        if not drafts:
            return None
        places = self._source.places_of(draft.text_key for draft in drafts.values())
        texts = (*now.task.examples, *self.session.recent_texts(), *(self._source.offered[place] for place in places))
        by_key = {digest(text): text for text in texts}
        return next((by_key[key] for key in reversed(drafts) if key in by_key), None)


def _is_field(label: Label) -> bool:
    """Whether the record says more of this label than its marks do."""
    return bool(label.type or label.record or label.required or not label.holds_many)


def _step_state(step: Step | None) -> StepState | None:
    return StepState(id=step.id, summary=step.edit.summary) if step else None


def _label_states(task: Task) -> list[LabelState]:
    predicted = task.tagger.labels if task.tagger else []
    return [
        LabelState(
            **LabelForm.of(label).model_dump(), count=task.span_counts[label.name], predicted=label.name in predicted
        )
        for label in task.labels
    ]
