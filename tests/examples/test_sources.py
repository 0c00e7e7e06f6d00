import gzip
import json
import os
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from recipes.sources import documents, matching, selection
from recipes.sources.__main__ import main
from recipes.sources.catalogue import CATALOGUE
from recipes.sources.clones import Clone
from recipes.sources.converters import CONVERTERS
from recipes.sources.labels import plain_words
from recipes.sources.rows import Row, make_row, read_rows, write_rows
from recipes.sources.tokens import aligned_row, token_row

from fstag.core.examples import Span

BFCL = "berkeley-function-call-leaderboard/bfcl_eval/data"


def marked(row):
    text = row.text
    for start, end, label in reversed(row.spans):
        text = f"{text[:start]}[{text[start:end]}]({label}){text[end:]}"
    return text


def fake_clone(data, name, files):
    clone = Clone(data, CATALOGUE[name])
    for path, content in files.items():
        (clone.folder / path).parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, bytes):
            content = (content if isinstance(content, str) else json.dumps(content)).encode()
        (clone.folder / path).write_bytes(content)
    return clone


def run(data, *arguments):
    main(["--data", str(data), *arguments])


def written(data, name):
    return [json.loads(line) for line in gzip.decompress((data / f"spans/{name}.jsonl.gz").read_bytes()).splitlines()]


def work_orders(data, *texts):
    orders = [{"tokens": text.split(), "entities": [{"start": 0, "end": 1, "type": "Act/Repair"}]} for text in texts]
    return fake_clone(data, "train/maintie", {"data/gold_release.json": orders})


def test_every_corpus_has_a_converter_and_each_repository_one_commit():
    assert list(CONVERTERS) == list(CATALOGUE)
    sources = CATALOGUE.values()
    assert len({(source.repository, source.commit) for source in sources}) == len({s.repository for s in sources})


def test_nothing_scored_on_or_without_a_licence_may_be_trained_on():
    for name, source in CATALOGUE.items():
        if name.startswith(("dev/", "intents/")) or source.licence == "None stated":
            assert source.evaluation_only, name


@pytest.mark.parametrize(
    "name, label", [("SportsTeam", "sports team"), ("HTMLTag", "html tag"), ("US_ZIP-code", "us zip code")]
)
def test_type_names_become_plain_words(name, label):
    assert plain_words(name) == label


def test_of_overlapping_spans_the_longest_then_the_first_is_kept():
    spans = [Span(1, 4, "short"), Span(1, 10, "zone"), Span(1, 10, "area"), Span(10, 15, "verb"), Span(15, 16, "blank")]
    assert marked(make_row(" New Delhi wins ", spans, "news")) == "[New Delhi](zone) [wins](verb)"


def test_spacing_is_restored_round_punctuation():
    tokens = [
        "``",
        "Ana",
        "'s",
        "well",
        "-",
        "known",
        "cafe",
        "''",
        "-LRB-",
        "$",
        "5",
        "-RRB-",
        "is",
        "n't",
        "open",
        ".",
    ]
    row = token_row(tokens, [Span(1, 2, "person"), Span(9, 11, "price")], "news", glue=["-"])
    assert marked(row) == "\"[Ana](person)'s well-known cafe\" ([$5](price)) isn't open."


def test_the_source_text_is_kept_only_if_the_tokens_spell_it():
    tokens, spans = ["to", "Oslo", "!"], [Span(1, 2, "city")]
    assert marked(aligned_row("to  Oslo !", tokens, spans, "trips")) == "to  [Oslo](city) !"
    assert marked(aligned_row("to old Oslo !", tokens, spans, "trips")) == "to [Oslo](city)!"


def test_a_document_is_not_cut_inside_a_span_or_after_an_abbreviation():
    rows = documents.cut("See Fig. A now. Yahoo! News ran it.", [Span(16, 27, "site")], "web", documents.SENTENCE_END)
    assert list(map(marked, rows)) == ["See Fig. A now.", "[Yahoo! News](site) ran it."]


def test_a_value_is_not_found_inside_a_word_or_a_number():
    assert matching.whole_words("5 at 5:30, 1.5 or A5", 5) == [(0, 1)]
    assert matching.substrings("15分と5分", 5) == [(4, 5)]


def test_selection_drops_unusable_rows_and_limits_those_without_spans(monkeypatch):
    labelled = [Row(f"pump {number}", (Span(0, 4, "part"),), "plant") for number in range(30)]
    plain = [Row(f"note {number}", (), "plant") for number in range(30)]
    unusable = [Row(text, (), "plant") for text in ("", "x" * 1001, "caf\ufffd", "pump 0")]
    rows = labelled + plain + unusable
    assert set(selection.select(rows, limit_unlabelled=False)) == set(labelled + plain)
    kept = selection.select(rows, limit_unlabelled=True)
    assert len(kept) == 40 and set(labelled) < set(kept)
    monkeypatch.setattr(selection, "MAX_ROWS", 7)
    assert selection.select(rows, limit_unlabelled=True) == kept[:7]


