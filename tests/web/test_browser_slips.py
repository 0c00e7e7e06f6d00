"""The labelling page in Chromium, with hasty hands, second tabs, awkward texts and a server that fails."""

import tempfile
import threading
from urllib.parse import urlsplit

import pytest

from fstag.io.reading import load_examples
from tests.web.browsing import (
    FLIGHT,
    change_label,
    click,
    download_csv,
    drag,
    expect,
    needs_chromium,
    on_desk,
    press,
    saved,
    settle,
    shown,
    word,
)

pytestmark = [pytest.mark.slow, needs_chromium]

TEXTS = [FLIGHT, "go to rome", "is it hot in lima today", "thanks that is all"]
CITIES = '"go to [oslo](city)"\n"go to [cairo](city)"\n"go to [lima](city)"\n'
CODES = {"code": {"patterns": [r"\d{3}"]}}
INTENTS = [{"text": "fly to oslo", "intent": "travel"}, {"text": "thanks that is all", "intent": "goodbye"}]


def slow_double_click(page, button, between):
    """The second click lands on whatever the first has brought under the pointer."""
    button.hover()
    page.mouse.down()
    page.mouse.up()
    settle(page)
    between()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    settle(page)


def label_names(page):
    return page.locator("#labels bdi")


@pytest.fixture
def gate(bare_tagger, monkeypatch):
    """Makes each call of a Tagger's method wait, for the inputs that `when` picks, until the event is set."""
    opened = threading.Event()

    def close(method, when=lambda inputs: True):
        original = getattr(type(bare_tagger), method)

        def waiting(tagger, inputs, **options):
            assert not when(inputs) or opened.wait(60)
            return original(tagger, inputs, **options)

        monkeypatch.setattr(type(bare_tagger), method, waiting)
        return opened

    yield close
    opened.set()


def test_a_double_click_deletes_one_example(run_page, visit, output):
    output.write_text(CITIES)
    page = visit(run_page(TEXTS))
    rows = page.locator("#examples li")
    slow_double_click(page, page.get_by_label("Delete this example").first, lambda: expect(rows).to_have_count(2))
    assert len(saved(output)) == 2


@pytest.mark.parametrize(("button", "skipped"), [("skip", 1), ("cancel", 0)])
def test_a_double_click_skips_no_text_unseen(run_page, visit, output, button, skipped):
    output.write_text(CITIES)
    server = run_page(TEXTS)
    page = visit(server)
    if button == "cancel":
        page.locator("#examples .item").first.click()
    slow_double_click(page, page.locator(f"#{button}"), lambda: None)
    assert server.client.get("/page/state").json()["pool"]["skipped"] == skipped


def test_marks_and_other_changes_are_undone_and_redone_in_one_order(run_page, visit, output):
    output.write_text(CITIES)
    page = visit(run_page([FLIGHT], labels=("city", "date", "dish")))
    press(page, "End", "2")
    change_label(page, "dish")
    page.locator("#label-remove").click()
    expect(label_names(page)).to_have_count(2)
    page.get_by_label("Delete this example").first.click()
    expect(page.locator("#examples li")).to_have_count(2)
    press(page, "Home", "1")

    def now():
        return len(shown(page)), len(saved(output)), label_names(page).count()

    steps = [(2, 2, 2), (1, 2, 2), (1, 3, 2), (1, 3, 3), (0, 3, 3)]
    for step in steps[1:]:
        press(page, "u")
        assert now() == step
    for step in reversed(steps[:-1]):
        press(page, "Shift+U")
        assert now() == step
    press(page, "u", "Home", "2")
    expect(page.locator("#redo")).to_be_disabled()


def test_adding_a_label_beside_the_text_changes_no_mark(run_page, visit):
    page = visit(run_page([FLIGHT]))
    press(page, "End", "2")
    page.locator("#add-label").click()
    page.keyboard.type("dish")
    press(page, "Enter")
    expect(label_names(page)).to_have_text(["city", "date", "dish"])
    assert shown(page) == [("monday", "date")]


@pytest.mark.parametrize("way_back", ["Undo", "Bring back the skipped"])
def test_a_skipped_text_comes_back_with_its_corrections(run_page, visit, way_back):
    page = visit(run_page([FLIGHT]))
    press(page, "End", "2", "s")
    click(page, way_back)
    assert shown(page) == [("monday", "date")]


def test_a_table_that_the_server_did_not_finish_is_not_claimed(run_page, visit, gate):
    server = run_page([FLIGHT])
    page, opened = visit(server), gate("extract", when=lambda inputs: isinstance(inputs, list))
    click(page, "as CSV")
    note = page.locator("#exports-note")
    expect(note).to_contain_text("Tagging your input")
    page.route("**/page/**", lambda route: route.abort())
    expect(note).not_to_contain_text("Tagging your input")
    opened.set()
    server.stop()
    run_page([FLIGHT], port=urlsplit(server.url).port)
    page.unroute("**/page/**")
    expect(note).to_contain_text("was not made")


