"""The names of files and folders, which often say whom they are about."""

import re

from fstag.jobs.redaction.hits import Part
from fstag.jobs.redaction.results import Redaction

PLACE = "its name"
_SUFFIXES = re.compile(r"(?:\.(?:[a-z][a-z\d]{1,3}|[A-Z]{3,4}|jsonl|ndjson))?(?:\.(?:gz|bz2|xz))?$")
# No file's name on Windows may hold the first two, and the others would make a folder or a drive of it.
_FIT_FOR_A_NAME = str.maketrans('<>/\\:*?"|', "[]_______")


def name_part(name: str, is_folder: bool = False) -> Part:
    """Without its suffix, and with the blanks that its underscores stand for."""
    stem = name if is_folder else _SUFFIXES.sub("", name, count=1)
    return Part(stem if "@" in stem else stem.replace("_", " "), "folder" if is_folder else "file", place=PLACE)


def redacted_name(name: str, redaction: Redaction) -> str:
    for item in reversed(redaction["replacements"]):
        name = name[: item["start"]] + item["replacement"].translate(_FIT_FOR_A_NAME) + name[item["end"] :]
    return name
