"""Speed as ratios within one run, on SNIPS weather utterances.

python -m benchmarks.speed --data DATA backends overheads
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any

import torch
from fstag.inference.backends import choose_encoder
from transformers import pipeline

import fstag
from fstag.encoding.table import PieceTable
from fstag.io.reading import load_episodes, load_examples
from fstag.models.encoder import Pieces

SINGLE_SENTENCES = 30  # in a round
REFIT_SUPPORT = 150
UTTERANCES = "sonos/nlu-benchmark/2017-06-custom-intent-engines/GetWeather/train_GetWeather_full.json"

Run = Callable[[list[str]], Any]


def weather(data: Path) -> tuple[list[Any], list[str]]:
    """A 5-shot support set, and utterances with their case and punctuation."""
    episodes = data / "AtmaHou/PromptSlotTagging/original_data/snips/xval_snips_shot_5/snips-test-1-shot-5.json"
    texts = dict.fromkeys(example.text for example in load_examples(data / UTTERANCES))
    return list(load_episodes(episodes)[0].support), list(texts)


def bare(model: Any, texts: list[str]) -> None:
    """The fp32 torch encoder and its tokenizer, in length-sorted batches of 32."""
    ids = sorted(model.tokenizer(texts)["input_ids"], key=len)
    with torch.inference_mode():
        for start in range(0, len(ids), 32):
            batch = model.tokenizer.pad({"input_ids": ids[start : start + 32]}, return_tensors="pt")
            model.encoder(**batch.to(model.device))[0].cpu()


def seconds(run: Callable[[], Any]) -> float:
    started = time.perf_counter()
    run()
    return time.perf_counter() - started


def backends(options: argparse.Namespace) -> None:
    """The whole pipeline against its bare encoder. A tagger keeps what it has encoded, so each round has new texts."""
    support, texts = weather(options.data)
    unseen = iter(texts)
    make = partial(pipeline, "few-shot-tagging", support=support)
    plain = make(model=options.base, backend="torch")

    with tempfile.TemporaryDirectory() as os.environ["FSTAG_CACHE"]:
        for state in ("cold", "warm"):
            default = make(model=plain.model)
            print(f"first call, {state} cache: {seconds(partial(default, next(unseen))):.1f} s")
        pairwise = fstag.LTapNetCRFForFewShotTagging.from_encoder_pretrained(plain.model.config.encoder_source["id"])
        systems: dict[str, Run] = {
            "bare encoder": partial(bare, plain.model),
            "torch": plain,
            "default": default,
            "onnx-int8": make(model=plain.model, backend="onnx-int8"),
            "small, default": make(model=options.small),
            "small, onnx-int8": make(model=options.small, backend="onnx-int8"),
            "L-TapNet pair-wise, torch": make(model=pairwise, backend="torch"),
        }
        warm_up = [next(unseen)]
        for run in systems.values():
            run(warm_up)

    one, bulk = defaultdict(list), defaultdict(list)
    for _ in range(options.rounds):
        singles, many = list(islice(unseen, SINGLE_SENTENCES)), list(islice(unseen, options.bulk))
        for name, run in systems.items():
            slow = "pair-wise" in name
            one[name] += [seconds(partial(run, [text])) for text in singles[: 2 if slow else None]]
            bulk[name] += [] if slow else [seconds(partial(run, many)) / len(many)]

    print(f"{len(support)} support sentences, {torch.get_num_threads()} threads, {plain.device}")
    print("| | One sentence, ms | Times faster | Bulk, sentences/s | Times faster |\n|---|---|---|---|---|")
    for name in systems:
        cells = [f"{1000 * median(one[name]):.1f}", f"{median(one['bare encoder']) / median(one[name]):.2f}"]
        if bulk[name]:
            cells += [f"{1 / median(bulk[name]):.0f}", f"{median(bulk['bare encoder']) / median(bulk[name]):.2f}"]
        print(f"| {name} | {' | '.join(cells)} |")
    same = sum(_unscored(ours) == _unscored(theirs) for ours, theirs in zip(default(many), plain(many), strict=True))
    print(f"default and torch give the same spans on {same} of {len(many)} sentences")


def _unscored(entities: list[fstag.Entity]) -> list[fstag.Entity]:
    return [entity | {"score": 0} for entity in entities]


def overheads(options: argparse.Namespace) -> None:
    """What fstag adds to work that has to be done anyway."""
    for name, taken, reference in (*_starting(), *_refitting(options), _one_sentence(options)):
        print(f"| {name} | {1000 * taken:.1f} ms | {1000 * reference:.1f} ms | {taken / reference:.2f} |")


def _starting() -> list[tuple[str, float, float]]:
    def python(*arguments: str) -> float:
        run = partial(subprocess.run, [sys.executable, *arguments], capture_output=True)
        return min(seconds(run) for _ in range(2))

    importing = python("-c", "from transformers import pipeline")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "broken.txt").write_text("fly to [Oslo](city\n", encoding="utf-8")
        refusing = python("-m", "fstag", "tag", "--support", f"{folder}/broken.txt", "hello")
    return [
        ("--help, against importing transformers' pipeline", python("-m", "fstag", "--help"), importing),
        ("an error in a file, against the same", refusing, importing),
    ]


def _refitting(options: argparse.Namespace) -> list[tuple[str, float, float]]:
    """Each of the three supports is new to the tagger."""
    examples = iter({example.text: example for example in load_examples(options.data / UTTERANCES)}.values())
    tagger = pipeline("few-shot-tagging", model=options.base)
    tagger("warm", support=[next(examples)])
    support, other = (list(islice(examples, REFIT_SUPPORT)) for _ in range(2))
    first = seconds(partial(tagger, "hello", support=support))
    again = median(seconds(partial(tagger, "hello", support=[*support, next(examples)])) for _ in range(5))
    crossed = seconds(partial(tagger.cross_validate, other, progress=False))
    return [("one more example, against the first fit", again, first), ("cross_validate, against it", crossed, first)]


def _one_sentence(options: argparse.Namespace) -> tuple[str, float, float]:
    support, texts = weather(options.data)
    tagger = pipeline("few-shot-tagging", model=options.small, support=support, backend="onnx-int8")
    _, encode = choose_encoder(tagger.model, "onnx-int8")
    whole, encoder = [], []
    for text in texts[: 10 * SINGLE_SENTENCES]:
        with tagger.tagger._engine() as engine:
            table = PieceTable(engine.splitter)
            table.add(engine.splitter.whole(text))
        whole.append(seconds(partial(tagger, text)))
        encoder.append(seconds(partial(encode, Pieces.of(table))))
    return "one sentence with small in int8, against its encoder call", median(whole), median(encoder)


PARTS = {"backends": backends, "overheads": overheads}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=PARTS)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--base", default=fstag.pretrained("base"))
    parser.add_argument("--small", default=fstag.pretrained("small"))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--bulk", type=int, default=200, help="sentences per round")
    options = parser.parse_args()
    for part in options.parts:
        PARTS[part](options)


if __name__ == "__main__":
    main()