def top_table(*parses):
    return "header\n" + "".join(f"\t\t{parse}\t\tweather\n" for parse in parses)


def bfcl_files(*texts):
    parts = "multiple parallel parallel_multiple live_simple live_multiple live_parallel live_parallel_multiple"
    files = {f"{BFCL}/{folder}BFCL_v4_{part}.json": "" for folder in ("", "possible_answer/") for part in parts.split()}
    function = {"name": "getRain", "parameters": {"properties": {"city": {"description": "Where."}}}}
    call = {"getRain": {"city": ["Oslo, NO"], "day_count": [3.0], "metric": [True]}}
    requests = [{"id": text, "question": [[{"content": text}]], "function": [function]} for text in texts]
    answers = [{"id": text, "ground_truth": [call]} for text in texts]
    return files | {
        f"{BFCL}/BFCL_v4_simple_python.json": "\n".join(map(json.dumps, requests)),
        f"{BFCL}/possible_answer/BFCL_v4_simple_python.json": "\n".join(map(json.dumps, answers)),
    }


SAMPLES = {
    # The offsets count CRLF as one character, and the last line's mention skips a word.
    "train/wetlab": (
        {
            "train/a.txt": "Stir gently\r\nWait 5 min\r\nSpin it down",
            "train/a.ann": "T1\tAction 0 4\tStir\nT2\tMisc 5 11\tgently\nT3\tTime 17 22\t5 min\n"
            "T4\tAction 23 27;31 35\tSpin down\n",
        },
        ["[Stir](action) gently", "Wait [5 min](duration)"],
    ),
    "train/chia": (
        {
            "chia_without_scope/a.txt": "asthma\nunwilling\nother",
            "chia_without_scope/a.ann": "T1\tCondition 0 6\tasthma\nT2\tNon-query-able 7 16\tunwilling\n",
        },
        ["[asthma](medical condition)"],
    ),
    "train/fewnerd_b": (
        {"data/fewnerd/big_test.txt": "Lake\tI-location_bodiesofwater\nVan\tI-location_bodiesofwater\n.\tO\n"},
        ["[Lake Van](body of water)."],
    ),
    "train/broad_twitter": (
        {"a.conll": "@\tB-PER\nana\tB-PER\n&amp;\tO\n#\tO\nOslo\tB-LOC\n"},
        ["[@ana](person) & [#Oslo](location)"],
    ),
    "train/citations": (
        {
            "res/parser/core.xml": "<a><b><author>Berg, A.</author><book-title>On\n Ice,</book-title></b></a>",
            "res/parser/gold.xml": "<a/>",
        },
        ["[Berg, A](author). [On Ice](book title),"],
    ),
    "train/home_assistant": (
        {
            "tests/en/HassTurnOn/a.yaml": "tests:\n- sentences: [light the Hall, hall to hall, light it]\n"
            "  slots: {area: hall, color: red}\n"
        },
        ["light the [Hall](area)"],
    ),
    "train/qamr": (
        {
            "data/wiki-sentences.tsv": "a:1\tAna sold fish .\nWiki1k:wikinews:844279:0:0\tIt rained .\n",
            "data/filtered/dev.tsv": "a:1\t\t\t\t\tWho sold?\t0\tv:0\na:1\t\t\t\t\tSold what?\t2\tv:1\n",
            "data/filtered/test.tsv": "Wiki1k:wikinews:844279:0:0\t\t\t\t\tWhat rained?\t0\tv:0\n",
        },
        ["[Ana](Who sold?) sold fish."],
    ),
    "train/bfcl": (
        bfcl_files("Rain in oslo for 3 days, true?", "Oslo or Oslo?"),
        ["Rain in [oslo](city) for [3](day count) days, true?"],
    ),
    "dev/topv2": (
        {"Dataset/Human Annotated Data/a.tsv": top_table("[IN:A go [SL:TO_PLACE my [SL:KIND gym ] ] ]", "[IN:A open")},
        ["go [my gym](to place)"],
    ),
    "dev/mit_movie": (
        {"data/mit-movie/engtrain.bio.txt": "a\tO\nsad\tB-GENRE\n", "data/mit-movie/engtest.bio.txt": "up\tB-TITLE\n"},
        ["a [sad](GENRE)", "[up](TITLE)"],
    ),
    "dev/nlupp_banking": (
        {"nlupp/data/banking/fold0.json": [{"text": "by May", "slots": {"date_to": {"span": [3, 6]}}}, {"text": "hi"}]},
        ["by [May](date_to)", "hi"],
    ),
    "dev/restaurants8k": (
        {
            "span_extraction/restaurant8k/train_0.json": [{"userInput": {"text": "hi"}}],
            "span_extraction/restaurant8k/test.json": [
                {"userInput": {"text": "Ana here"}, "labels": [{"slot": "first_name", "valueSpan": {"endIndex": 3}}]}
            ],
        },
        ["hi", "[Ana](first_name) here"],
    ),
    "multilingual/xsid": (
        {"data/xSID-0.7/ja.test.conll": "# text = 明日 雨\n1\t明日\tweather/a\tB-datetime\n2\t雨\tweather/a\tO\n"},
        ["[明日](date time)雨"],
    ),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_a_made_up_sample_converts(tmp_path, name):
    files, wanted = SAMPLES[name]
    assert list(map(marked, CONVERTERS[name](fake_clone(tmp_path, name, files)))) == wanted


def test_the_command_writes_rows_and_descriptions(tmp_path):
    fake_clone(tmp_path, "train/bfcl", bfcl_files("Oslo?"))
    fake_clone(tmp_path, "multilingual/xsid", SAMPLES["multilingual/xsid"][0])
    run(tmp_path, "bfcl|xsid")
    assert written(tmp_path, "train/bfcl") == [
        {"text": "Oslo?", "spans": [{"start": 0, "end": 4, "label": "city"}], "domain": "get rain"}
    ]
    assert json.loads((tmp_path / "spans/train/bfcl.descriptions.json").read_text()) == {"get rain": {"city": "Where."}}
    assert [(row["domain"], row["lang"]) for row in written(tmp_path, "multilingual/xsid")] == [("weather", "ja")]


@pytest.mark.parametrize("runs", [["maintie|banking77"], ["banking77", "maintie"], ["maintie", "banking77"]])
def test_test_text_is_kept_out_of_training_in_any_order_of_runs(tmp_path, runs):
    work_orders(tmp_path, "replace my card", "fix the pin", "oil the pump")
    test, train = "text,category\nReplace my card!,lost_card\n", "text,category\nfix the pin,pin\n"
    fake_clone(tmp_path, "intents/banking77", {"banking_data/test.csv": test, "banking_data/train.csv": train})
    for pattern in runs:
        run(tmp_path, pattern)
    assert {row["text"] for row in written(tmp_path, "train/maintie")} == {"fix the pin", "oil the pump"}
    intents = {(row["intent"], row["split"]) for row in written(tmp_path, "intents/banking77")}
    assert intents == {("lost card", "test"), ("pin", "train")}


def test_missing_clones_get_one_message_before_anything_is_written(tmp_path):
    work_orders(tmp_path, "oil the pump")
    with pytest.raises(SystemExit) as stop:
        run(tmp_path, "maintie|redocred")
    assert str(stop.value).splitlines()[1:] == [
        "  tonytan48/Re-DocRED at commit ccfb54f",
        "  thunlp/FewRel at commit 278a231",
    ]
    assert not (tmp_path / "spans").exists()


@pytest.mark.parametrize(
    "pattern, message",
    [("wetlab", r"has no train/\*.ann .* 1f51ae6"), ("(", "not a regular expression"), ("zzz", "train/wetlab")],
)
def test_mistakes_are_named(tmp_path, pattern, message):
    fake_clone(tmp_path, "train/wetlab", {"README.md": ""})
    with pytest.raises(SystemExit, match=message):
        run(tmp_path, pattern)


def test_the_git_commands_give_the_named_commit_and_another_is_refused(tmp_path, monkeypatch, capsys):
    upstream, data = tmp_path / "upstream", tmp_path / "my data"
    folder = work_orders(upstream, "oil the pump").folder
    # Git reads GitHub's addresses from the upstream folder instead.
    settings = (
        f'[url "{upstream.as_uri()}/"]\ninsteadOf = https://github.com/\n[user]\nname = a\nemail = a@example.org\n'
    )
    (tmp_path / "gitconfig").write_text(settings)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))

    def shell(commands, place=folder):
        return subprocess.run(commands, shell=True, cwd=place, check=True, capture_output=True, text=True).stdout

    commit = shell("git init -q && git add . && git commit -qm first && git rev-parse --short HEAD").strip()
    work_orders(upstream, "a later order")
    shell("git commit -qam second")
    monkeypatch.setitem(CATALOGUE, "train/maintie", replace(CATALOGUE["train/maintie"], commit=commit))

    run(data, "--git-commands", "maintie")
    shell(capsys.readouterr().out)
    run(data, "maintie")
    assert [row["text"] for row in written(data, "train/maintie")] == ["oil the pump"]
    shell("git checkout -q origin/HEAD", data / "nlp-tlp/maintie")
    with pytest.raises(SystemExit, match=f"is not at commit {commit}"):
        run(data, "maintie")


@pytest.mark.parametrize("name", ["train/maintie", "train/wordnet_definitions", "multilingual/ronec", "intents/hwu64"])
def test_converted_files_read_and_write_back_unchanged(tmp_path, name):
    path = Path(os.environ.get("FSTAG_DATA", tmp_path), f"spans/{name}.jsonl.gz")
    if not path.exists():
        pytest.skip("FSTAG_DATA has no converted corpora")
    write_rows(tmp_path / "copy.jsonl.gz", read_rows(path))
    assert gzip.decompress((tmp_path / "copy.jsonl.gz").read_bytes()) == gzip.decompress(path.read_bytes())
