"""The settings that a checkpoint keeps for intents."""

from dataclasses import dataclass

from fstag.core.errors import check_count, check_number, expect, settings_from


@dataclass(frozen=True)
class IntentSettings:
    """How intents are scored. The steps from `floor_growth` on are off by default, and on in the bundled checkpoints.

    `lead_share`, `typos` and `negation` only act on a support that is in English.

    Args:
        encoder: The Hub id or folder of a sentence encoder that pools by the mean.
        revision: The encoder's. That of the default encoder is pinned.
        int8: Under the backend "onnx-int8", it runs in 8 bits too.
        part_pieces: A longer text is read in parts, whose vectors are averaged.
        spelling_share: The weight of the cosine between character n-grams, beside that between sentence vectors.
        spelling_size: How many places the n-grams are hashed to.
        sharpness: Of the kernel exp(sharpness·(cosine - 1)).
        ridge: How loosely the examples are fitted; `name_ridge` is the same for the intents' names.
        floor: No intent fits a text on which none scores this much more than on a text that is like no example.
        temperature: Divides the scores before they become confidences.
        floor_growth: Is added to the floor each time that the number of intents doubles.
        balance: At 0 all examples weigh the same, and at 1 all intents do. Above 1, small intents weigh more.
        lead_share: How much of a text's meaning is taken from its leading words, such as "cancel" in "I want to cancel
            the pizza". Each of those words counts `lead_decay` times as much as the one before it.
        typos: A word that is one slip from a word of the support, or from one of the encoder's `common_words` first
            entries, is read as that word.
        gibberish_floor: With `typos`, it is added to the floor for a text of which no word is known.
        negation: "Don't cancel it" does not get the intent of "cancel it".
    """

    encoder: str = "sentence-transformers/all-mpnet-base-v2"
    revision: str | None = None
    int8: bool = False
    part_pieces: int = 128
    spelling_share: float = 0.15
    spelling_size: int = 2048
    shortest_gram: int = 3
    longest_gram: int = 5
    sharpness: float = 2.0
    ridge: float = 0.3
    name_ridge: float = 0.1
    floor: float = 0.1
    temperature: float = 0.05
    floor_growth: float = 0.0
    balance: float = 0.0
    lead_share: float = 0.0
    lead_decay: float = 0.7
    typos: bool = False
    common_words: int = 0
    gibberish_floor: float = 0.0
    negation: bool = False

    @classmethod
    def of(cls, given: object) -> "IntentSettings":
        """From a config's `intents`."""
        return settings_from(cls, "intents", given)

    def __post_init__(self) -> None:
        expect(self.encoder, str, "a Hub id or a folder as the encoder of intents")
        if self.revision is None and self.encoder == IntentSettings.encoder:
            object.__setattr__(self, "revision", "e8c3b32edf5434bc2275fc9bab85f82640a19130")
        for name in ("int8", "typos", "negation"):
            expect(getattr(self, name), bool, f"True or False for {name}")
        check_count("part_pieces", self.part_pieces, 8)
        check_count("common_words", self.common_words, 0)
        for name in ("spelling_share", "floor_growth", "gibberish_floor", "lead_share", "lead_decay"):
            check_number(name, getattr(self, name))
        for name in ("spelling_size", "shortest_gram", "longest_gram"):
            check_count(name, getattr(self, name))
        for name in ("sharpness", "ridge", "name_ridge", "temperature"):
            check_number(name, getattr(self, name), 1e-3, 100)
        check_number("floor", self.floor, -1, 1)
        check_number("balance", self.balance, 0, 2)
