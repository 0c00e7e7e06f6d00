"""The file of measured rows: one for each system, plan, domain, shot count and seed."""

import json
from pathlib import Path
from typing import Any

from fstag.io.files import staged_file

RESULTS = Path(__file__).with_name("results.json")
# In the plan of a bundled checkpoint's row, this comes before the digest of its weights.
WEIGHTS_MARK = ", weights "

Row = dict[str, Any]


def read_rows(path: Path) -> list[Row]:
    return json.loads(path.read_bytes()) if path.exists() else []


def add_row(row: Row, path: Path) -> None:
    """A bundled checkpoint's row takes the place of the one that its earlier weights gave."""
    kept = [old for old in read_rows(path) if WEIGHTS_MARK not in old["plan"] or _measured(old) != _measured(row)]
    with staged_file(path) as stage:
        stage.write_text("[\n" + ",\n".join(map(json.dumps, [*kept, row])) + "\n]\n")


def _measured(row: Row) -> tuple[Any, ...]:
    return row["plan"].partition(WEIGHTS_MARK)[0], *(row[key] for key in ("benchmark", "domain", "shots", "seed"))