def test_a_download_that_was_cut_is_said(run_page, visit):
    page = visit(run_page([FLIGHT]))
    page.route("**/page/table*", lambda route: route.abort() if route.request.method == "GET" else route.continue_())
    click(page, "as CSV")
    expect(page.locator("#exports-note")).to_contain_text("did not arrive")
    page.unroute("**/page/table*")
    with page.expect_download():
        page.get_by_text("Download it again").click()
    expect(page.locator("#exports-note")).not_to_contain_text("did not arrive")


def test_no_outdated_table_or_tagger_is_offered(run_page, visit):
    server = run_page([FLIGHT])
    page = visit(server)
    download_csv(page)
    press(page, "End", "2", "Enter")
    expect(page.get_by_text("Download it again")).to_have_count(0)
    assert server.client.get("/page/table").status_code == 409
    assert download_csv(page)[0]["date"] == "monday"
    click(page, "Save tagger")
    expect(page.locator("aside")).to_contain_text("fstag tag --model")
    press(page, "u")
    expect(page.locator("aside")).not_to_contain_text("fstag tag --model")
    expect(page.locator("aside")).to_contain_text("lacks your latest changes")


def test_a_table_leaves_nothing_in_the_temporary_folder(run_page, visit, tmp_path, monkeypatch):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    page = visit(run_page([FLIGHT]))
    with page.expect_download() as download:
        click(page, "for Excel")
    assert download.value.suggested_filename == "texts-tagged.xlsx"
    assert not list(folder.iterdir())


def test_a_tab_moves_on_from_a_text_that_another_has_accepted(run_page, visit):
    server = run_page(TEXTS[:2])
    one, other = visit(server), visit(server)
    text = on_desk(other)
    assert on_desk(one) == text
    press(one, "Enter")
    expect(other.locator("#text")).not_to_have_text(text)


def test_a_label_that_another_tab_has_changed_is_not_overwritten(run_page, visit):
    server = run_page([FLIGHT])
    one, other = visit(server), visit(server)
    change_label(one, "city", description="a place")
    change_label(other, "city", new_name="town")
    press(one, "Enter")
    expect(one.locator("#label-dialog")).to_be_hidden()
    press(other, "Enter")
    expect(other.locator("#label-error")).to_contain_text("another tab")
    expect(other.locator("#label-description")).to_have_value("a place")
    press(other, "Enter")
    expect(label_names(other)).to_have_text(["town", "date"])
    assert server.client.get("/page/state").json()["labels"][0]["description"] == "a place"


def test_a_rejected_intent_is_not_in_the_table(run_page, visit):
    page = visit(run_page(["Fly to Oslo!"], support=INTENTS))
    expect(page.locator("#intent")).to_contain_text("travel")
    press(page, "i")
    page.get_by_role("option", name="No intent").click()
    press(page, "Enter")
    assert download_csv(page)[0]["intent"] == ""


def test_the_first_text_waits_for_its_intent(run_page, visit, output, gate):
    opened = gate("parse")
    page = visit(run_page(["Fly to Oslo!"], support=INTENTS))
    press(page, "Home", "1", "Enter")
    assert saved(output) == []
    expect(page.locator("#intent")).to_contain_text("coming")
    opened.set()
    expect(page.locator("#intent")).to_contain_text("travel")
    press(page, "Enter")
    assert (saved(output), load_examples(output)[0].intent) == (["[Fly](city) to Oslo!"], "travel")


