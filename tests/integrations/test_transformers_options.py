"""Options that programs written for other models pass as a matter of course."""

from transformers import AutoModel

import fstag
from tests.tiny import SUPPORT


def test_a_call_takes_num_workers(make_tagger):
    tagger = make_tagger(support=SUPPORT, backend="torch")
    assert tagger(["go to rome"], num_workers=2, batch_size=4) == tagger(["go to rome"])


def test_a_bundled_checkpoint_takes_the_options_on_how_weights_are_read():
    options = {"use_safetensors": True, "weights_only": True, "low_cpu_mem_usage": True}
    assert AutoModel.from_pretrained(fstag.pretrained("small"), **options).tokenizer is not None
