"""The labelling page in Chromium, against a real server."""

from urllib.parse import urlsplit

import pytest

from fstag.io.reading import load_examples
from tests.web.browsing import FLIGHT, click, download_csv, drag, expect, needs_chromium, press, saved, shown, word

pytestmark = [pytest.mark.slow, needs_chromium]


def test_from_no_labels_by_keyboard_alone(run_page, visit, output):
    page = visit(run_page([FLIGHT], labels=()))
    expect(page.locator("#accept")).to_be_disabled()
    page.keyboard.type("city, dish")
    press(page, "Enter")
    expect(page.locator("#text")).to_be_focused()
    press(page, *["ArrowRight"] * 3, "Shift+ArrowRight", "2", "1", "End", "l")
    page.keyboard.type("date")
    press(page, "Enter", "Home", "2", "Backspace", "u", "u", "i")
    page.keyboard.type("travel")
    press(page, "Enter")
    assert shown(page) == [("new york", "city"), ("monday", "date")] and not output.exists()
    press(page, "Enter")
    expect(page.locator("#done")).to_contain_text("That was the last text")
    assert saved(output) == ["fly to [new york](city) on [monday](date)"]
    assert load_examples(output)[0].intent == "travel"

    press(page, "u")
    assert saved(output) == [] and shown(page) == [("new york", "city"), ("monday", "date")]
    press(page, "Enter", "e")
    page.keyboard.type("york")
    expect(page.locator("#examples li")).to_have_count(1)
    press(page, "Tab", "Enter")
    expect(page.locator("#text")).to_be_focused()
    press(page, "End", "Backspace", "Enter")
    assert saved(output) == ["fly to [new york](city) on monday"]


def test_by_mouse_alone(run_page, visit, output):
    page = visit(run_page([FLIGHT], labels={"city": {"patterns": ["fly"]}, "date": {"patterns": ["york"]}}))
    assert shown(page) == [("fly", "city"), ("york", "date")]
    page.get_by_title("Remove the label city").click()
    drag(page, "york", "new")
    click(page, "2 date")
    page.locator("#text").hover(position={"x": 700, "y": 100})  # a drag may begin beside the words
    page.mouse.down()
    word(page, "monday").hover()
    page.mouse.up()
    click(page, "2 date")
    word(page, "york").click()  # takes the whole span
    click(page, "1 city")
    click(page, "Accept")
    assert saved(output) == ["fly to [new york](city) on [monday](date)"]
    expect(page.locator("#advice")).to_contain_text("0 of 1 needed no correction")
    expect(page.locator("#labels .count")).to_have_text(["1", "1"])

    click(page, "Delete this example")
    assert saved(output) == [] and page.locator("#text").text_content() == FLIGHT
    click(page, "Skip")
    click(page, "Bring back the skipped")
    for _ in range(3):
        click(page, "Undo")
    assert saved(output) == ["fly to [new york](city) on [monday](date)"]


@pytest.mark.parametrize(
    ("markup", "first", "last"),
    [
        ("👩‍👩‍👧 🇳🇴 fly to [Oslo](city) 🛫", "Oslo", "Oslo"),
        ("  go 😀\r\n\r\nto [New\r\nYork](city)\tnow\n", "New", "York"),
        ("𠮷明天飞往[北京](city)的航班", "北", "京"),
        ("أريد 😀 السفر إلى [أبو ظبي](city) غدًا 20", "أبو", "ظبي"),
    ],
    ids=["emoji", "line breaks", "Chinese", "Arabic"],
)
def test_offsets(run_page, visit, output, markup, first, last):
    before, value, after = markup.replace("](city)", "[").split("[")
    page = visit(run_page([before + value + after]))
    assert page.locator("#text").text_content() == before + value + after
    drag(page, first, last)
    press(page, "1", "Enter")
    [example] = load_examples(output)
    assert (example.text, example.spans) == (before + value + after, ((len(before), len(before + value), "city"),))
    page.locator("#examples .item").click()
    expect(page.locator("#desk-title")).to_have_text("An earlier example")
    assert shown(page) == [(value, "city")]


def test_arrows_follow_the_direction_and_the_lines_of_the_text(run_page, visit):
    page = visit(run_page(["أريد السفر\nإلى دبي"]))
    press(page, "ArrowLeft", "ArrowLeft", "1", "Home", "ArrowDown", "2")
    assert shown(page) == [("السفر", "city"), ("إلى", "date")]


