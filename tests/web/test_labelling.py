"""The labelling page's server, without a browser."""

import csv
import errno
import io
import json
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pytest
from transformers import pipeline

from fstag.core.errors import InputError
from fstag.core.examples import Example, Span
from fstag.core.markup import parse_markup, to_markup
from fstag.io.reading import load_examples
from fstag.io.texts import listed_texts
from fstag.web.labelling.doubts import doubt
from fstag.web.labelling.priority import Priority
from fstag.web.labelling.shapes import Marks
from fstag.web.labelling.store import Store
from fstag.web.labelling.texts import PAGE_CHARACTERS, Input
from tests.tiny import spans_of, toy_examples

TEXTS = ["fly to oslo", "is it hot in lima today", "thanks that is all"]


def post(server, path, status=200, **body):
    answer = server.client.post(f"/page/{path}", content=json.dumps(body))
    assert answer.status_code == status, answer.text
    return answer.json()


def state(server):
    return server.client.get("/page/state").json()


def marks(markup, intent=None):
    return markup and Marks.of(parse_markup(markup)).model_dump() | {"intent": intent}


def accept(server, markup, stored=None, proposed=None, intent=None, status=200):
    body = {"marks": marks(markup, intent), "stored": marks(stored), "proposed": marks(proposed)}
    return post(server, "accept", status, text=parse_markup(markup).text, **body)


def rename(server, name, new_name, status=200, **fields):
    [seen] = [label for label in state(server)["labels"] if label["name"] == name]
    return post(server, "save-label", status, seen=seen, label=seen | {"name": new_name} | fields)


def undo(server):
    return post(server, "undo", id=state(server)["undo"]["id"])


def saved(output):
    return [to_markup(example) for example in load_examples(output)] if output.read_text() else []


def counts(server):
    return [(label["name"], label["count"]) for label in state(server)["labels"]]


def test_an_example_is_synced_before_the_answer(run_page, output, monkeypatch):
    server, synced, fsync = run_page(TEXTS), [], os.fsync
    monkeypatch.setattr(os, "fsync", lambda descriptor: (synced.append(os.fstat(descriptor).st_ino), fsync(descriptor)))
    accept(server, "fly to [oslo](city)", intent="travel")
    assert synced[:2] == [output.stat().st_ino, output.parent.stat().st_ino]
    assert load_examples(output) == [Example("fly to oslo", (Span(7, 11, "city"),), domain="travel", intent="travel")]


def test_a_full_disk_is_reported_and_changes_nothing(run_page, output, monkeypatch):
    server = run_page(TEXTS)
    accept(server, "fly to [oslo](city)")

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert "examples.jsonl: No space" in accept(server, "thanks that is all", status=500)["error"]
    assert saved(output) == ["fly to [oslo](city)"] and state(server)["examples"] == 1
    assert accept(server, "thanks that is all")["examples"] == 2


def test_every_text_is_offered_once_and_skips_come_back(run_page):
    texts = [*TEXTS, "Fly to  Oslo", "fly to oslo!", "", "half \ud83d", "la " * PAGE_CHARACTERS]
    server, offered = run_page(texts), []
    post(server, "skip", text=(skipped := "thanks that is all"))
    while card := post(server, "next"):
        offered.append(card["text"])
        accept(server, card["text"])
    assert sorted(offered) == ["fly to oslo", "fly to oslo!", "is it hot in lima today"]
    assert post(server, "bring-back")["pool"]["left"] == 1 and post(server, "next")["text"] == skipped
    with pytest.raises(InputError, match="no text to label"):
        Input("texts", listed_texts(["", " "]))


def test_the_same_command_resumes(run_page):
    given = {"labels": {"date": "a day", "city": {"patterns": ["lima"]}}, "support": ["go to [rome](city)"]}
    server = run_page(TEXTS, **given)
    post(server, "add-labels", names=["airline"])
    accept(server, "fly to [oslo](city)", proposed="fly [to](date) [oslo](city)")
    post(server, "skip", text="thanks that is all")
    before = rename(server, "city", "town", description="a place")
    server.stop()

    server = run_page(TEXTS, **given)
    after = state(server)
    assert counts(server) == [("date", 0), ("town", 2), ("airline", 0)]
    assert [label["description"] for label in after["labels"]] == ["a day", "a place", None]
    assert after["trials"] == [{"proposed": 2, "marked": 1, "right": 1, "needed_fixing": True}]
    assert (after["version"], after["pool"]["skipped"], after["pool"]["left"]) == (before["version"], 1, 1)
    assert post(server, "next")["proposed"] == marks("is it hot in [lima](town) today")


