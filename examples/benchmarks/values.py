"""How often typed values are read rightly, wrongly or not at all, and what reading and finding them costs.

python -m benchmarks.values --data DATA [--half first|second] [--mistakes] [accuracy] [speed]
"""

import argparse
import json
import math
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any

from fstag.core.words import split_words
from fstag.values import TYPES, find_values, make_context, read, read_value

Case = dict[str, Any]

FILES = ("dev", "other")
HALVES = ("first", "second")
VERDICTS = ("right", "wrong", "none")
OUR_TYPE = {"daterange": "date", "timerange": "time", "ordinal": "number"}
MAIL = (
    "Dear Ms Silva, thank you for order PO-2291 of March 2, 2026. We will deliver a dozen desk lamps at $48.50 each "
    "and 25 kg of paper next Friday between 9 and 11 am. The total of $1,204.00 includes 19% tax and is due within "
    "30 days. If anything is missing or damaged, please call us on +1 415 555 0132 and we will put it right.\n\n"
)
LONGEST_SPAN = 6  # words


def read_halves(data: Path, file: str) -> dict[str, list[Case]]:
    """The rules were written with the first half in view. Of the second, only the wrong values were looked at."""
    cases = [json.loads(line) for line in (data / "values" / f"{file}.jsonl").read_text("utf-8").splitlines()]
    order = list(range(len(cases)))
    Random(0).shuffle(order)
    middle = len(cases) // 2
    return {"first": [cases[i] for i in order[:middle]], "second": [cases[i] for i in order[middle:]]}


def agrees(value: Any, want: Any) -> bool:
    if isinstance(value, dict):
        return isinstance(want, list) and all(map(agrees, value.values(), want))
    if isinstance(value, int | float) and isinstance(want, int | float):
        return math.isclose(value, want, rel_tol=1e-9)
    return str(value).casefold() == str(want).casefold()


def judge(case: Case) -> tuple[str, Any]:
    value = read_value(case["text"], OUR_TYPE.get(case["type"], case["type"]), case["now"], case["locale"])
    return "none" if value is None else "right" if agrees(value, case["want"]) else "wrong", value


def accuracy(data: Path, halves: tuple[str, ...], show_mistakes: bool) -> None:
    for file in FILES:
        for half in halves:
            counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
            for case in read_halves(data, file)[half]:
                verdict, value = judge(case)
                counts[case["type"]][verdict] += 1
                counts["all"][verdict] += 1
                if show_mistakes and verdict != "right":
                    print(f"  {verdict} {case['type']} {case['text']!r} on {case['now']}: {value}, not {case['want']}")
            for type, count in sorted(counts.items()):
                shares = ", ".join(f"{count[each]} {each} ({count[each] / count.total():.1%})" for each in VERDICTS)
                print(f"{file}, {half} half, {type}: {shares}")


def cpu_seconds(work: Callable[[], object]) -> float:
    work()  # loads the words
    start = time.process_time()
    work()
    return time.process_time() - start


def speed(data: Path) -> None:
    cases = read_halves(data, "dev")["first"]
    print(f"read_value: {cpu_seconds(lambda: list(map(judge, cases))) / len(cases) * 1e6:.0f} µs a case")
    words, context = split_words(MAIL), make_context(document=MAIL)
    spans = [MAIL[start:end] for i, (start, _) in enumerate(words) for _, end in words[i : i + LONGEST_SPAN]]
    for type in TYPES:
        reading = cpu_seconds(lambda type=type: [read(span, type, context) for span in spans]) / len(spans)
        short, long = (cpu_seconds(lambda type=type, n=n: find_values(MAIL * n, type)) for n in (10, 100))
        print(
            f"{type}: {reading * 1e6:.0f} µs to read any span of a mail; {long / len(MAIL) * 1e4:.1f} ms to search "
            f"1,000 characters; ten times the text takes {long / short:.1f} times as long"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["accuracy", "speed"])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--half", choices=HALVES)
    parser.add_argument("--mistakes", action="store_true")
    arguments = parser.parse_args()
    if "accuracy" in arguments.parts:
        accuracy(arguments.data, (arguments.half,) if arguments.half else HALVES, arguments.mistakes)
    if "speed" in arguments.parts:
        speed(arguments.data)


if __name__ == "__main__":
    main()
