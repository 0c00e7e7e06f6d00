import json

import pytest
from benchmarks import papers, tables
from benchmarks.accuracy import calibration_error
from benchmarks.folds import DOMAINS, Fold

import fstag
from fstag.data.markup import parse_markup
from fstag.data.rows import in_domain
from tests.tiny import ROOT, toy_examples


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Toy episodes in the place and layout of the official ones."""
    folder = tmp_path_factory.mktemp("data")
    snips = folder / "AtmaHou/PromptSlotTagging/original_data/snips"
    for number, domain in enumerate(DOMAINS["snips"], 1):
        examples = [in_domain(parse_markup(each), domain) for each in toy_examples(40, seed=number)]
        for shots, name in (
            (1, f"xval_snips/snips_test_{number}"),
            (5, f"xval_snips_shot_5/snips-test-{number}-shot-5"),
        ):
            (snips / name).parent.mkdir(parents=True, exist_ok=True)
            fstag.write_episodes(
                fstag.build_episodes(examples, shots=shots, episodes=2, queries=3), snips / f"{name}.json"
            )
    return folder


def test_a_fold_trains_on_neither_its_test_nor_its_validation_domain(data):
    fold = Fold(data, "snips", "Cr")
    seen = [{each.domain for each in part} for part in (fold.test(5), fold.validation(), fold.sources(1))]
    assert seen == [{"Cr"}, {"We"}, {"Mu", "Pl", "Bo", "Se", "Re"}]


def test_the_runner_at_toy_size_runs_every_system_once(data, encoder, tmp_path, monkeypatch):
    results, glove = tmp_path / "results.json", tmp_path / "glove.txt"
    glove.write_text("oslo 0.1 0.2\nto 0.3 -0.1\n")
    arguments = ["minilm", "--data", data, "--encoder", encoder(), "--domains", "We", "--steps", 2, "--episodes", 1]
    arguments = list(
        map(str, [*arguments, "--precision", "no", "--glove", glove, "--results", results, "--runs", tmp_path])
    )
    papers.main(arguments)
    papers.main([*arguments, "--systems", papers.ADAPTED])
    rows = json.loads(results.read_text())
    systems = [*papers.PLANS["minilm"].systems, papers.ADAPTED]
    assert [(row["system"], row["shots"]) for row in rows] == [
        (system, shots) for system in systems for shots in (1, 5)
    ]
    assert all(
        {"benchmark", "domain", "f1", "encoder", "episodes", "steps", "seed", "minutes"} <= row.keys() for row in rows
    )
    assert "| Bi-LSTM (GloVe (glove.txt)) |" in tables.tables(rows) and "tag bigram" in tables.tables(rows)
    monkeypatch.setattr(papers, "prepare", lambda *arguments: pytest.fail("a finished row ran again"))
    papers.main(arguments)


def test_the_manual_shows_the_stored_results():
    assert tables.tables(papers.read_rows(papers.RESULTS)) in (ROOT / "docs" / "papers.md").read_text("utf-8")


def test_calibration_error():
    scored = [(0.95, True), (0.95, False), (0.25, False), (0.25, True), (1.0, True)]
    assert calibration_error(scored) == pytest.approx((abs(2.9 - 2) + abs(0.5 - 1)) / 5)