def test_an_existing_files_rows_keep_their_keys(run_page, output):
    span = {"start": 7, "end": 11, "label": "city", "by": "import"}
    untouched = '{ "id":1.10, "text": "thanks that is all", "spans": [] }'
    rows = [
        {"id": 7, "text": "fly to oslo now", "spans": [span], "meta": {"source": "chat"}, "domain": "trips"},
        {"id": 8, "tokens": ["go", "to", "rome"], "ner_tags": ["O", "O", "B-city"], "labels": ["checked"]},
        "go to [lima](city)",
    ]
    output.write_bytes(("\ufeff" + "\r\n".join([untouched, *map(json.dumps, rows)])).encode())
    output.chmod(0o600)
    server = run_page(TEXTS)
    accept(server, "fly to [oslo](city) [now](date)", stored="fly to [oslo](city) now")
    rename(server, "city", "town")
    lines = output.read_text().splitlines()
    first, second = map(json.loads, lines[1:3])
    assert lines[0] == untouched and output.stat().st_mode & 0o777 == 0o600
    assert first == rows[0] | {"spans": [span | {"label": "town"}, {"start": 12, "end": 15, "label": "date"}]}
    assert second.keys() == {"id", "tokens", "labels", "text", "spans"} and second["labels"] == ["checked"]
    assert saved(output)[1:] == ["fly to [oslo](town) [now](date)", "go to [rome](town)", "go to [lima](town)"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "fly to oslo", "label": [[7, 11, "city"]]}', "doccano.*--support"),
        ('{"text": "fly to oslo", "spans": [], "answer": "reject"}', "prodigy.*--support"),
        ('{"id": 1, "text": "fly to oslo"}', "not labelled yet"),
        ('{"text": "fly to', "line 1: this is not one whole JSON value"),
    ],
)
def test_a_file_that_could_not_be_added_to_is_refused(output, line, cause):
    output.write_text(line)
    with pytest.raises(InputError, match=cause):
        Store(output)
    assert output.read_text() == line


def test_two_servers_on_one_file_lose_nothing(run_page, output):
    servers = [run_page(TEXTS), run_page(TEXTS)]
    markups = [f"fly to [oslo](city) {number}" for number in range(24)]
    with ThreadPoolExecutor(6) as threads:
        list(threads.map(accept, servers * 12, markups))
    assert sorted(saved(output)) == sorted(markups)


def test_a_stale_tab_overwrites_nothing(run_page, output):
    server = run_page(TEXTS)
    step = accept(server, "fly to [oslo](city)")["undo"]["id"]
    assert accept(server, "fly to [oslo](city)")["undo"]["id"] == step  # the same again is no conflict
    accept(server, "fly to [oslo](date)", status=409)
    accept(server, "[thanks](greeting) that is all", status=409)
    post(server, "delete", 409, text="fly to oslo", stored=marks("fly to oslo"))
    other_project = server.client.post("/page/skip", json={"text": TEXTS[1]}, headers={"fstag-project": "other"})
    assert other_project.status_code == 409
    with output.open("a") as stream:
        stream.write('"go to [rome](city)"\n')
    post(server, "undo", 409, id=step)
    assert saved(output) == ["fly to [oslo](city)", "go to [rome](city)"]


def test_each_change_is_undone_and_redone_to_the_byte(run_page, output):
    output.write_text('{"id": 1, "text": "go to rome", "spans": [[6, 10, "city"]]}\n')
    server = run_page(TEXTS)
    changes = [
        lambda: post(server, "mark", text="fly to oslo", spans=marks("fly to [oslo](city)")["spans"]),
        lambda: accept(server, "fly to [oslo](city)", proposed="fly to oslo"),
        lambda: accept(server, "fly to [oslo](date)", stored="fly to [oslo](city)"),
        lambda: post(server, "skip", text=TEXTS[1]),
        lambda: post(server, "add-labels", names=["dish", "drink"]),
        lambda: rename(server, "city", "town"),
        lambda: post(server, "delete", text="go to rome", stored=marks("go to [rome](town)")),
        lambda: post(server, "remove-label", name="date"),
    ]
    snapshots = []
    for change in changes:
        snapshots.append((output.read_bytes(), state(server)["revision"]))
        assert change()["revision"] != snapshots[-1][1]
    assert saved(output) == ["fly to oslo"] and counts(server) == [("town", 0), ("dish", 0), ("drink", 0)]
    last = output.read_bytes(), state(server)["revision"]
    for snapshot in reversed(snapshots):
        undone = undo(server)
        assert (output.read_bytes(), undone["state"]["revision"]) == snapshot
    assert undone["text"] == "fly to oslo" and undone["state"]["undo"] is None
    for snapshot in [*snapshots[1:], last]:
        redone = post(server, "redo", id=state(server)["redo"]["id"])
        assert (output.read_bytes(), redone["state"]["revision"]) == snapshot


