import json
from collections import Counter

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

import fstag
from fstag.core.examples import Example, Span
from fstag.core.markup import parse_markup
from fstag.evaluation.folds import assign_folds
from fstag.evaluation.mistakes import GAP, Mistake, differences, sides
from fstag.evaluation.reports import score

PAIRS = [
    ("from [Oslo](from) to [Rome](to)", "from [Oslo](to) to [Rome](to)"),
    ("from [New York](from) on [Monday](date)", "from New [York](to) on Monday"),
    ("to [Cape Town](to) now", "to [Cape](to) Town [now](date)"),
    ("to [Lima](to)", "to [Lima](to)"),
]


def report_of(pairs):
    return score([parse_markup(wanted) for wanted, _ in pairs], [parse_markup(found).spans for _, found in pairs])


def page_of(report, folder):
    report.save(folder / "report.html")
    return BeautifulSoup((folder / "report.html").read_text("utf-8"), "html.parser")


@st.composite
def flat_spans(draw, length):
    edges = sorted(draw(st.lists(st.integers(0, length), unique=True, max_size=12)))
    labels = [draw(st.sampled_from([None, "a", "b"])) for _ in edges]
    return tuple(Span(*fields) for fields in zip(edges, edges[1:], labels, strict=False) if fields[2])


def test_it_gives_the_confused_labels_and_the_share_of_right_texts():
    report = report_of(PAIRS)
    assert (report.texts, report.wholly_right, report.confusions) == (4, 0.25, [("from", "to", 2)])
    assert report.intent_accuracy is None and "intent" not in str(report)
    for line in (
        "Wholly right: 25.0% of texts (1 of 4)",
        "Spans: 2 wrong label, 1 missed, 1 wrong edges, 1 extra",
        "^ wrong label: “Oslo” (to), not “Oslo” (from)",
        "^ missed: “Monday” (date)",
        "^ wrong edges: “Cape” (to), not “Cape Town” (to)",
        "^ extra: “now” (date)",
    ):
        assert line in str(report)


@given(flat_spans(20), flat_spans(20))
def test_differences_are_all_the_overlaps_of_unshared_spans_and_the_spans_with_none(expected, predicted):
    lacking, surplus = set(expected) - set(predicted), set(predicted) - set(expected)
    pairs = [(one, other) for one in lacking for other in surplus if one.start < other.end and other.start < one.end]
    pairs += [(span, None) for span in lacking - {one for one, _ in pairs}]
    pairs += [(None, span) for span in surplus - {other for _, other in pairs}]
    assert Counter(differences(Mistake("x" * 20, expected, predicted))) == Counter(pairs)


@given(flat_spans(900), flat_spans(900), st.booleans())
def test_both_sides_show_the_same_parts_of_a_text_and_every_span_that_differs(expected, predicted, shares):
    text = "".join(map(chr, range(0x4E00, 0x4E00 + 900)))
    predicted = expected[1:] if shares else predicted
    shown = sides(Mistake(text, expected, predicted))
    left, right = ("".join(stretch.text for stretch in side) for side in shown)
    assert left == right and all(part in text for part in left.split(GAP))
    marked = {(stretch.text, stretch.label) for side in shown for stretch in side if stretch.differs}
    assert marked == {(text[start:end], label) for start, end, label in set(expected) ^ set(predicted)}


def test_a_long_text_is_shown_around_its_mistake():
    filler = "and so on " * 500
    printed = str(report_of([(f"{filler}[Oslo](city) {filler}", f"{filler}Oslo {filler}")]))
    assert "on [Oslo](city) and" in printed and len(printed) < 1500


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from(["a", "b", "c", None])), min_size=1))
def test_intents_agree_with_scikit_learn(pairs):
    examples = [Example("hi", intent=wanted) for wanted, _ in pairs] + [Example("no intent is given")]
    report = score(examples, [()] * len(examples), [*(found for _, found in pairs), "a"])
    truths, guesses, names = [wanted for wanted, _ in pairs], [found or "-" for _, found in pairs], [*"abc-"]
    assert report.intent_accuracy == pytest.approx(metrics.accuracy_score(truths, guesses))
    matrix = metrics.confusion_matrix(truths, guesses, labels=names)
    cells = {(wanted, found): matrix[names.index(wanted), names.index(found)] for wanted in names for found in names}
    wrong = {pair: times for pair, times in cells.items() if times and pair[0] != pair[1]}
    assert {(wanted, found or "-"): times for wanted, found, times in report.intent_confusions} == wrong
    assert len(report.mistakes) == sum(wrong.values())


def test_a_report_of_intents_alone_has_no_table_of_labels():
    printed = str(score([Example("hi", intent="greet"), Example("bye", intent="leave")], [(), ()], ["greet", None]))
    assert "Intent accuracy: 50.0% (1 refused)" in printed and "^ wrong intent: (none), not leave" in printed
    assert "label" not in printed


def test_the_page_marks_only_what_differs(tmp_path):
    items = page_of(report_of(PAIRS), tmp_path).select("li")
    marks = [[(*mark["class"], *mark.strings) for mark in item.select("mark")] for item in items]
    assert len(marks) == 3 and [("expected", "Oslo", "from"), ("found", "Oslo", "to")] in marks


def test_users_text_stays_text(tmp_path):
    odd = '<script>x</script><img src="y">&amp; [red] {title} \x1b[2J\u202e\ud83d'
    example = Example(odd, (Span(0, len(odd), odd),), intent=odd)
    report = score([example], [[Span(0, 3, odd + "2")]], [odd + "3"])
    for page in (page_of(report, tmp_path), BeautifulSoup(report._repr_html_(), "html.parser")):
        assert not page.select("script, img") and '<script>x</script><img src="y">&amp;' in page.select_one("mark").text
    assert "[red] {title}" in str(report) and not {"\x1b", "\u202e", "\ud83d"} & set(str(report))
    report.save(tmp_path / "report.json")
    assert json.loads((tmp_path / "report.json").read_text())["mistakes"][0]["text"] == odd


def test_a_file_is_what_its_name_says(tmp_path):
    with pytest.raises(fstag.InputError, match=r"written as \.html or \.json"):
        report_of(PAIRS).save(tmp_path / "report.pdf")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("seed", range(5))
def test_folds_spread_a_rare_intent_whose_examples_have_a_common_label(seed):
    examples = [Example(f"go {n}", (Span(0, 2, "verb"),), intent="rare" if n < 3 else "usual") for n in range(30)]
    assert sorted(assign_folds(examples, 3, seed)[:3]) == [0, 1, 2]


def test_the_weakest_label_comes_first_with_its_mistakes_and_they_count_out_of_all_texts(tmp_path):
    city, when = "to [Lima](city)", "go [today](when)"
    report = report_of(
        [(city, "to Lima"), (when, "go today"), (city, "to Lima"), (when, "go today"), *[(city, city)] * 3]
    )
    page = page_of(report, tmp_path)
    assert [cell.text for cell in page.select("tbody td.name")] == ["when", "city"]
    assert page.h2.text == "Mistakes in 4 of 7 texts" and page.h2.text in str(report)
    assert [heading.text for heading in page.select("h3")] == ["when (2 texts)", "city (2 texts)"]
    assert [[mark.small.text for mark in group.select("mark")] for group in page.select("ol")] == [
        ["when"] * 2,
        ["city"] * 2,
    ]
