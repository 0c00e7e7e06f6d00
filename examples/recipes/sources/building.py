"""From the clones in DATA to the files in DATA/spans."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import regex

from fstag.core.errors import InputError, excerpt
from recipes.sources.catalogue import CATALOGUE, GLOSSES_FILE, TYPED
from recipes.sources.clones import Clone
from recipes.sources.converters import BORROWS_FROM, CONVERTERS, MANY_LABELS
from recipes.sources.rows import Row, read_rows, write_rows
from recipes.sources.selection import OTHER_MAX_ROWS, is_short_and_labelled, select

SCORED_SPLITS = ("", "test")  # A corpus without splits is scored whole.
WORD = regex.compile(r"\w+")  # Unlike that of `re`, this \w keeps the vowel signs of Indic scripts in their words.


def corpora_matching(pattern: str) -> list[str]:
    try:
        names = [name for name in CATALOGUE if re.search(pattern, name)]
    except re.error as error:
        raise InputError(f"{excerpt(pattern)} is not a regular expression: {error}") from None
    if not names:
        raise InputError(f"no corpus matches {excerpt(pattern)}; there are {', '.join(CATALOGUE)}")
    return names


def missing_clones(data: Path, names: Sequence[str]) -> list[Clone]:
    return [clone for clone in _clones_for(data, names) if not clone.folder.is_dir()]


def build(data: Path, names: Sequence[str]) -> None:
    """Convert these corpora, and keep the text of every evaluation file present out of every training file present."""
    _check_clones(data, names)
    for name in names:
        if CATALOGUE[name].evaluation_only:
            _save(data, name, _convert(data, name))
    scored = _scored_texts(data)
    for name, source in CATALOGUE.items():
        if source.evaluation_only or not (name in names or _path(data, name).exists()):
            continue
        # A file of an earlier run is checked too, as the evaluation files may be newer.
        rows = _convert(data, name) if name in names else read_rows(_path(data, name))
        unseen = [row for row in rows if _wording(row) not in scored]
        if name in names or len(unseen) < len(rows):
            _save(data, name, unseen, dropped=len(rows) - len(unseen))


def _clones_for(data: Path, names: Sequence[str]) -> list[Clone]:
    needed = [*names, *(BORROWS_FROM[name] for name in names if name in BORROWS_FROM)]
    by_repository = {CATALOGUE[name].repository: Clone(data, CATALOGUE[name]) for name in needed}
    return list(by_repository.values())


def _check_clones(data: Path, names: Sequence[str]) -> None:
    if missing := missing_clones(data, names):
        wanted = "".join(f"\n  {clone.source.repository} at commit {clone.source.commit}" for clone in missing)
        raise InputError(
            f"clone these from GitHub into {data}/<owner>/<repository> (--git-commands prints how):{wanted}"
        )
    for clone in _clones_for(data, names):
        clone.check_commit()


def _convert(data: Path, name: str) -> list[Row]:
    """The rows to keep. If the corpus describes its labels, the descriptions are saved on the way."""
    rows = list(CONVERTERS[name](Clone(data, CATALOGUE[name])))
    if name in TYPED:
        _add_glosses(data / "spans" / GLOSSES_FILE, rows)
    elif descriptions := _descriptions_by_domain(rows):
        _write_json(_path(data, name, ".descriptions.json"), descriptions)
    usable = filter(is_short_and_labelled, rows) if name in MANY_LABELS else rows
    return select(usable, limit_unlabelled=name.startswith("train/"), max_rows=OTHER_MAX_ROWS.get(name))


def _add_glosses(path: Path, rows: Iterable[Row]) -> None:
    """Define the types that the file lacks. A name that stands for several synsets gets its commonest one's gloss."""
    glosses = json.loads(path.read_bytes()) if path.exists() else {}
    for (name, gloss), _ in Counter(pair for row in rows for pair in row.descriptions.items()).most_common():
        glosses.setdefault(name, gloss)
    _write_json(path, dict(sorted(glosses.items())))


def _write_json(path: Path, content: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content), encoding="utf-8")


def _descriptions_by_domain(rows: Iterable[Row]) -> dict[str, dict[str, str]]:
    by_domain: dict[str, dict[str, str]] = defaultdict(dict)
    for row in rows:
        if row.descriptions:
            by_domain[row.domain].update(row.descriptions)
    return by_domain


def _scored_texts(data: Path) -> set[str]:
    paths = (_path(data, name) for name, source in CATALOGUE.items() if source.evaluation_only)
    return {_wording(row) for path in paths if path.exists() for row in read_rows(path) if row.split in SCORED_SPLITS}


def _wording(row: Row) -> str:
    """The text less its case, punctuation and spacing, which differ between copies of a sentence."""
    return "".join(WORD.findall(row.text.casefold())) or row.text


def _save(data: Path, name: str, rows: list[Row], dropped: int = 0) -> None:
    write_rows(_path(data, name), rows)
    overlap = f", after dropping {dropped:,} whose text is in an evaluation corpus" if dropped else ""
    print(f"{name}: {len(rows):,} rows{overlap}", flush=True)


def _path(data: Path, name: str, suffix: str = ".jsonl.gz") -> Path:
    return data / "spans" / f"{name}{suffix}"
