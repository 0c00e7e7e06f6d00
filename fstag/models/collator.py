"""From episodes to the tensors that a model takes."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor
from transformers import PreTrainedTokenizerBase

from fstag.core.errors import InputError, expect, located
from fstag.core.rows import to_episode
from fstag.core.schema import Episode
from fstag.core.tags import example_words
from fstag.encoding.passages import Passage, PieceSplitter
from fstag.encoding.table import PieceTable
from fstag.encoding.tasks import SplitSchema, split_schema, tag_numbers
from fstag.models.config import FewShotTaggingConfig
from fstag.models.encoder import Pieces

PADDING = -1


@dataclass
class _Columns:
    """A batch's tensors while they are still lists, one per task or one per query."""

    support_words: list[list[int]] = field(default_factory=list)
    support_tags: list[list[int]] = field(default_factory=list)
    support_opens: list[list[int]] = field(default_factory=list)
    name_words: list[list[int]] = field(default_factory=list)
    name_tags: list[list[int]] = field(default_factory=list)
    tag_counts: list[int] = field(default_factory=list)
    query_words: list[list[int]] = field(default_factory=list)
    query_tasks: list[list[int]] = field(default_factory=list)
    query_tags: list[list[int]] = field(default_factory=list)

    def add_task(self, split: SplitSchema, support_words: list[int], name_words: list[int]) -> None:
        self.support_words.append(support_words)
        self.support_tags.append(split.tags)
        self.support_opens.append(list(map(int, split.opens)))
        self.name_words.append(name_words)
        self.name_tags.append(split.name_tags)
        self.tag_counts.append(len(split.tag_set))


class EpisodeCollator:
    """Turns a list of episodes into keyword arguments for a model: `model(**collator(episodes))`.

    An episode is a row of `build_episodes`, or any mapping with lists of examples under "support" and "query".
    A sentence that several episodes of one batch share is encoded once. The words of all sentences are numbered
    through, and a *task* is one fit of the head: an episode or, pair-wise, one passage of a query. Lists of word, task
    and tag numbers are padded with -1.

    | Key | Shape | Holds |
    |---|---|---|
    | `input_ids`, `attention_mask`, `token_type_ids` | rows, pieces | The encoder's input. |
    | `links` | links, 3 | A row, a place in it, and the word whose vector that piece is averaged into |
    | `lengths` | passages | How many words each passage has, in the order of their numbers |
    | `support_words`, `support_tags` | tasks, words | The words that each task is fitted on, and their tags |
    | `support_opens` | tasks, words | 1 for each of those that is the first of its example, otherwise 0 |
    | `name_words`, `name_tags` | tasks, words | The words of the labels' names, and their tags |
    | `tag_counts` | tasks | How many tags each task has |
    | `query_words` | queries, words | The words of each query |
    | `query_tasks` | queries, words | The task that scores each of them |
    | `query_tags` | queries, words | Their right tags, numbered as in `TagSet` |

    With `word_shapes`, `token_type_ids` holds the shape of each piece's word.

    Args:
        with_tags: Include the queries' tags, so that the model returns a loss.
        query_masking: The share of query words to hide at random, so that the model must use their context.
    """

    def __init__(
        self,
        tokenizer: PreTrainedTokenizerBase,
        config: FewShotTaggingConfig,
        with_tags: bool = True,
        query_masking: float = 0.0,
    ) -> None:
        self.config: FewShotTaggingConfig = expect(config, FewShotTaggingConfig, "the model's config")
        self.splitter = PieceSplitter.of(tokenizer, config)
        self._settings = config._serving
        self.with_tags, self.query_masking = with_tags, query_masking
        self._mask: int = tokenizer.mask_token_id or tokenizer.unk_token_id or 0

    def __call__(self, episodes: Iterable[object]) -> dict[str, Tensor]:
        table, columns = PieceTable(self.splitter), _Columns()
        for position, item in enumerate(episodes):
            with located(f"episode {position}"):
                self._add_episode(to_episode(item), table, columns)
        if not columns.query_words:
            raise InputError("the batch has no query with a word in it")
        batch = Pieces.of(table)._asdict() | {"tag_counts": torch.tensor(columns.tag_counts)}
        left_out = {"tag_counts"} if self.with_tags else {"tag_counts", "query_tags"}
        return batch | {name: _padded(rows) for name, rows in vars(columns).items() if name not in left_out}

    def _add_episode(self, episode: Episode, table: PieceTable, columns: _Columns) -> None:
        schema = episode.schema
        self._settings.check_schema(schema)
        split = split_schema(self.splitter, schema, self.config.name_reading)
        name_words = split.add_names(table)
        if not self.config.pairwise:
            columns.add_task(split, [word for passage in split.passages for word in table.add(passage)], name_words)
        for query in episode.query:
            words = example_words(query)
            numbers: list[int] = []
            tasks: list[int] = []
            for passage in map(self._masked, self.splitter.passages(query.text, words)):
                if self.config.pairwise:
                    kept, support_words = table.add_pairs(passage, split.passages)
                    columns.add_task(split, support_words, name_words)
                else:
                    kept = table.add(passage)
                numbers += kept
                tasks += [len(columns.tag_counts) - 1] * len(kept)
            if words:
                columns.query_words.append(numbers)
                columns.query_tasks.append(tasks)
                columns.query_tags.append(tag_numbers(query, words, split.tag_set) if self.with_tags else [])

    def _masked(self, passage: Passage) -> Passage:
        if not self.query_masking:
            return passage
        return passage.masked((torch.rand(len(passage.words)) < self.query_masking).tolist(), self._mask)


def _padded(rows: list[list[int]]) -> Tensor:
    padded = np.full((len(rows), max(map(len, rows))), PADDING, dtype=np.int64)
    for index, row in enumerate(rows):
        padded[index, : len(row)] = row
    return torch.from_numpy(padded)
