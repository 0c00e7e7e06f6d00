"""Working the labelling page in Chromium."""

import csv

import pytest
from benchmarks.servers import find_chromium

from fstag.core.markup import to_markup
from fstag.io.reading import load_examples

expect = pytest.importorskip("playwright.sync_api").expect
needs_chromium = pytest.mark.skipif(find_chromium() is None, reason="needs Chromium on PATH")

FLIGHT = "fly to new york on monday"


def settle(page):
    expect(page.locator("#desk")).not_to_have_attribute("aria-busy", "true")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        settle(page)


def click(page, name):
    page.get_by_role("button", name=name).click()
    settle(page)


def word(page, written):
    return page.locator("#text").get_by_text(written, exact=True).and_(page.locator(".word"))


def drag(page, first, last):
    word(page, first).hover()
    page.mouse.down()
    word(page, last).hover()
    page.mouse.up()


def shown(page):
    marks = page.locator("#text mark").all()
    return [(mark.text_content(), mark.locator(".tag").get_attribute("data-label")) for mark in marks]


def saved(output):
    return [to_markup(example) for example in load_examples(output)] if output.exists() and output.read_text() else []


def on_desk(page):
    return page.locator("#text").text_content()


def change_label(page, name, **fields):
    """Opens the label's dialog and fills it in."""
    page.locator("#labels .item", has_text=name).click()
    for field, value in fields.items():
        page.locator(f"#label-{field.removeprefix('new_')}").fill(value)


def download_csv(page):
    with page.expect_download() as download:
        click(page, "as CSV")
    return list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines(keepends=True)))