def test_unaccepted_marks_outlast_a_restart_and_a_rename_and_the_notes_hold_no_text(run_page, output):
    server = run_page(TEXTS)
    version = state(server)["version"]
    assert post(server, "mark", text=TEXTS[1], **marks("is it hot in [lima](city) today"))["version"] == version
    rename(server, "city", "town")
    server.stop()
    assert "lima" not in output.with_name(".examples.jsonl.notes").read_text() and not output.exists()
    assert post(run_page(TEXTS), "next")["marks"] == marks("is it hot in [lima](town) today")


def test_slips_are_refused_before_they_reach_the_file(run_page, output):
    server = run_page(TEXTS)
    accept(server, "fly to [oslo](city)", intent="book_flight")
    assert "differ only in spelling" in post(server, "add-labels", 400, names=["City"])["error"]
    assert "exists" in rename(server, "date", "city", status=400)["error"]
    assert "control" in post(server, "add-labels", 400, names=["a\x1b[0m"])["error"]
    assert "limit" in post(server, "add-labels", 400, names=[f"n{number}" for number in range(500)])["error"]
    accept(server, "thanks that is all", intent="Book flight", status=400)
    post(server, "accept", 400, text="a", marks={"spans": [{"start": 0, "end": 5, "label": "city"}]})
    assert saved(output) == ["fly to [oslo](city)"] and counts(server) == [("city", 1), ("date", 0)]


def test_the_given_support_is_used_and_corrected_but_not_copied(run_page, output):
    server = run_page(TEXTS, labels=(), support=["fly to [oslo](city)", "go [today](date)"])
    assert state(server)["pool"]["left"] == 2 and not output.exists()
    post(server, "delete", 400, text="go today", stored=marks("go [today](date)"))
    accept(server, "fly to [oslo](date)", stored="fly to [oslo](city)")
    assert saved(output) == ["fly to [oslo](date)"] and counts(server) == [("city", 0), ("date", 2)]
    assert [found["text"] for found in post(server, "examples", words="OSLO")["examples"]] == ["fly to oslo"]


def test_a_model_that_needs_examples_predicts_a_label_once_it_has_one(run_page, make_tagger):
    server = run_page(TEXTS, tagger=make_tagger(backend="torch", threshold=0.01).tagger)
    assert post(server, "next")["proposed"]["spans"] == []
    accept(server, "thanks that is all")
    assert post(server, "next")["proposed"]["spans"] == []
    assert [label["predicted"] for label in accept(server, "fly to [oslo](city)")["labels"]] == [True, False]
    assert {span["label"] for span in post(server, "next")["proposed"]["spans"]} == {"city"}
    assert server.client.get("/health").json()["labels"] == ["city"]


def test_intents_are_proposed_once_their_encoder_is_there(run_page):
    server = run_page(TEXTS)
    accept(server, "fly to [oslo](city)", intent="travel")
    accept(server, "thanks that is all", intent="goodbye")
    deadline = time.monotonic() + 60
    while not (intent := post(server, "open", text="Thanks that is all")["proposed"]["intent"]):
        assert time.monotonic() < deadline and not state(server)["problems"]
    assert intent == "goodbye"


def test_doubt_counts_contradictions_and_misses_of_labels_that_the_rest_know():
    example = parse_markup("fly to [oslo](city) with [sas](airline) today")

    def found(*spans):
        return [
            {"start": start, "end": end, "entity_group": label, "score": score} for start, end, label, score in spans
        ]

    known = {"city", "date"}
    assert doubt(example, found((7, 11, "city", 0.9)), known) == 0
    assert doubt(example, found((7, 11, "city", 0.9), (17, 20, "city", 0.9)), known) == 0
    assert doubt(example, found((7, 11, "city", 0.9), (21, 26, "date", 0.8)), known) == 0.8
    assert doubt(example, found((7, 11, "date", 0.7)), known) == 0.7
    assert doubt(example, [], known) == 0.5


def test_an_example_that_the_rest_disagree_with_is_listed_until_it_is_confirmed(run_page):
    server = run_page(TEXTS, labels={"code": {"patterns": [r"\d{3}"]}})
    for number in range(100, 112):
        accept(server, f"gate [{number}](code)")
    accept(server, "gate 999")
    expected = [(listed["text"], listed["expected"]) for listed in post(server, "doubts")]
    assert expected == [("gate 999", marks("gate [999](code)"))]
    accept(server, "gate 999", stored="gate 999")
    assert post(server, "doubts") == []


