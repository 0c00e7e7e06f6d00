"""Tiny random encoders with real tokenizers, and a toy task, so that most tests run offline in milliseconds."""

import os
import string
from pathlib import Path
from random import Random

import numpy as np
import pytest
import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

import fstag

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("FSTAG_DATA", ROOT.parent / "shared" / "data"))
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="set FSTAG_DATA to the folder of public corpora")
_TORCHRUN = ("-m", "torch.distributed.run", "--standalone", "--local-addr", "127.0.0.1")
TWO_PROCESSES = (*_TORCHRUN, "--nproc_per_node", "2", str(ROOT / "tests" / "leaving.py"))

SUPPORT = ["fly to [Oslo](city)", "a ticket to [New York](city) for [Monday](date)", "thanks, that is all"]
ENCODERS = ("bert", "roberta", "distilbert", "xlm-roberta", "mpnet")
KINDS = ("ltapnet", "dcen", "kernel", "proto", "evidence")
FORMAT_1_KINDS = KINDS[:4]

CITIES = ["oslo", "rome", "lima", "new york", "cape town", "cairo"]
DAYS = ["monday", "friday", "today", "next week"]
FRAMES = ["fly to {} on {}", "a ticket to {} for {}", "go to {}", "is it hot in {} on {}", "thanks that is all"]
WORDS = sorted({word for each in CITIES + DAYS + FRAMES for word in each.split()} - {"{}"} | {"la"})


def toy_examples(count, seed=0):
    random = Random(seed)
    return [
        random.choice(FRAMES).format(f"[{random.choice(CITIES)}](city)", f"[{random.choice(DAYS)}](date)")
        for _ in range(count)
    ]


def build_tokenizer(family):
    specials = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    letters = list(string.ascii_lowercase + string.digits + string.punctuation)
    if family == "roberta":
        vocabulary = specials + sorted(pre_tokenizers.ByteLevel.alphabet())
        backend = Tokenizer(models.BPE({piece: number for number, piece in enumerate(vocabulary)}, []))
        backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    elif family == "xlm-roberta":
        pieces = specials + ["▁"] + letters + ["▁" + word for word in WORDS]
        backend = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
        backend.pre_tokenizer = pre_tokenizers.Metaspace()
    else:
        vocabulary = dict.fromkeys(specials + letters + ["##" + letter for letter in letters] + WORDS)
        backend = Tokenizer(models.WordPiece({piece: n for n, piece in enumerate(vocabulary)}, unk_token="<unk>"))
        backend.normalizer, backend.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
    pair = "<s> $A </s> </s> $B </s>" if "roberta" in family else "<s> $A </s> $B:1 </s>:1"
    backend.post_processor = processors.TemplateProcessing("<s> $A </s>", pair, [("<s>", 0), ("</s>", 2)])
    names = dict(zip(("cls_token", "pad_token", "sep_token", "unk_token", "mask_token"), specials, strict=True))
    return PreTrainedTokenizerFast(tokenizer_object=backend, **names)


def build_encoder(family, folder):
    tokenizer, size = build_tokenizer(family), 32
    shape = {"hidden_size": size, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": size}
    if family == "distilbert":
        shape = {"dim": size, "n_layers": 2, "n_heads": 2, "hidden_dim": size}
    elif "roberta" in family:
        shape["type_vocab_size"] = 1
    # Large starting weights make context matter, so that a lost mask changes the result.
    config = AutoConfig.for_model(
        family, vocab_size=len(tokenizer), max_position_embeddings=128, pad_token_id=1, initializer_range=0.1, **shape
    )
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def spans_of(entities):
    return [(each["start"], each["end"], each["entity_group"]) for each in entities]


def watched(model, **options):
    """A tagger in torch, and a list that gets the size of each batch that its encoder runs."""
    batches = []
    model.encoder.register_forward_hook(lambda module, arguments, output: batches.append(len(output[0])))
    return fstag.Tagger(model, backend="torch", **options), batches


def emissions_of(tagger, text):
    with tagger._running() as caches:
        passage = caches.engine.splitter.whole(text)
        return caches.engine.fit(tagger.schema).head.read([passage], np.arange(len(passage.words)) == 0).emissions


def assert_same(left, right, tolerance=1e-4):
    """Two results for a batch: the same spans, and scores within the tolerance."""
    assert [spans_of(each) for each in left] == [spans_of(each) for each in right]
    scores = [[entity["score"] for each in side for entity in each] for side in (left, right)]
    assert scores[0] == pytest.approx(scores[1], abs=tolerance)
