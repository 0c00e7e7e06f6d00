"""Speed as ratios within one run, on SNIPS weather utterances.

python -m benchmarks.speed --data DATA backends overheads bot
"""

import argparse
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
from unittest.mock import patch

import fstag
from fstag.io.reading import load_episodes, load_examples
from fstag.runtime.session import Session, usual_threads

SINGLE_SENTENCES = 30  # in a round
TIMED_SINGLES = 300
BOT = "RasaHQ/financial-demo/data/nlu/nlu.yml"
REFIT_SUPPORT = 150
UTTERANCES = "sonos/nlu-benchmark/2017-06-custom-intent-engines/GetWeather/train_GetWeather_full.json"
# The command, and then its peak memory. The usual count of that would include the parent's at the time of the fork.
_WITH_PEAK = """import atexit, re, sys
from fstag.cli.main import main
atexit.register(lambda: print(re.search("VmHWM.*", open("/proc/self/status").read())[0], file=sys.stderr))
main()"""

Run = Callable[[list[str]], Any]


def weather(data: Path) -> tuple[list[Any], list[str]]:
    """A 5-shot support set, and utterances with their case and punctuation."""
    episodes = data / "AtmaHou/PromptSlotTagging/original_data/snips/xval_snips_shot_5/snips-test-1-shot-5.json"
    texts = dict.fromkeys(example.text for example in load_examples(data / UTTERANCES))
    return list(load_episodes(episodes)[0].support), list(texts)


def bare(model: Any, texts: list[str]) -> None:
    """The fp32 torch encoder and its tokenizer, in length-sorted batches of 32."""
    import torch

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
    """The whole tagger against its bare encoder. A tagger keeps what it has encoded, so each round has new texts."""
    support, texts = weather(options.data)
    unseen = iter(texts)
    load = partial(fstag.load, support=support)
    plain, default = load(options.base, backend="torch"), load(options.base)
    pairwise = fstag.LTapNetCRFForFewShotTagging.from_encoder_pretrained(plain.model.config.encoder_source["id"])
    systems: dict[str, Run] = {
        "bare encoder": partial(bare, plain.model),
        "base, torch": plain,
        "base": default,
        "base, onnx-int8": load(options.base, backend="onnx-int8"),
        "small": load(options.small),
        "small, onnx-int8": load(options.small, backend="onnx-int8"),
        "L-TapNet pair-wise, torch": fstag.Tagger(pairwise, support=support, backend="torch"),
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

    print(f"{len(support)} support sentences, {usual_threads()} threads")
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
    for name, taken, reference in (*_starting(options), *_refitting(options), *_beside_the_encoder(options)):
        print(f"| {name} | {1000 * taken:.1f} ms | {1000 * reference:.1f} ms | {taken / reference:.2f} |")


def _starting(options: argparse.Namespace) -> list[tuple[str, float, float]]:
    def python(*arguments: str, succeeds: bool = True) -> float:
        run = partial(subprocess.run, [sys.executable, *arguments], capture_output=True, check=succeeds)
        return min(seconds(run) for _ in range(3))

    importing = python("-c", "from transformers import pipeline")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "broken.txt").write_text("fly to [Oslo](city\n", encoding="utf-8")
        refusing = python("-m", "fstag", "tag", "--support", f"{folder}/broken.txt", "hello", succeeds=False)
    tagging = ("-m", "fstag", "tag", "-e", "fly to [Oslo](city)", "fly to Lima", "--model")
    return [
        ("--help, against importing transformers' pipeline", python("-m", "fstag", "--help"), importing),
        ("an error in a file, against the same", refusing, importing),
        *(
            (f"tag with {name}, against the same", python(*tagging, name), importing)
            for name in (options.base, options.small)
        ),
    ]


def _refitting(options: argparse.Namespace) -> list[tuple[str, float, float]]:
    """Each of the supports is new to the tagger."""
    examples = iter({example.text: example for example in load_examples(options.data / UTTERANCES)}.values())
    tagger = fstag.load(options.base)
    tagger("warm", support=[next(examples)])
    support, other = (list(islice(examples, REFIT_SUPPORT)) for _ in range(2))
    first = seconds(partial(tagger, "hello", support=support))
    again = median(seconds(partial(tagger, "hello", support=[*support, next(examples)])) for _ in range(5))
    crossed = seconds(partial(tagger.cross_validate, other, progress=False))
    return [("one more example, against the first fit", again, first), ("cross_validate, against it", crossed, first)]


def _beside_the_encoder(options: argparse.Namespace) -> list[tuple[str, float, float]]:
    """The encoder is timed inside the very calls that it is compared with."""
    support, texts = weather(options.data)
    tagger, run, inside = fstag.load(options.small, support=support, backend="onnx-int8"), Session.outputs, []

    def timed(session: Session, *rows: Any) -> Any:
        started = time.perf_counter()
        result = run(session, *rows)
        inside.append(time.perf_counter() - started)
        return result

    def whole_and_encoder(inputs: str | list[str]) -> tuple[float, float]:
        inside.clear()
        return seconds(partial(tagger, inputs)), sum(inside)

    tagger("warm")
    with patch.object(Session, "outputs", timed):
        singles = [whole_and_encoder(text) for text in texts[:TIMED_SINGLES]]
        bulk = whole_and_encoder(texts[TIMED_SINGLES:])
    whole, encoder = map(median, zip(*singles, strict=True))
    return [
        ("one sentence with small in int8, against its encoder call", whole, encoder),
        (f"{len(texts) - TIMED_SINGLES} sentences, against their encoder calls", *bulk),
    ]


def bot(options: argparse.Namespace) -> None:
    """The folder and the peak memory of a runtime-only export of "small" in int8, with a real bot's intents (Linux)."""
    tagger = fstag.load(options.small, support=options.data / BOT)
    messages = "".join(f"{row['text']}\n" for row in tagger.support)
    with tempfile.TemporaryDirectory() as folder:
        tagger.export(folder, int8=True, runtime_only=True)
        size = sum(path.stat().st_size for path in Path(folder).iterdir())
        command = [sys.executable, "-c", _WITH_PEAK, "tag", "--model", folder, "--intents"]
        done = subprocess.run(command, input=messages, capture_output=True, text=True, check=True)
    peak = int(done.stderr.split()[-2])
    print(f"{len(tagger.support)} examples, parsed again: folder {size / 1e6:.0f} MB, peak {peak * 1024 / 1e6:.0f} MB")


PARTS = {"backends": backends, "overheads": overheads, "bot": bot}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=PARTS)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--base", default="base")
    parser.add_argument("--small", default="small")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--bulk", type=int, default=200, help="sentences per round")
    options = parser.parse_args()
    for part in options.parts:
        PARTS[part](options)


if __name__ == "__main__":
    main()