def test_slow_work_waits_for_urgent_work():
    priority, events = Priority(), []
    with priority.urgent():
        slow = threading.Thread(target=lambda: events.append(priority.wait_for_turn()))
        slow.start()
        slow.join(0.3)
        events.append("urgent")
    slow.join()
    priority.stop()
    assert events == ["urgent", True] and not priority.wait_for_turn()


def test_the_table_has_every_row_and_the_users_own_marks(run_page):
    rows = [{"id": "007", "text": "fly to oslo"}, {"id": "=1+1", "text": ""}, {"id": "3", "text": "fly to oslo"}]
    server = run_page([*rows, {"id": "4", "text": "fly on"}], labels={"city": None, "date": {"patterns": ["fly"]}})
    accept(server, "fly to [oslo](city)")

    def download(format):
        table = post(server, "table", format=format)["table"]
        while not (table["ready"] or table["error"]):
            table = state(server)["table"]
        assert table["name"] == f"texts-tagged.{format}"
        return server.client.get("/page/table").content

    table = list(csv.DictReader(io.StringIO(download("csv").decode("utf-8-sig"))))
    assert [(row["text"], row["city"], row["date"]) for row in table] == [
        ("fly to oslo", "oslo", ""),
        ("", "", ""),
        ("fly to oslo", "oslo", ""),
        ("fly on", "", "fly"),
    ]
    sheet = openpyxl.load_workbook(io.BytesIO(download("xlsx"))).active
    assert [cell.value for cell in sheet["A"]] == ["id", "007", "=1+1", "3", "4"]


def test_the_saved_tagger_loads_and_replaces_no_other_folder(run_page, output, bare_tagger):
    taken = output.with_name("examples-tagger")
    taken.mkdir()
    server = run_page(TEXTS, tagger=bare_tagger.bind(threshold=0.01))
    for markup in dict.fromkeys(toy_examples(4)):
        accept(server, markup)
        folder = post(server, "save-tagger")["saved_tagger"]["folder"]
    assert folder == f"{taken}-2" and not any(taken.iterdir())
    loaded = pipeline("few-shot-tagging", model=folder, backend="torch")
    served = server.client.post("/tag", json={"inputs": TEXTS[1]}).json()
    assert served and loaded(TEXTS[1]) == [pytest.approx(entity) for entity in served]


def test_the_page_refuses_foreign_hosts_and_origins(run_page, output):
    client = run_page(TEXTS).client
    body = {"text": TEXTS[0], "marks": {}}
    for header in ({"host": "example.org"}, {"origin": "http://example.org"}):
        assert client.get("/page/state", headers=header).status_code == 403
        assert client.post("/page/accept", json=body, headers=header).status_code == 403
    policy = client.get("/").headers["content-security-policy"]
    assert not output.exists() and "default-src 'none'" in policy and "unsafe" not in policy


def test_only_the_options_that_the_page_changed_outweigh_the_commands(run_page):
    server = run_page(TEXTS, labels={"date": {"type": "date", "description": "a day", "required": True}})
    rename(server, "date", "due", required=False, many=False)
    server.stop()
    [label] = state(run_page(TEXTS, labels={"date": {"type": "time", "description": "an hour", "required": True}}))[
        "labels"
    ]
    options = [label[option] for option in ("name", "description", "type", "many", "required")]
    assert options == ["due", "an hour", "time", False, False]


def test_every_mention_of_a_fields_one_value_is_proposed_and_no_rival(run_page):
    server = run_page(TEXTS, labels={"city": {"many": False, "patterns": ["oslo|lima"]}})
    assert post(server, "open", text="oslo or lima or oslo")["proposed"] == marks(
        "[oslo](city) or lima or [oslo](city)"
    )


@pytest.mark.parametrize("accepted", ["fly to [oslo](city)", "[fly](date) to oslo"], ids=["as foreseen", "otherwise"])
def test_looking_ahead_changes_nothing_and_the_next_proposal_is_the_new_taggers(
    run_page, bare_tagger, output, accepted
):
    server = run_page(TEXTS, tagger=bare_tagger.bind(threshold=0.01))
    before = state(server)["revision"]
    post(server, "look-ahead", text="fly to oslo", marks=marks("fly to [oslo](city)"))
    assert state(server)["revision"] == before and not output.exists()
    accept(server, accepted)
    card = post(server, "next")
    fresh = bare_tagger(card["text"], support=[accepted], labels=["city", "date"], threshold=0.01)
    assert fresh and [tuple(span.values()) for span in card["proposed"]["spans"]] == spans_of(fresh)
