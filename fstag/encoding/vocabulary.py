"""What fstag needs of a tokenizer, as plain data that the tokenizers library alone can use."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from tokenizers import Tokenizer

from fstag.core.errors import InputTypeError

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase

_LONGEST_ROW = 512


@dataclass(frozen=True)
class Vocabulary:
    """
    Args:
        tokenizer: The content of a `tokenizer.json`.
        longest_row: The most pieces that the encoder takes at once.
    """

    tokenizer: str
    padding: int
    unknown: int
    longest_row: int

    @classmethod
    def of(cls, tokenizer: "PreTrainedTokenizerBase", encoder_config: Any) -> "Vocabulary":
        if not getattr(tokenizer, "is_fast", False):
            raise InputTypeError(f"expected a fast tokenizer, got {type(tokenizer).__name__}")
        padding, positions = (
            tokenizer.pad_token_id or 0,
            getattr(encoder_config, "max_position_embeddings", _LONGEST_ROW),
        )
        longest_row = min(positions, tokenizer.model_max_length, _LONGEST_ROW)
        return cls(tokenizer.backend_tokenizer.to_str(), padding, tokenizer.unk_token_id or padding, longest_row)

    def backend(self) -> Tokenizer:
        """A tokenizer of one's own, without the truncation and padding that the last call may have left in it."""
        backend = Tokenizer.from_str(self.tokenizer)
        backend.no_truncation()
        backend.no_padding()
        return backend
