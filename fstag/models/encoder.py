"""Running any text encoder over pieces, and pooling them to words."""

from contextlib import nullcontext
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import embedding
from transformers import PreTrainedModel

from fstag.encoding.shapes import SHAPE_COUNT, SHAPES_NAME
from fstag.encoding.table import PieceTable
from fstag.models.head import group_means
from fstag.runtime.encoder import BATCH_PIECES, PASS_COST, run_sorted


class Pieces(NamedTuple):
    """`PieceArrays` as tensors."""

    input_ids: Tensor
    attention_mask: Tensor
    token_type_ids: Tensor
    links: Tensor
    lengths: Tensor

    @classmethod
    def of(cls, table: PieceTable, device: torch.device | None = None) -> "Pieces":
        return cls(*(torch.as_tensor(array, device=device) for array in table.arrays()))


ACCELERATOR_BATCH_PIECES = 16 * BATCH_PIECES
PACKED_WIDTH = 64
# Encoders known to take a mask per pair of pieces, and whether their positions begin after the padding id.
_PACKABLE = {"bert": False, "distilbert": False, "roberta": True, "xlm-roberta": True, "mpnet": True}


def add_word_shapes(encoder: PreTrainedModel) -> None:
    """Give the encoder a vector for each word shape, which is added to a piece's embedding. They start at nothing."""
    if not hasattr(encoder, SHAPES_NAME):
        pieces = encoder.get_input_embeddings().get_parameter("weight")
        encoder.register_parameter(SHAPES_NAME, nn.Parameter(pieces.new_zeros(SHAPE_COUNT, pieces.shape[1])))


def run_encoder(encoder: PreTrainedModel, ids: Tensor, mask: Tensor, types: Tensor, **more: Tensor) -> Tensor:
    if hasattr(encoder, SHAPES_NAME):
        embedded = encoder.get_input_embeddings()(ids) + embedding(types, encoder.get_parameter(SHAPES_NAME))
        return encoder(inputs_embeds=embedded, attention_mask=mask, **more)[0]
    if getattr(encoder.config, "type_vocab_size", 0) > 1:
        more["token_type_ids"] = types
    return encoder(input_ids=ids, attention_mask=mask, **more)[0]


def encode_words(encoder: PreTrainedModel, pieces: Pieces) -> Tensor:
    if not torch.is_grad_enabled():
        return encode_sorted(encoder, pieces)
    # On a CPU the fused attention's backward pass takes longer than the plain one's on rows this short.
    with sdpa_kernel(SDPBackend.MATH) if pieces.input_ids.is_cpu else nullcontext():
        if encoder.config.model_type in _PACKABLE and encoder.config._attn_implementation in ("sdpa", "eager"):
            return encode_packed(encoder, pieces)
        return encode_sorted(encoder, pieces)


def encode_sorted(encoder: PreTrainedModel, pieces: Pieces) -> Tensor:
    """Rows run in batches of similar length. On an accelerator, padding costs next to nothing."""
    padding, budget = (PASS_COST, BATCH_PIECES) if pieces.input_ids.is_cpu else (ACCELERATOR_BATCH_PIECES,) * 2
    rows = pieces.input_ids, pieces.attention_mask, pieces.token_type_ids
    return _pool(*run_sorted(partial(run_encoder, encoder), *rows, padding, budget), pieces)


def encode_packed(encoder: PreTrainedModel, pieces: Pieces) -> Tensor:
    """One pass with almost no padding: short rows share a long one, and the mask keeps them apart."""
    real = pieces.attention_mask
    width = max(PACKED_WIDTH, real.shape[1])
    starts, rows = _first_fit(real.sum(1).tolist(), width)
    places = torch.arange(real.shape[1], device=real.device).expand_as(real)
    targets = (places + places.new_tensor(starts)[:, None])[real]

    def packed(values: Tensor, fill: int) -> Tensor:
        return values.new_full((rows * width,), fill).index_put((targets,), values[real]).view(rows, width)

    owners = packed(torch.arange(len(real), device=real.device)[:, None].expand_as(real), -1)
    apart = owners[:, None, :, None] != owners[:, None, None, :]
    mask = torch.zeros_like(apart, dtype=encoder.dtype).masked_fill(apart, -1e4)
    padding = encoder.config.pad_token_id or 0
    positions = packed(places, 0) + (padding + 1 if _PACKABLE[encoder.config.model_type] else 0)
    ids, types = packed(pieces.input_ids, padding), packed(pieces.token_type_ids, 0)
    return _pool(run_encoder(encoder, ids, mask, types, position_ids=positions).flatten(0, 1), starts, pieces)


def _pool(vectors: Tensor, row_starts: list[int], pieces: Pieces) -> Tensor:
    """Each word's mean piece. `vectors` holds the pieces of all rows, and `row_starts` says where each row begins."""
    rows, places, words = pieces.links.unbind(1)
    linked = vectors[rows.new_tensor(row_starts)[rows] + places]
    return group_means(linked.float(), words, int(pieces.lengths.sum()))[0]


def _first_fit(sizes: list[int], width: int) -> tuple[list[int], int]:
    """Where each row starts in the packed rows laid end to end, and how many of those there are."""
    starts, filled = [0] * len(sizes), list[int]()
    for index in sorted(range(len(sizes)), key=lambda index: -sizes[index]):
        row = next((row for row, used in enumerate(filled) if used + sizes[index] <= width), len(filled))
        if row == len(filled):
            filled.append(0)
        starts[index] = row * width + filled[row]
        filled[row] += sizes[index]
    return starts, len(filled)
