"""The generated model card. It is built from the config alone, so no support sentence can reach it.

It reads these keys of `config.provenance`, all optional:

    license: The licence of the weights, as the Hub spells it: "apache-2.0", "cc-by-sa-4.0".
    languages: ISO 639 codes of the languages that the model was trained on: ["en", "de"].
    data: A row (a dict) for each source of training data, with its `corpus`, `source`, `licence` and `credit`, or
        with whatever else describes it. Every key is a column.
    training: A row for each run that made the weights, first to last, with its seed, rates and other settings.
    scores: A row for each test set: its name as `corpus`, and a number for each measure, such as
        {"corpus": "MIT Movie", "0-shot F1": 41.0, "5-shot F1": 65.8}. Each number also enters the Hub's model index.
    notes: Paragraphs of plain text on the data and the scores.
"""

import html
import re
from collections.abc import Iterator, Mapping, Sequence

import xxhash
from huggingface_hub import EvalResult, ModelCardData
from transformers import PreTrainedConfig

Row = Mapping[str, object]

_HUB_TASK = "token-classification"
_TAGS = ["few-shot-tagging", "slot-filling", "named-entity-recognition"]
# A stored config has its keys sorted, so the order of columns is set here.
_FIRST_COLUMNS = ("setting", "corpus", "domain", "source", "licence", "credit")
_SEAL = "\n<!-- fstag rewrites this card on saving, unless it has been edited. {digest} -->\n"

_BODY = """# {title}

A few-shot slot and entity tagger: `{architecture}` from the fstag package{encoder}.
{promise}

## Use

```python
{loading}
{calls}
```

## Training data

{data}
{training}
## Scores

{scores}

## Licence

{licence}

## Limits

{limits}
"""
_AS_PIPELINE = """import fstag  # registers the model and the task
from transformers import pipeline

tagger = pipeline("few-shot-tagging", model="{}")"""
_RUNTIME_ONLY = """# This export runs without torch. In its folder: pip install -r requirements.txt
import fstag

tagger = fstag.load("{}")"""
_WITH_EXAMPLES = (
    'tagger("will it snow in Oslo tomorrow", support=["is it [raining](weather) in [New York](city) [today](date)"])'
)
_WITH_NAMES = 'tagger("will it snow in Oslo tomorrow", labels=["weather", "city", "date"])'


def model_card(
    config: PreTrainedConfig,
    architecture: str,
    repo_id: str | None = None,
    tags: Sequence[str] = (),
    runtime_only: bool = False,
) -> str:
    """The text of README.md. Its last line holds a digest of the rest, by which `is_unedited` knows it."""
    provenance = config.provenance or {}
    encoder = (config.encoder_source or {}).get("id")
    notes = [_literal(note) for note in provenance.get("notes", [])]
    licence = provenance.get("license")
    body = _BODY.format(
        title=_literal(repo_id or architecture),
        architecture=architecture,
        encoder=f", on `{encoder}`" if encoder else "",
        promise="Give it a few labelled sentences, and it finds the same kinds of span in new text."
        if config.needs_examples
        else "Name your labels or give it a few labelled sentences, and it finds those kinds of span in new text.",
        loading=(_RUNTIME_ONLY if runtime_only else _AS_PIPELINE).format(repo_id or "path/to/this/folder"),
        calls=_WITH_EXAMPLES if config.needs_examples else f"{_WITH_NAMES}\n{_WITH_EXAMPLES}",
        data="\n\n".join(filter(None, [_table(provenance.get("data", [])), *notes])) or "None is recorded.",
        training=_training(provenance.get("training", [])),
        scores=_table(provenance.get("scores", [])) or "None were measured for these weights.",
        licence=f"The weights are under {_literal(licence)}. Each source of training data keeps its own licence."
        if licence
        else "None is recorded for these weights. Those of the encoder and of the training data may apply.",
        limits="\n".join(f"- {limit}" for limit in _limits(config)),
    )
    results = list(_results(provenance.get("scores", [])))
    metadata = ModelCardData(
        library_name="fstag",
        pipeline_tag=_HUB_TASK,
        tags=list(dict.fromkeys([*_TAGS, *tags])),
        base_model=encoder,
        license=licence,
        language=provenance.get("languages"),
        model_name=(repo_id or architecture) if results else None,
        eval_results=results or None,
    )
    return _sealed(f"---\n{metadata.to_yaml()}\n---\n\n{body}")


