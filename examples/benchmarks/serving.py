"""`fstag serve` under load on loopback, against tagging the same kind of text in bulk, in one run.

python -m benchmarks.serving --data DATA [--model base] [--clients 16] [--seconds 10] [--rounds 3]

Each client sends one SNIPS utterance at a time. None comes twice before all have, so no cache answers for the encoder.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from itertools import cycle, islice
from pathlib import Path
from random import Random
from statistics import median, quantiles
from typing import NamedTuple
from urllib.parse import urlsplit

import psutil

import fstag
from benchmarks.servers import started
from fstag.cli.common import load_tagger
from fstag.io.reading import load_episodes, load_examples, load_schema
from fstag.runtime.tagger import Entity, Tagger

BULK_TEXTS = 512  # in one call, as `fstag tag` takes them
COMPARED = 200
SCORE_TOLERANCE = 1e-3


class Reply(NamedTuple):
    text: str
    entities: list[Entity] | None  # None after an error
    seconds: float


def utterances(data: Path) -> list[str]:
    files = sorted((data / "sonos/nlu-benchmark/2017-06-custom-intent-engines").glob("*/train_*_full.json"))
    readable = [file for file in files if file.parent.name != "PlayMusic"]  # which is not valid UTF-8
    texts = sorted({example.text for file in readable for example in load_examples(file)})
    return Random(0).sample(texts, len(texts))


def client(url: str, texts: Iterator[str], until: float) -> list[Reply]:
    replies = []
    with closing(HTTPConnection(urlsplit(url).netloc, timeout=60)) as connection:
        while (sent := time.perf_counter()) < until:
            text, entities = next(texts), None
            try:
                connection.request("POST", "/tag", json.dumps({"inputs": text}).encode())
                response = connection.getresponse()
                body = response.read()
                entities = json.loads(body) if response.status == 200 else None
            except (OSError, HTTPException):
                connection.close()
            replies.append(Reply(text, entities, time.perf_counter() - sent))
    return replies


def load(url: str, texts: Iterator[str], clients: int, seconds: float) -> tuple[list[Reply], float]:
    """The replies, and how many came in a second."""
    start = time.perf_counter()
    with ThreadPoolExecutor(clients) as threads:
        running = [threads.submit(client, url, texts, start + seconds) for _ in range(clients)]
        replies = [reply for one in running for reply in one.result()]
    return replies, sum(reply.entities is not None for reply in replies) / (time.perf_counter() - start)


def bulk_rate(tagger: Tagger, texts: Iterator[str], seconds: float) -> float:
    start, count = time.perf_counter(), 0
    while time.perf_counter() < start + seconds:
        count += len(tagger(list(islice(texts, BULK_TEXTS))))
    return count / (time.perf_counter() - start)


def is_same(served: list[Entity], serial: list[Entity]) -> bool:
    return len(served) == len(serial) and all(
        {**one, "score": 0} == {**other, "score": 0} and abs(one["score"] - other["score"]) < SCORE_TOLERANCE
        for one, other in zip(served, serial, strict=True)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", default="base")
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--seconds", type=float, default=10, help="of load, and of bulk, in each round")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    episodes = arguments.data / "AtmaHou/PromptSlotTagging/original_data/snips/xval_snips_shot_5"
    examples = load_episodes(episodes / "snips-test-1-shot-5.json")[0].support
    texts = utterances(arguments.data)
    for_server, for_bulk = cycle(texts), cycle(reversed(texts))

    with tempfile.TemporaryDirectory() as folder:
        support = Path(folder, "support.jsonl")
        fstag.write_examples(examples, support)
        tagger = load_tagger(arguments.model, load_schema(support), backend=arguments.backend)
        serial = {text: tagger(text) for text in texts[:COMPARED]}
        options = ["--support", support, "--model", arguments.model, "--backend", arguments.backend]
        with started("serve", *options) as server:
            memory = psutil.Process(server.process.pid).memory_info
            print(f"{arguments.clients} clients; the server starts with {memory().rss / 1e6:.0f} MB")
            print("| Round | Served/s | Bulk/s | Share | Median ms | 99th percentile ms | Errors | Server MB |")
            print("|---" * 8 + "|")
            replies, shares = [], []
            for number in range(1, arguments.rounds + 1):
                new, rate = load(server.url, for_server, arguments.clients, arguments.seconds)
                bulk = bulk_rate(tagger, for_bulk, arguments.seconds)
                replies += new
                shares.append(rate / bulk)
                waits = quantiles((1000 * reply.seconds for reply in new), n=100, method="inclusive")
                errors = sum(reply.entities is None for reply in new)
                print(
                    f"| {number} | {rate:.0f} | {bulk:.0f} | {rate / bulk:.0%} | {waits[49]:.0f} | {waits[98]:.0f} "
                    f"| {errors} | {memory().rss / 1e6:.0f} |",
                    flush=True,
                )

    compared = [reply for reply in replies if reply.text in serial and reply.entities is not None]
    same = sum(is_same(reply.entities or [], serial[reply.text]) for reply in compared)
    print(f"{len(replies)} requests, at a median {median(shares):.0%} of the bulk rate")
    print(f"{same} of {len(compared)} answers are those of one text at a time")


if __name__ == "__main__":
    main()
