"""Documents, their records and the rows that need review, in Chromium. Patterns stand in for the model."""

import pytest

from tests.io.documents import new_mail, pdf_bytes
from tests.web.browsing import (
    change_label,
    click,
    download_csv,
    drag,
    expect,
    needs_chromium,
    on_desk,
    press,
    shown,
    word,
)

pytestmark = [pytest.mark.slow, needs_chromium]

ORDER = {
    "customer": {"many": False, "required": True, "patterns": ["Ana|Omar"]},
    "due": {"type": "date", "many": False, "required": True, "patterns": ["tomorrow"]},
    "product": {"record": "item", "patterns": ["lamp|desk"]},
    "price": {"record": "item", "type": "money", "patterns": [r"£\d+(?:\.\d\d)?"]},
}
CODE = {"customer": ORDER["customer"], "code": {"many": False, "required": True, "patterns": [r"\d{3}"]}}


def rows_of(page, table):
    expect(page.locator("#record")).to_have_attribute("aria-busy", "false")
    rows = page.locator("#record table").nth(table).locator("tr").all()
    return [[" ".join(text.split()) for text in row.locator("th, td").all_inner_texts()] for row in rows]


@pytest.fixture
def folder(tmp_path):
    (documents := tmp_path / "documents").mkdir()
    (documents / "order.eml").write_bytes(bytes(new_mail("Send it tomorrow, please:\nlamp £20\nchair £3.50\n\nAna")))
    return documents


def test_the_record_of_a_mail_follows_its_marks(run_page, visit, folder):
    page = visit(run_page(folder, labels=ORDER))
    expect(page.locator("#place")).to_have_text("order.eml")
    assert rows_of(page, 0) == [["customer", "Ana"], ["due", "2026-03-03"]]  # the day after the mail's own date
    assert rows_of(page, 1) == [["product", "price"], ["lamp", "20 GBP"], ["– incomplete record", "3.50 GBP"]]
    word(page, "chair").click()
    press(page, "3")
    assert rows_of(page, 1)[2] == ["chair", "3.50 GBP"]

    click(page, "2026-03-03")
    expect(page.locator("#text .word.selected")).to_have_text(["tomorrow"])
    press(page, "Backspace")
    word(page, "please").click()
    press(page, "1")
    assert rows_of(page, 0) == [["customer", "please also marked (Ana)"], ["due", "– missing"]]


def test_a_line_of_a_pdf_stays_a_line(run_page, visit, tmp_path):
    lines = [(72, 700, "Invoice for Omar"), (72, 660, "desk"), (400, 660, "£90"), (72, 640, "lamp"), (400, 640, "£20")]
    (tmp_path / "invoice.pdf").write_bytes(pdf_bytes(lines))
    page = visit(run_page(tmp_path / "invoice.pdf", labels=ORDER), width=420)
    tops = [word(page, written).bounding_box()["y"] for written in ("desk", "90", "lamp")]
    assert tops[0] == tops[1] < tops[2]
    assert rows_of(page, 1)[1:] == [["desk", "90 GBP"], ["lamp", "20 GBP"]]
    assert page.evaluate("document.documentElement.scrollWidth") <= 420


def test_review_goes_from_the_most_doubtful_row_and_mends_the_table(run_page, visit):
    page = visit(run_page(["Ana at gate 101", "Lee at gate 102", "Kim at gate B", "Omar at gate 104"], labels=CODE))
    click(page, "Review")
    expect(page.locator("#text")).to_have_text("Kim at gate B")
    expect(page.locator("#flagged")).to_have_text("2")
    assert rows_of(page, 0) == [["customer", "– missing"], ["code", "– missing"]]
    press(page, "Home", "1", "End", "2", "Enter")
    assert on_desk(page) == "Lee at gate 102"
    press(page, "Home", "1", "Enter")
    expect(page.locator("#done")).to_contain_text("No row is left to review")
    table = [(row["customer"], row["code"], row["review"]) for row in download_csv(page)]
    assert table == [("Ana", "101", ""), ("Lee", "102", ""), ("Kim", "B", ""), ("Omar", "104", "")]
    click(page, "Teach")
    assert on_desk(page) in ("Ana at gate 101", "Omar at gate 104")


def test_a_labels_dialog_makes_it_a_field(run_page, visit):
    server = run_page(["send a dozen lamps"], labels=["count", "product"])
    page = visit(server)
    expect(page.locator("#record")).to_be_hidden()
    drag(page, "a", "dozen")
    press(page, "1")
    change_label(page, "count", record="product")
    page.locator("#label-type").select_option("number")
    page.locator("#label-required").check()
    page.locator("#label-record").press("Enter")
    expect(page.locator("#label-error")).to_contain_text("both a label and a record")
    page.locator("#label-record").fill("item")
    page.locator("#label-many").select_option("Several")
    page.locator("#label-record").press("Enter")
    expect(page.locator("#record .lines .value")).to_have_text("12")
    assert shown(page) == [("a dozen", "count")]
    [count, _] = server.client.get("/page/state").json()["labels"]
    assert [count[option] for option in ("type", "many", "required", "record")] == ["number", True, True, "item"]