def is_unedited(card: str) -> bool:
    """Whether the text is one that `model_card` gave, whatever has become of its line ends."""
    lines = card.strip().splitlines()
    return _sealed("\n".join(lines[:-1])).splitlines() == lines


def _sealed(text: str) -> str:
    return text.rstrip("\n") + "\n" + _SEAL.format(digest=xxhash.xxh3_64_hexdigest(text.strip().encode()))


def _training(runs: Sequence[Row]) -> str:
    """A line for each setting and a column for each run. Without a run, the card has no such section."""
    names = sorted({name for run in runs for name in run})
    rows = [
        {"setting": name} | {f"run {number}": str(run.get(name, "")) for number, run in enumerate(runs, 1)}
        for name in names
    ]
    return f"\n## Training settings\n\n{_table(rows)}\n" if rows else ""


def _limits(config: PreTrainedConfig) -> Iterator[str]:
    if languages := (config.provenance or {}).get("languages"):
        yield f"It was trained on text in: {_literal(', '.join(languages))}. Measure it before you use it on others."
    else:
        yield "It knows the languages of its encoder and training data."
    if config.scripts:
        yield f"It reads only the {_literal(' and '.join(config.scripts))} script, and misses spans in others."
    if config.needs_examples:
        yield "Every label needs at least one example."
    else:
        yield "A label's name alone does less well than a name with a few examples."
    yield "With one example per label, results depend much on that example. Measure yours with `tagger.cross_validate`."
    yield "Spans are flat: they never nest or overlap."
    yield "Scores were measured when the checkpoint was made, and do not follow later changes to its weights."


def _results(scores: Sequence[Row]) -> Iterator[EvalResult]:
    for row in scores:
        cells = {column: row[column] for column in _columns([row])}
        name = next((cell for cell in cells.values() if isinstance(cell, str)), "unnamed")
        for measure, cell in cells.items():
            if isinstance(cell, int | float):
                yield EvalResult(
                    task_type=_HUB_TASK,
                    dataset_type=_slug(name),
                    dataset_name=name,
                    metric_type="f1" if "F1" in measure else _slug(measure),
                    metric_name=measure,
                    metric_value=cell,
                )


def _slug(name: str) -> str:
    """The Hub takes only ASCII here. A digest keeps apart the names that lose letters by that."""
    words = re.findall(r"\w+", name.lower(), re.ASCII)
    if not words or not name.isascii():
        words.append(xxhash.xxh32_hexdigest(name.encode(errors="replace")))
    return "-".join(words)


def _columns(rows: Sequence[Row]) -> list[str]:
    """Words before numbers, and "5-shot" before "10-shot"."""

    def place(column: str) -> tuple[int, bool, list[int], str]:
        rank = _FIRST_COLUMNS.index(column) if column in _FIRST_COLUMNS else len(_FIRST_COLUMNS)
        numeric = any(isinstance(row.get(column), int | float) for row in rows)
        return rank, numeric, [int(number) for number in re.findall(r"\b\d+", column)], column

    return sorted({column for row in rows for column in row}, key=place)


def _table(rows: Sequence[Row]) -> str:
    """A corpus that several stages of training used is listed once."""
    columns = _columns(rows)
    cells = dict.fromkeys(tuple(_literal(row.get(column, "")) for column in columns) for row in rows)
    lines = [[_literal(column) for column in columns], ["---"] * len(columns), *cells]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) if rows else ""


def _literal(value: object) -> str:
    """Domain names come from users' files, and must not become Markdown or HTML."""
    return re.sub(r"[\\`*_\[\]|]", r"\\\g<0>", html.escape(" ".join(str(value).split()), quote=False))