def test_texts_and_names_stay_text(run_page, visit, output):
    text, name = "<b>bold</b> &amp; <img src=x> it", '<i title="x">__proto__</i>'
    page = visit(run_page([text], labels=[name]))
    assert page.locator("#text").text_content() == text
    press(page, "End", "1", "i")
    page.keyboard.insert_text(name)
    press(page, "Enter", "Enter", "t")
    page.keyboard.insert_text(text)
    expect(page.locator("#examples")).to_contain_text(text)
    expect(page.locator("#try-text")).to_contain_text(text)
    expect(page.locator("#labels")).to_contain_text(name)
    assert page.locator("#columns").locator("b, i, img").count() == 0
    assert load_examples(output)[0].labels == {name}


def test_a_reload_and_a_rename_keep_unsaved_marks(run_page, visit, output):
    page = visit(run_page([FLIGHT, "go to rome"]))
    press(page, "End", "1")
    text, [(value, _)] = page.locator("#text").text_content(), shown(page)
    page.reload()
    expect(page.locator("#text")).to_have_text(text)
    page.locator("#labels .item").first.click()
    page.locator("#label-name").fill("Date")
    press(page, "Enter")
    expect(page.locator("#label-error")).to_contain_text("differ only in spelling")
    page.locator("#label-name").fill("town")
    press(page, "Enter")
    expect(page.locator("#text")).to_be_focused()
    assert shown(page) == [(value, "town")]
    press(page, "Enter")
    assert saved(output) == [text.replace(value, f"[{value}](town)")]


def test_a_second_tab_overwrites_nothing_unseen(run_page, visit, output):
    server = run_page([FLIGHT])
    one, other = visit(server), visit(server)
    outdated, marked = server.client.get("/page/state").json(), []
    other.on("request", lambda request: request.url.endswith("/mark") and marked.append(request))
    # Until it has marked the text, the other tab hears nothing of the first.
    other.route("**/page/state", lambda route: route.continue_() if marked else route.fulfill(json=outdated))
    press(one, "End", "2", "Enter")
    press(other, "Home", "1")
    expect(other.locator("#toast")).to_contain_text("labelled in another tab")
    assert shown(other) == [("monday", "date")] and saved(output) == ["fly to new york on [monday](date)"]
    press(other, "u", "Enter")
    assert saved(output) == ["[fly](city) to new york on monday"]


def test_the_page_outlives_its_server(run_page, visit, output):
    server = run_page([FLIGHT])
    page = visit(server)
    server.stop()
    expect(page.locator("#trouble")).to_contain_text("All your work is saved")
    for key in ("End", "2", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#trouble")).to_contain_text("may not be saved yet")
    run_page([FLIGHT], port=urlsplit(server.url).port)
    expect(page.locator("#trouble")).to_be_hidden()
    expect(page.locator("#done")).to_be_visible()
    assert saved(output) == ["fly to new york on [monday](date)"]


def test_holding_enter_accepts_one_text(run_page, visit, output):
    page = visit(run_page([FLIGHT, "go to rome", "thanks that is all"]))
    page.keyboard.down("Enter")
    expect(page.locator("#examples li")).to_have_count(1)
    expect(page.locator("#desk")).not_to_have_attribute("aria-busy", "true")
    page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    press(page, "s")
    assert len(saved(output)) == 1


def test_the_panels_beside_the_text(run_page, visit, output):
    output.write_text("".join(f'"gate [{number}](code)"\n' for number in range(100, 112)) + '"gate 999"\n')
    page = visit(run_page([{"id": 5, "text": "door 321"}], labels={"code": {"patterns": [r"\d{3}"]}}))
    press(page, "Enter")
    expect(page.locator("#score")).to_contain_text("100")
    page.locator("#try").fill("seat 555")
    expect(page.locator("#try-text mark")).to_have_text("555")
    click(page, "Label it")
    assert shown(page) == [("555", "code")]

    expect(page.locator("#doubts li")).to_have_text(["gate 999The rest suggest “999” as code."])
    page.locator("#doubts .item").click()
    word(page, "999").click()
    press(page, "1", "Enter")
    expect(page.locator("#no-doubts")).to_be_visible()
    assert "gate [999](code)" in saved(output)

    [row] = download_csv(page)
    assert (row["id"], row["text"], row["code"]) == ("5", "door 321", "321")
    click(page, "Save tagger")
    expect(page.locator("#exports-note")).to_contain_text("fstag tag --model")
    assert (output.parent / "examples-tagger" / "tagger.json").exists()


def test_the_api_documentation_needs_no_other_host(run_page, visit):
    page = visit(run_page([FLIGHT]), "/docs", ready=".opblock")
    expect(page.locator(".opblock-summary-path")).to_have_text(
        ["/tag", "/extract", "/redact", "/model/parse", "/health"]
    )
