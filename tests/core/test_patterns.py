"""Where a pattern may match, and what it may cost."""

import re
from pathlib import Path

import pytest
import regex
import yaml

from fstag import InputError, Label
from fstag.core.labels import to_labels
from fstag.core.patterns import Pattern
from fstag.core.schema import Schema

DOCS = Path(__file__).parents[2] / "docs"


def found(pattern, text):
    return [text[start:end] for start, end in Pattern(pattern).find(text)]


@pytest.mark.parametrize(
    "pattern, text",
    [(r"\d{3}", number) for number in ("1,250.00", "12.500", "555-0142", "1'250", "1\u202f250", "250,5", "12/345")]
    + [(r"\d\d", "10:30"), (r"\$\d+", "$1,250"), (r"\d+\.", "1.5"), (r"\.\d+", "1.5"), (r"\d{3}", "电话555-0142")]
    + [(r"\d{3}", "Tel:555–0142"), (r"\d{3}", "١٢٫٥٠٠"), (r"(?a)(?x) \d{3}", "12.500"), (r"\d{5}", "3,14159")],
)
def test_no_match_lies_inside_a_number(pattern, text):
    assert found(pattern, text) == []


@pytest.mark.parametrize(
    "pattern, text, wanted",
    [
        (r"\d{3}", "101, 102. No.103-a (104) -105", ["101", "102", "103", "104", "105"]),
        (r"\d{5}", "10115,20095", ["10115", "20095"]),
        (r"\d{3}|\d{3}-\d{4}", "555-0142", ["555-0142"]),
        (r"\d+(?:[.,]\d+)*", "1,250.00.", ["1,250.00"]),
        (r"\d\d:\d\d", "10:00-12:30", ["10:00", "12:30"]),
        (r"\d+(?:\.\d+){3}", "10.0.0.1:8080 10.0.0.2/24 10.0.0.3:80", ["10.0.0.1", "10.0.0.2", "10.0.0.3"]),
        (r"\d{4}-\d\d-\d\d", "2026-03-01/2026-03-05", ["2026-03-01", "2026-03-05"]),
        (r"[A-Z]{2}\d{4}", "AB1234-2", ["AB1234"]),
    ],
)
def test_punctuation_between_two_things_is_no_part_of_a_number(pattern, text, wanted):
    assert found(pattern, text) == wanted


def test_a_caller_may_ask_for_matches_inside_numbers():
    assert Pattern(r"\d{3}-\d{4}", inside_numbers=True).find("1-555-0142 1555-0142") == [(2, 10)]


@pytest.fixture
def no_compiling(monkeypatch):
    monkeypatch.setattr(regex, "compile", lambda *_, **__: pytest.fail("it was compiled"))


@pytest.mark.parametrize(
    "pattern",
    [
        "(?x)(?:a{9000} #)\n){9000}",
        "(?:a{9000}(?#(x)){9000}",
        "(?x)(?:a{ 9000 }){9 000}",
        "(?:a{9000}[[:alpha:])]){9000}",
        "(?V1)(?:a{9000}[[a])]){9000}",
        "(?:" * 30 + "a" + "b)+" * 30,
        "(?:(){9000}){9000}",
    ],
)
def test_repeats_are_counted_however_they_are_written(no_compiling, pattern):
    with pytest.raises(InputError, match="repeats past the limit"):
        to_labels({"code": {"patterns": [pattern]}})


LARGE = [f"a{{{99_000 - number}}}" for number in range(300)]


def test_the_repeats_of_all_labels_share_one_limit(no_compiling):
    schema = Schema(labels=[Label(f"code {number}", patterns=(pattern,)) for number, pattern in enumerate(LARGE)])
    with pytest.raises(InputError, match="repeats in all the patterns is past the limit"):
        schema.check_size()
    Schema(labels=[Label("code", patterns=tuple(rf"A{number}-\d{{16}}" for number in range(1000)))]).check_size()


def manuals_patterns():
    manual = "".join(page.read_text("utf-8") for page in DOCS.glob("*.md"))
    blocks = re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL)
    labels = [options for block in blocks if "patterns:" in block for options in yaml.safe_load(block).values()]
    return sorted(
        {pattern for options in labels if isinstance(options, dict) for pattern in options.get("patterns", ())}
    )


@pytest.mark.parametrize("run", ["请把文件发给我们", "a-", "a.", "1 ", "1-", "a@", "a@b-", "1("])
def test_the_manuals_patterns_are_linear(run):
    """At this length, a pattern whose work grows with the square runs out of time, which is an error."""
    patterns = manuals_patterns()
    assert any("@" in pattern for pattern in patterns)
    for pattern in patterns:
        Pattern(pattern).find(run * (60_000 // len(run)) + "@")


@pytest.mark.parametrize(
    "labels", [{"code": {"patterns": LARGE}}, {f"code {n}": {"patterns": [each]} for n, each in enumerate(LARGE)}]
)
def test_patterns_that_are_too_large_together_are_refused_before_any_is_compiled(no_compiling, labels):
    with pytest.raises(InputError, match="repeats in all the patterns is past the limit"):
        to_labels(labels)
