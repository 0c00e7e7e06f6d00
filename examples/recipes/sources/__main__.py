"""Convert public corpora to one form, for training and for choosing settings. In the examples folder:

    python -m recipes.sources --data DATA --git-commands | sh
    python -m recipes.sources --data DATA

The first line clones the repositories into DATA/<owner>/<repository>. The second writes
DATA/spans/{train,dev,multilingual,intents}/NAME.jsonl.gz. recipes/sources/catalogue.py gives each corpus's licence
and credit.

A line is {"text", "spans": [{"start", "end", "label"}], "domain"}, with offsets in code points. Rows that are not
English add "lang", and rows in intents add "intent" and "split". Where a corpus describes its labels,
NAME.descriptions.json holds the descriptions by domain and label. In the corpora that WordNet types, a span adds
"types" (nearest first) and "synset", and train/wordnet_glosses.json defines each type.

A training row is dropped if its text is in an evaluation file in DATA/spans, so convert those too before training.
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from fstag.core.errors import InputError
from recipes.sources.building import build, corpora_matching, missing_clones


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        "python -m recipes.sources", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", type=Path, required=True, help="the folder of clones")
    parser.add_argument(
        "--git-commands", action="store_true", help="print the commands that make the missing clones, and stop"
    )
    parser.add_argument(
        "pattern", nargs="?", default="", help="a regular expression that chooses corpora, such as dev/ (default: all)"
    )
    arguments = parser.parse_args(argv)
    try:
        names = corpora_matching(arguments.pattern)
        if arguments.git_commands:
            for clone in missing_clones(arguments.data, names):
                print(*clone.git_commands(), sep="\n")
        else:
            build(arguments.data, names)
    except InputError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
