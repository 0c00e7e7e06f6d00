"""One run over files or a folder."""

import os
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from fstag.core.errors import InputError, excerpt
from fstag.io import streams
from fstag.io.files import staged_folder
from fstag.io.folders import files_below
from fstag.jobs.redaction.hits import Part
from fstag.jobs.redaction.redactor import Redactor
from fstag.jobs.redaction.results import Redaction
from fstag.jobs.redaction.vocabulary import letter_words
from fstag.jobs.redaction.wholes import identity
from fstag.views.redacted.file_names import name_part, redacted_name
from fstag.views.redacted.files import open_file
from fstag.views.redacted.opened import Opened, Settings
from fstag.views.redacted.rows import warn_of_unsearched

Record = Callable[[str, Part, Redaction], object]  # is told of each part, with its file's name
_Known = dict[
    PurePosixPath, dict[str, str]
]  # for each file or folder, the labels of found values that its name may hold


class Run:
    """
    Args:
        advance: Is told how many more rows are done.
    """

    def __init__(
        self,
        redactor: Redactor,
        settings: Settings,
        record: Record = lambda *_: None,
        advance: Callable[[int], object] = lambda _: None,
    ) -> None:
        self._redactor, self._record, self._advance = redactor, record, advance
        self.settings = replace(settings, person=redactor.label_for("person"), email=redactor.label_for("email"))
        self.counts = Counter[str]()

    def file(self, opened: Opened, name: str, record: Record = lambda *_: None) -> bytes:
        for unread in opened.dropped:
            warnings.warn(f"{unread.name} was left out: {unread.cause}", stacklevel=2)
        wanted = {column.casefold() for column in self.settings.columns}
        warn_of_unsearched((column for column in opened.columns if column.casefold() not in wanted), name)
        done = []
        for row, redactions in zip(opened.rows, self._redactor.rows(opened.rows), strict=True):
            for part, redaction in zip(row, redactions, strict=True):
                self._note(name, part, redaction)
                record(name, part, redaction)
            done += redactions
            self._advance(1)
        return opened.write(iter(done))

    def folder(self, source: Path, target: Path, before_it_appears: Callable[[], object] = lambda: None) -> None:
        """Each file that can be read, under its redacted name. All appear at once, or none."""
        paths = {PurePosixPath(path.relative_to(source).as_posix()): path for path in files_below(source)}
        known: _Known = defaultdict(dict)
        with staged_folder(target) as stage:
            written: dict[PurePosixPath, tuple[Path, str]] = {}  # where each waits, and its added suffix
            for name, opened in self._opened(paths):
                content = self.file(opened, str(name), _remembering(name, known))
                written[name] = stage / f".{len(written)}", opened.added_suffix
                written[name][0].write_bytes(content)
            if not written:
                raise InputError(f"{source} holds no file that can be redacted")
            new_names = self._new_names({name: suffix for name, (_, suffix) in written.items()}, known)
            check_targets([target / new for new in new_names.values()], list(paths.values()))
            for name, (unnamed, _) in written.items():
                (stage / new_names[name]).parent.mkdir(parents=True, exist_ok=True)
                with streams.create_bytes(stage / new_names[name]) as stream:
                    stream.write(unnamed.read_bytes())
                unnamed.unlink()
            before_it_appears()

    def _opened(self, paths: dict[PurePosixPath, Path]) -> Iterator[tuple[PurePosixPath, Opened]]:
        for name, path in paths.items():
            try:
                if not path.is_file():
                    raise InputError("it is no regular file")
                opened = open_file(streams.read_bytes(path), str(name), self.settings)
                check_columns(opened, self.settings)
            except (InputError, OSError) as error:
                warnings.warn(f"{name} was left out: {getattr(error, 'strerror', None) or error}", stacklevel=2)
            else:
                yield name, opened

    def _new_names(self, suffixes: dict[PurePosixPath, str], known: _Known) -> dict[PurePosixPath, PurePosixPath]:
        """A folder has one new name for all its files, and two names never become one."""
        names = sorted({node for name in suffixes for node in (name, *name.parents[:-1])})
        rows = [
            [
                name_part(name.name, name not in suffixes),
                *(Part(value, label=label) for value, label in known[name].items()),
            ]
            for name in names
        ]
        new_names, taken = {PurePosixPath(): PurePosixPath()}, set[str]()
        for name, row, redactions in zip(names, rows, self._redactor.rows(rows), strict=True):
            self._note(str(name), row[0], redactions[0])
            new = redacted_name(name.name, redactions[0])
            if suffixes.get(name):
                new = streams.plain_name(Path(new)) + suffixes[name]
            new_names[name] = _unused(new_names[name.parent] / new, taken)
        return {name: new_names[name] for name in suffixes}

    def _note(self, name: str, part: Part, redaction: Redaction) -> None:
        self.counts.update(item["label"] for item in redaction["replacements"])
        self._record(name, part, redaction)


def check_columns(opened: Opened, settings: Settings) -> None:
    """A mistyped column would leave the whole table unsearched."""
    present = {column.casefold() for column in opened.columns}
    if missing := sorted(column for column in settings.columns if present and column.casefold() not in present):
        raise InputError(f"there is no column {excerpt(missing[0])} among {excerpt(list(opened.columns), 200)}")


def check_targets(targets: Sequence[Path], inputs: Sequence[Path]) -> None:
    """Through links, a file that is to be written may be one that is read."""
    read = {_file_id(path): path for path in inputs if path.exists()}
    for target in targets:
        if target.exists() and (source := read.get(_file_id(target))):
            raise InputError(f"{target} is also the input {source}; choose another output")


def _file_id(path: Path) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_dev, status.st_ino


def _remembering(name: PurePosixPath, known: _Known) -> Record:
    spelled = {node: identity(node.name) for node in (name, *name.parents[:-1])}

    def remember(_: str, part: Part, redaction: Redaction) -> None:
        for item in redaction["replacements"]:
            value = part.text[item["start"] : item["end"]]
            words = [identity(value), *(identity(word) for word in letter_words(value) if len(word) > 1)]
            for node, letters in spelled.items():
                if any(word and word in letters for word in words):
                    known[node][value] = item["label"]

    return remember


def _unused(path: PurePosixPath, taken: set[str]) -> PurePosixPath:
    """Some file systems do not tell letter cases apart."""
    stem, dot, suffixes = path.name.partition(".")
    number = 1
    while str(path).casefold() in taken:
        number += 1
        path = path.with_name(f"{stem} ({number}){dot}{suffixes}")
    taken.add(str(path).casefold())
    return path
