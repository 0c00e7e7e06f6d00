"""A runner as redaction sees it."""

from collections.abc import Sequence

from fstag.core.examples import Example, ScoredSpan
from fstag.core.schema import Schema
from fstag.jobs.redaction.search import Model
from fstag.runtime.runner import LazyRunner, Runner


def model_for_redaction(runner: Runner, other_scripts: LazyRunner | None, bound: Schema) -> Model:
    def tag(schema: Schema, texts: Sequence[str], threshold: float) -> list[list[ScoredSpan]]:
        with runner.running() as caches:
            found = caches.engine.candidates(
                caches.fitted(schema, schema is bound), list(map(Example, texts)), threshold
            )
        return list(map(sorted, found))

    settings = runner.snapshot.network.settings
    fallback = None if other_scripts is None else lambda: model_for_redaction(other_scripts(), None, bound)
    return Model(tag, settings.redaction_threshold, settings.threshold, settings.scripts, fallback)
