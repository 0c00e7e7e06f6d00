import json
import re
from dataclasses import replace
from importlib import import_module
from itertools import combinations, product
from operator import attrgetter

import pytest
import torch
import yaml
from benchmarks import papers, published, scoring, span_choice, systems, tables
from benchmarks.accuracy import calibration_error
from benchmarks.folds import DOMAINS, OPEN_NER, Fold

import fstag
from fstag.core.examples import Span
from fstag.core.markup import parse_markup
from fstag.core.rows import in_domain, to_examples
from fstag.episodes.sampling import sample_episodes
from tests.tiny import ROOT, toy_examples


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Toy episodes in the place and layout of the official ones."""
    folder = tmp_path_factory.mktemp("data")
    places = {"snips": "AtmaHou/PromptSlotTagging/original_data/snips", "ner": "Yegiri/FewShotTagging/ACL2020data"}
    for benchmark, domain in [*product(["snips"], DOMAINS["snips"]), *product(["ner"], OPEN_NER)]:
        number = DOMAINS[benchmark].index(domain) + 1
        examples = [in_domain(parse_markup(text), domain) for text in toy_examples(40, seed=number)]
        for shots, name in (
            (1, f"xval_{benchmark}/{benchmark}_test_{number}.json"),
            (5, f"xval_{benchmark}_shot_5/{benchmark}-test-{number}-shot-5.json"),
        ):
            path = folder / places[benchmark] / name
            path.parent.mkdir(parents=True, exist_ok=True)
            fstag.write_episodes(sample_episodes(examples, shots, episodes=2, queries=3, seed=0), path)
    return folder


def test_a_fold_trains_on_neither_its_test_nor_its_validation_domain(data):
    fold = Fold(data, "snips", "Cr")
    seen = [{each.domain for each in part} for part in (fold.test(5), fold.validation(), fold.sources(1))]
    assert seen == [{"Cr"}, {"We"}, {"Mu", "Pl", "Bo", "Se", "Re"}]


@pytest.mark.slow
def test_the_runner_at_toy_size_runs_every_system_once(data, encoder, tmp_path, monkeypatch):
    results, glove = tmp_path / "results.json", tmp_path / "glove.txt"
    glove.write_text("oslo 0.1 0.2\nto 0.3 -0.1\n")
    arguments = ["minilm", "--data", data, "--encoder", encoder(), "--domains", "We", "--steps", 2, "--episodes", 1]
    arguments = list(
        map(str, [*arguments, "--precision", "no", "--glove", glove, "--results", results, "--runs", tmp_path])
    )
    papers.main(arguments)
    papers.main([*arguments, "--systems", systems.ADAPTED])
    rows = json.loads(results.read_text())
    names = [*papers.PLANS["minilm"].systems, systems.ADAPTED]
    assert [(row["system"], row["shots"]) for row in rows] == [(name, shots) for name in names for shots in (1, 5)]
    assert all(
        {"benchmark", "domain", "f1", "encoder", "episodes", "steps", "seed", "minutes"} <= row.keys() for row in rows
    )
    shown = tables.tables(rows)
    assert "| Bi-LSTM (GloVe (glove.txt)) |" in shown and "tag bigram" in shown
    assert all(shown.count(f"| {name} |") for name in names if name not in systems.STATIC)
    monkeypatch.setattr(papers, "prepare", lambda *arguments: pytest.fail("a finished row ran again"))
    papers.main(arguments)


def test_other_vectors_or_another_precision_get_rows_of_their_own(data, encoder, tmp_path):
    (tmp_path / "glove.txt").write_text("oslo 0.1 0.2\n")
    arguments = ["minilm", "--data", data, "--encoder", encoder(), "--systems", "Bi-LSTM", "MN", "--domains", "We"]
    arguments += ["--steps", 1, "--shots", 1, "--results", tmp_path / "results.json", "--runs", tmp_path, "--keep"]
    arguments += ["--precision", "bf16"]
    for more in ([], ["--glove", tmp_path / "glove.txt"], ["--precision", "no"]):
        papers.main(list(map(str, arguments + more)))
    assert [(row["encoder"], row["precision"]) for row in papers.read_rows(tmp_path / "results.json")] == [
        ("random vectors", "bf16"),
        (str(encoder()), "bf16"),
        ("GloVe (glove.txt)", "bf16"),
        ("random vectors", "no"),
        (str(encoder()), "no"),
    ]


def test_the_full_schedule_trains_every_weight_and_keeps_its_rows_apart(data, encoder, tmp_path, monkeypatch):
    train, used = fstag.train, []
    monkeypatch.setattr(fstag, "train", lambda *arguments: used.append(arguments[3]) or train(*arguments))
    arguments = ["bert", "--data", data, "--encoder", encoder(), "--systems", "KernelCRF", "--domains", "We"]
    arguments += ["--steps", 3, "--shots", 1, "--results", tmp_path / "results.json", "--runs", tmp_path, "--keep"]
    for more in ([], ["--full"]):
        papers.main(list(map(str, arguments + more)))
    assert len({row["plan"] for row in papers.read_rows(tmp_path / "results.json")}) == 2
    assert len(list(tmp_path.glob("*/config.json"))) == 2
    rates = [(each.low_rank, each.frozen_layers, each.encoder_rate, each.head_rate) for each in used]
    assert rates == [(16, 1, 1e-3, 1e-3), (0, 0, 1e-5, 1e-5)]


@pytest.fixture
def run_plan(data, encoder, tmp_path):
    """Runs a plan at toy size, and returns all rows so far."""

    def run(plan, *more):
        arguments = [plan, "--data", data, "--encoder", encoder(), "--steps", 1, "--episodes", 1, "--runs", tmp_path]
        papers.main(list(map(str, [*arguments, "--results", tmp_path / "results.json", *more])))
        return papers.read_rows(tmp_path / "results.json")

    return run


@pytest.fixture
def trainings(monkeypatch):
    """The arguments of each call of `fstag.train`."""
    train, calls = fstag.train, []
    monkeypatch.setattr(fstag, "train", lambda *arguments: calls.append(arguments) or train(*arguments))
    return calls


def test_plans_that_differ_only_in_their_batches_share_no_row(run_plan):
    for plan in ("bert", "bert-pairwise"):
        rows = run_plan(plan, "--systems", "MN", "--domains", "We", "--shots", 1)
    assert len({row["plan"] for row in rows}) == 2


def test_a_title_tells_any_two_schedules_apart(encoder):
    def training(plan):
        return papers.training_of(replace(plan, encoder=str(encoder())), "no", seed=0)

    first = papers.PLANS["bert"]
    plans = [*papers.PLANS.values(), replace(first, head_rate=1e-4), replace(first, all_layers=True)]
    for one, other in combinations(plans, 2):
        assert one.schedule != other.schedule or training(one) == training(other)
    deep = training(papers.PLANS["bert-deep"])
    assert (deep.frozen_layers, deep.dropout, deep.low_rank, deep.encoder_rate) == (0, True, 16, 3e-4)


def test_dcens_variants_are_compared_without_the_test_domain(run_plan, trainings, monkeypatch):
    monkeypatch.setattr(Fold, "test", lambda *arguments: pytest.fail("the test domain was read"))
    rows = run_plan("bert-dcen", "--domains", "We")
    assert {row["domain"] for row in rows} == {"Mu"} and all("validation episodes" in row["plan"] for row in rows)
    assert [row["shots"] for row in rows] == [1, 5] * 4 + [5, 1, 5]
    used = [
        (type(source).__name__, model.config.pairwise, settings.steps, settings.low_rank)
        for model, source, _, settings, _ in trainings
    ]
    assert used == [
        ("FreshEpisodes", False, 1, 16),
        ("FreshEpisodes", False, 1, 0),
        ("FixedEpisodes", False, 3, 16),
        ("FixedEpisodes", True, 3, 16),
        ("FixedEpisodes", False, 6, 16),
        ("FreshEpisodes", False, 1, 16),
    ]
    assert [settings.head_rate for *_, settings, _ in trainings] == [1e-5] * 5 + [1e-3]
    five_shot = trainings[-2]
    assert len(five_shot[1].batch(0, 0)[0].support) >= 5 and len(five_shot[4][0].support) >= 5
    assert all(f"| {name} |" in tables.tables(rows) for name in systems.DCEN_VARIANTS)
    assert "62.0 / –" not in tables.tables(rows), "the published figure is that of the fold which tests on Mu"


def test_dcen_can_be_both_pair_wise_and_trained_at_five_shots(run_plan, trainings):
    (row,) = run_plan("bert-deep-five-pairwise", "--domains", "We")
    model, source, _, _, validation = trainings[0]
    (episode,) = source.batch(0, 0)
    assert model.config.pairwise and row["shots"] == 5 and len(episode.query) <= 2
    assert len(episode.support) >= 5 and len(validation[0].support) >= 5
    row["plan"] = papers.PLANS["bert-deep-five-pairwise"].title
    shown = tables.main_tables([row | {"domain": domain, "f1": 81} for domain in DOMAINS["snips"]])
    assert f"| {systems.PAIRWISE_FIVE_SHOT_DCEN} |" in shown and "| **Mean** | – / 81.0 (– / 82.3) |" in shown


def test_evidence_learns_from_the_fold_alone(run_plan, trainings):
    rows = run_plan("bert-evidence", "--domains", "We")
    model, source, _, _, validation = trainings[0]
    assert isinstance(model, fstag.EvidenceCRFForFewShotTagging)
    assert {row["domain"] for row in source.summary} == {"Pl", "Bo", "Se", "Re", "Cr"}
    assert {episode.domain for episode in validation} == {"Mu"}
    assert [(row["shots"], row["threshold"]) for row in rows] == [(shots, model.config.threshold) for shots in (1, 5)]
    assert "| EvidenceCRF |" in tables.main_tables(
        [row | {"plan": papers.PLANS["bert-evidence"].title} for row in rows]
    )


def test_new_bundled_weights_replace_their_rows_and_rewrite_the_pages(data, make_model, tmp_path, monkeypatch):
    stored, pages = tmp_path / "results.json", {"MANUAL_PAGE": tmp_path / "a.md", "RESULTS_PAGE": tmp_path / "b.md"}
    stored.write_bytes(papers.RESULTS.read_bytes())
    for name, page in pages.items():
        page.write_text("<!-- tables -->\nold\n<!-- end -->")
        monkeypatch.setattr(tables, name, page)
    model = make_model("evidence")
    (tmp_path / "update.safetensors").write_text("other weights")
    monkeypatch.setattr(papers, "RESULTS", stored)
    monkeypatch.setattr(fstag, "pretrained", lambda name: tmp_path)
    monkeypatch.setattr(fstag, "load", lambda name: fstag.Tagger(model, backend="torch"))
    before = papers.read_rows(stored)
    papers.main(["ner-base", "--data", str(data), "--runs", str(tmp_path)])
    rows = papers.read_rows(stored)
    assert rows[:-4] == [row for row in before if row["system"] != systems.BUNDLED]
    assert [(row["domain"], row["shots"]) for row in rows[-4:]] == list(product(OPEN_NER, (1, 5)))
    assert tables.main_tables(rows) in pages["MANUAL_PAGE"].read_text("utf-8") and "`base`" in tables.main_tables(rows)
    assert tables.tables(rows) in pages["RESULTS_PAGE"].read_text("utf-8")


def test_marginals_take_the_threshold_that_is_best_on_validation(run_plan, trainings, monkeypatch):
    def scripted(predict, episodes):
        assert {episode.domain for episode in episodes} == {"Mu"}
        return type("Report", (), {"f1": -abs(predict.keywords["threshold"] - 0.3)})

    monkeypatch.setattr(span_choice, "score_episodes", scripted)
    (row,) = run_plan("bert-marginals", "--domains", "We", "--shots", 1)
    config = trainings[0][0].config
    assert row["threshold"] == config.threshold == 0.3
    assert (config.span_choice, config.tokenization) == ("marginals", "text")


@pytest.mark.slow
def test_the_rescorer_learns_from_the_source_domains_and_adapt_starts_from_it(run_plan, monkeypatch):
    fit, adapt, domains, adapted = span_choice.fit_rescorer, fstag.adapt, set(), []

    def watched(model, episodes, pools):
        domains.update(episode.domain for number in range(40) for episode in episodes.batch(number, 0))
        fit(model, episodes, 2)

    monkeypatch.setattr(span_choice, "fit_rescorer", watched)
    monkeypatch.setattr(fstag, "adapt", lambda tagger, **_: adapted.append(tagger.model) or adapt(tagger, steps=1))
    before, after = run_plan("bert-adapt", "--domains", "We", "--shots", 1)
    assert domains == {"Pl", "Bo", "Se", "Re", "Cr"}
    assert adapted[0].rescorer.output_weights.any()
    assert adapted[0].config.threshold == before["threshold"] == after["threshold"]


def test_ner_without_news_and_mixed_trains_on_the_other_domain_and_says_so(run_plan, trainings):
    (row,) = run_plan("ner-open", "--domains", "Wiki", "--shots", 1)
    _, source, _, _, validation = trainings[0]
    assert source.summary == [{"domain": "Social", "episodes": 1}] and "trained on the other of" in row["plan"]
    assert [episode.domain for episode in validation] == ["Social"]
    assert validation[0].query != source.batch(0, 0)[0].query
    with pytest.raises(SystemExit, match="without News and Mixed, run the plan ner-open"):
        run_plan("ner")


def test_a_kill_during_the_scoring_does_not_cost_the_training(run_plan, tmp_path, monkeypatch):
    arguments = ["bert", "--systems", "DCEN", "--domains", "We", "--shots", 1]
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(papers, "evaluate", lambda *arguments: 1 / 0)
        run_plan(*arguments)
    monkeypatch.setattr("fstag.training.loop.Steps", lambda *arguments: pytest.fail("it was trained again"))
    assert len(run_plan(*arguments)) == 1 and not list(tmp_path.glob("*/config.json"))


def test_wrong_data_gets_the_repository_and_commit_to_clone(tmp_path):
    for plan, wanted in (("simbert", "AtmaHou/PromptSlotTagging.*5926b0f"), ("ner-base", "Yegiri/.*56ce660")):
        with pytest.raises(SystemExit, match=f"^error: there is no .*git clone https://github.com/{wanted}$"):
            papers.main([plan, "--data", str(tmp_path), "--runs", str(tmp_path / "runs")])
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("capabilities, precision", [({"avx2": True}, "no"), ({"avx512_bf16": True}, "bf16")])
def test_bf16_is_the_default_only_where_the_hardware_has_it(monkeypatch, capabilities, precision):
    monkeypatch.setattr(papers, "DEVICE", torch.device("cpu"))
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: capabilities)
    assert papers.parse(["simbert", "--data", "."]).precision == precision


def assert_finds_the_same(predict, tagger, episodes):
    for episode in episodes:
        found = tagger([each.tokens for each in episode.query], support=episode.support, is_split_into_words=True)
        wanted = [[(each["start"], each["end"], each["entity_group"]) for each in spans] for spans in found]
        assert any(wanted) and predict(episode.schema, episode.query) == wanted


@pytest.mark.parametrize("kind", ["kernel", "dcen", "ltapnet"])
def test_the_runner_finds_what_the_pipeline_finds(data, make_tagger, kind):
    tagger, episodes = make_tagger(kind, backend="torch"), Fold(data, "snips", "We").test(1)
    assert_finds_the_same(scoring.predictor(tagger.model, "no", episodes[:1]), tagger, episodes)


def test_the_runner_finds_what_a_loaded_tagger_finds(data, make_tagger, tmp_path):
    make_tagger("evidence", backend="torch").model.save_pretrained(tmp_path)
    tagger, episodes = fstag.load(tmp_path), Fold(data, "snips", "We").test(1)
    assert_finds_the_same(scoring.served(tagger, episodes[:1]), tagger, episodes)


def test_bigrams_are_right_only_if_both_tags_are():
    (example,) = to_examples([{"tokens": list("abcdef"), "tags": ["O", "B-x", "I-x", "B-y", "O", "O"]}])
    assert list(scoring.bigrams(example, [Span(2, 5, "x"), Span(6, 7, "x")])) == [
        ("O-B", True),
        ("B-I", True),
        ("I-B/B-B", False),
        ("B-O", False),
        ("O-O", True),
    ]


def test_tables_average_seeds_then_domains_and_leave_a_gap_for_a_missing_run():
    def rows(system, domain, shots, *scores):
        shared = {"benchmark": "snips", "plan": "tiny", "encoder": "tiny", "episodes": 1, "minutes": 2}
        shared |= {"system": system, "domain": domain, "shots": shots}
        return [shared | {"seed": seed, "f1": score} for seed, score in enumerate(scores)]

    shown = tables.tables(
        [*rows("DCEN", "We", 1, 60, 70), *rows("DCEN", "Pl", 1, 45), *rows("DCEN", "We", 5, 80)]
        + [*rows("DCEN, p=0", "We", 1, 62), *rows("DCEN, p=0", "Pl", 1, 44)]
    )
    assert "| DCEN | 65.0 / 80.0 | 45.0 / – | 55.0 / – | 75.9 / – | 2 | 2.0 |" in shown
    assert "| DCEN, p=0 | 62.0 / – | 44.0 / – | 53.0 / – | −2.0 / – | −3.1 / −0.9 |" in shown
    alone = tables.tables(rows("DCEN, pair-wise", "We", 1, 70))
    assert "| DCEN, pair-wise | 70.0 / – | 70.0 / – | 78.3 / – | 1 | 2.0 |" in alone and "Variant" not in alone
    five_shot = tables.tables(
        [row for domain in DOMAINS["snips"] for row in rows(systems.FIVE_SHOT_DCEN, domain, 5, 80)]
    )
    assert "| – / 80.0 | – / 82.3 | 1 | 2.0 |" in five_shot
    both = [row for name in ("DCEN", "KernelCRF") for domain in tables.UNSEEN for row in rows(name, domain, 1, 70)]
    assert tables.tables(both).count("| 80.5 / – |") == 2
    assert "80.5" not in tables.tables([row | {"plan": "tiny, 1 validation episodes"} for row in both])


@pytest.mark.parametrize(
    "system, means",
    {
        "Bi-LSTM": (21.21, 43.52),
        "SimBERT": (40.67, 52.96),
        "TransferBERT": (39.06, 46.11),
        "MN": (36.72, 47.98),
        "WPZ over static vectors": (13.59, 18.80),
        "WPZ": (55.77, 63.24),
        "TapNet": (54.80, 61.57),
        "TapNet+CDT": (65.87, 70.44),
        "L-WPZ+CDT": (65.62, 68.58),
        "L-TapNet+CDT": (70.41, 75.01),
        "DCEN": (74.83, 82.34),
    }.items(),
)
def test_the_copied_figures_give_the_papers_means(system, means):
    copied = [published.published("snips", system, shots, DOMAINS["snips"]) for shots in (1, 5)]
    assert copied == pytest.approx(means, abs=0.011)


def test_the_manual_shows_the_stored_results():
    rows = papers.read_rows(papers.RESULTS)
    assert tables.main_tables(rows) in tables.MANUAL_PAGE.read_text("utf-8")
    assert tables.tables(rows) in tables.RESULTS_PAGE.read_text("utf-8")
    readme = " ".join((ROOT / "README.md").read_text("utf-8").split())
    for plan, system, sentence in (
        ("bert-deep-epoch", systems.PAIRWISE_DCEN, "{:.1f} with one example of each label and {:.1f} with five"),
        ("bert-evidence", systems.EVIDENCE, "trained on SNIPS alone, has {:.1f} and {:.1f}"),
    ):
        assert sentence.format(*tables.f1(tables.main_rows(rows, plan, system), DOMAINS["snips"])) in readme


def test_the_main_table_joins_no_rows_of_two_precisions_and_takes_none_that_is_outdated():
    def rows(mark, domains, f1, **more):
        shared = {"system": "DCEN", "plan": papers.PLANS["bert-deep"].title + mark, "shots": 1, "f1": f1}
        return [shared | more | {"domain": domain} for domain in domains]

    snips = DOMAINS["snips"]
    shown = tables.main_tables(
        rows("", snips[:2], 50) + rows(", fp32", snips[2:], 60) + rows("", snips, 9, outdated="")
    )
    assert "| Weather | not run (78.3 / –) |" in shown and "| Playlist | 60.0 / – (73.5 / –) |" in shown
    assert "| **Mean** | not run (74.8 / 82.3) |" in shown


def test_each_function_that_the_manual_gives_for_a_papers_section_exists():
    page = (ROOT / "docs" / "models.md").read_text("utf-8")
    rows = re.findall(r"\| (`[^|]+`) \| `([\w/]+)\.py` \|$", page, re.MULTILINE)
    assert len(rows) == page.count(".py` |") > 20
    for names, file in rows:
        module = import_module("fstag." + file.replace("/", "."))
        assert all(attrgetter(name)(module).__module__ == module.__name__ for name in re.findall(r"[\w.]+", names))


def test_the_citation_file_and_the_manual_give_the_same_papers():
    page = " ".join(tables.MANUAL_PAGE.read_text("utf-8").split())
    references = yaml.safe_load((ROOT / "CITATION.cff").read_text("utf-8"))["references"]
    assert len(references) == 2
    for paper in references:
        names = [f"{author['given-names']} {author['family-names']}" for author in paper["authors"]]
        assert all(part in page for part in (paper["title"], paper["doi"], *names))


def test_calibration_error():
    scored = [(0.95, True), (0.95, False), (0.25, False), (0.25, True), (1.0, True)]
    assert calibration_error(scored) == pytest.approx((abs(2.9 - 2) + abs(0.5 - 1)) / 5)