def test_the_next_text_can_be_read_but_not_accepted_until_its_marks_have_come(run_page, visit, output, gate):
    page = visit(run_page(["gate 101", "door 102"], labels=CODES))
    first, opened = on_desk(page), gate("extract")
    for key in ("Home", "1", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#hint")).to_contain_text("marks are coming")
    page.keyboard.press("Enter")
    assert on_desk(page) != first and shown(page) == []
    opened.set()
    settle(page)
    assert shown(page) == [(on_desk(page)[-3:], "code")] and len(saved(output)) == 1


def test_a_server_that_hangs_is_reported_and_the_work_goes_on(run_page, visit, output):
    page = visit(run_page([FLIGHT]))
    page.route("**/page/**", lambda route: None)
    for key in ("End", "2", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#trouble")).to_contain_text("does not answer", timeout=15_000)
    page.unroute("**/page/**")
    expect(page.locator("#done")).to_be_visible()
    expect(page.locator("#trouble")).to_be_hidden()
    assert saved(output) == ["fly to new york on [monday](date)"]


@pytest.mark.parametrize(("path", "keys", "kept"), [("accept", ["Enter"], 1), ("undo", ["Enter", "Enter", "u"], 1)])
def test_a_change_whose_answer_is_lost_is_made_once_and_not_denied(run_page, visit, output, path, keys, kept):
    page = visit(run_page(TEXTS))
    page.route(f"**/page/{path}", lambda route: (route.fetch(), route.abort()), times=1)
    press(page, *keys)
    assert len(saved(output)) == kept and not page.locator("#toast.error").is_visible()
    assert on_desk(page) not in [example.text for example in load_examples(output)]
    expect(page.locator("#trouble")).to_be_hidden()


@pytest.mark.parametrize("width", [1280, 420])
def test_many_labels_with_long_names_can_all_be_read_and_reached(run_page, visit, width):
    names = [
        f"delivery_address_of_the_customer_as_written_on_the_order_{letter * 9}"
        for letter in "abcdefghijklmnopqrstuvwxy"
    ]
    page = visit(
        run_page([FLIGHT], labels={name: {"patterns": ["york"]} if name == names[0] else None for name in names}),
        width=width,
    )
    is_cut = "(all) => all.some((one) => one.scrollWidth > one.clientWidth || one.scrollHeight > one.clientHeight)"
    for parts in ("#chips", "#chips .chip", "#chips bdi", "#labels", "#labels bdi"):
        assert not page.locator(parts).evaluate_all(is_cut), parts
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("#text").evaluate("(text) => text.scrollWidth <= text.clientWidth")
    expect(page.locator("#accept")).to_be_in_viewport()
    word(page, "monday").click()
    page.locator("#chips .chip").last.click()
    assert shown(page)[-1] == ("monday", names[-1])


def test_a_drag_just_under_the_line_takes_the_nearest_words(run_page, visit):
    page = visit(run_page([FLIGHT]))
    first, last = (word(page, written).bounding_box() for written in ("new", "monday"))
    page.mouse.move(first["x"] + 5, first["y"] + first["height"] + 4)
    page.mouse.down()
    page.mouse.move(last["x"] + 20, last["y"] + last["height"] + 4, steps=4)
    page.mouse.up()
    press(page, "1")
    assert shown(page) == [("new york on monday", "city")]


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("أريد السفر مع Delta to New York غدًا", "New", "York"),
        ("أريد السفر إلى New York Friday غدًا", "New", "York"),
        ("أريد السفر إلى gate 12 غدًا", "12", "12"),
        ("fly to مطار أبو ظبي now", "أبو", "ظبي"),
    ],
    ids=["after Latin in Arabic", "before Latin in Arabic", "a number", "Arabic in Latin"],
)
def test_a_label_stands_beside_its_words_and_moves_none_whatever_their_direction(run_page, visit, text, first, last):
    page = visit(run_page([text]))

    def from_the_left():
        parts = page.locator("#text .word, #text .tag").all()
        return [part.text_content() or "LABEL" for part in sorted(parts, key=lambda part: part.bounding_box()["x"])]

    unmarked = from_the_left()
    drag(page, first, last)
    press(page, "1")
    marked = from_the_left()
    assert abs(marked.index("LABEL") - marked.index(last)) == 1
    assert [part for part in marked if part != "LABEL"] == unmarked


def test_marks_below_the_fold_are_announced(run_page, visit):
    text = "gate 101\n" + "thanks that is all\n" * 160 + "gate 102 and 103"
    page = visit(run_page([text], labels=CODES))
    expect(page.locator("#below")).to_contain_text("2 more marks")
    page.locator("#below").click()
    expect(word(page, "103")).to_be_in_viewport()
    expect(page.locator("#above")).to_contain_text("1 more mark")


def test_the_first_labels_may_have_semicolons_between_them(run_page, visit):
    page = visit(run_page([FLIGHT], labels=()))
    page.keyboard.type("item; problem; wish")
    press(page, "Enter")
    expect(label_names(page)).to_have_text(["item", "problem", "wish"])


def test_escape_leaves_an_edited_example_as_it_was_and_undo_returns_to_it(run_page, visit, output):
    output.write_text('"go to [oslo](city)"\n')
    page = visit(run_page([FLIGHT]))
    page.locator("#examples .item").click()
    expect(page.locator("#text")).to_have_text("go to oslo")
    press(page, "End", "2", "Escape", "Escape")
    assert on_desk(page) == FLIGHT and saved(output) == ["go to [oslo](city)"]
    press(page, "u")
    assert shown(page) == [("oslo", "date")]


def test_an_example_that_was_confirmed_stays_so_after_a_rename(run_page, visit, output):
    output.write_text("".join(f'"gate [{number}](code)"\n' for number in range(100, 112)) + '"[555](code) gate 999"\n')
    server = run_page([FLIGHT], labels=CODES)
    page = visit(server)
    page.locator("#doubts .item").click()
    click(page, "It is right")
    change_label(page, "code", new_name="number")
    press(page, "Enter")
    expect(label_names(page)).to_have_text(["number"])
    assert server.client.post("/page/doubts").json() == []
