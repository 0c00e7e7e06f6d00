import re
import subprocess
from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import product
from random import Random

import pytest
import torch
from benchmarks.rescoring import fit_rescorer
from benchmarks.selection import tasks
from recipes import conventions, fetching, layouts, running, stages
from recipes.bundle import update_between
from recipes.converted import Noun, TypedCorpus, TypedRow
from recipes.layouts import bare_lists
from recipes.mixture import Mixture, Origin, Part
from recipes.nouns import Nouns
from recipes.passages import written_passages
from recipes.sources.catalogue import CATALOGUE
from recipes.teaching import Lessons, Say, alignment, query_weights
from recipes.written import written_domains

import fstag
from fstag.core.markup import chunks_of, parse_markup, to_markup
from fstag.episodes.sources import check_episodes
from fstag.models.crf import path_score
from fstag.storage.updates import read_update, save_update
from tests.tiny import DATA, needs_data, toy_examples


@pytest.fixture(scope="module")
def templates():
    return written_domains()


@pytest.mark.slow
@pytest.mark.parametrize("large_share", [0, 0.2])
def test_the_mixture_gives_sound_repeatable_episodes_with_off_topic_queries(templates, large_share):
    chunks = [chunk for examples in templates.domains.values() for example in examples for chunk in chunks_of(example)]
    assert not any(mark in text for text, label in chunks for mark in ("<>{}|^~" if label else "<>{}|"))
    mixture = Mixture([Part(templates, 1.0)], large_share)
    for number in range(15):
        batch = check_episodes(mixture.batch(number, seed=0))
        assert batch == mixture.batch(number, seed=0) != mixture.batch(number, seed=1)
        assert all(not each.query[-1].spans and not set(each.support) & set(each.query[:-4]) for each in batch)


@pytest.mark.parametrize(
    "rule, wanted",
    [
        (conventions.with_leading_word, "wait [for 5 days](x) more [Ana](y)"),
        (conventions.with_following_word, "wait for [5 days more](x) [Ana](y)"),
        (conventions.without_unit, "wait for [5](x) days more [Ana](y)"),
        (conventions.in_two_parts, "wait for [5](x) [days](x end) more [Ana](y)"),
    ],
)
def test_conventions(rule, wanted):
    assert to_markup(conventions.relabel([parse_markup("wait for [5 days](x) more [Ana](y)")], "x", rule)[0]) == wanted


def test_an_update_is_the_change_to_each_layer_or_its_best_approximation():
    public, trained = (torch.nn.Sequential(torch.nn.Linear(7, 9), torch.nn.Linear(9, 2)) for _ in range(2))
    trained[1].load_state_dict(public[1].state_dict())
    change = (trained[0].weight - public[0].weight).detach()
    torch.testing.assert_close(update_between(public, trained, rank=0), {"0": change})
    [(down, up)] = update_between(public, trained, rank=4).values()
    assert torch.isclose((change - up @ down).norm(), torch.linalg.svdvals(change)[4:].norm(), rtol=1e-4)


def test_an_update_of_a_lower_rank_than_allowed_is_stored_whole_and_no_larger():
    public, trained = (torch.nn.Sequential(torch.nn.Linear(30, 20)) for _ in range(2))
    change = torch.randn(20, 3) @ torch.randn(3, 30)
    trained[0].weight.data = public[0].weight.data + change
    [(down, up)] = update_between(public, trained, rank=8).values()
    assert len(down) == 3
    torch.testing.assert_close(up @ down, change, atol=1e-4, rtol=0)


@pytest.mark.parametrize("part", ["english", "world"])
def test_the_written_passages_give_tasks_with_examples_with_names_and_with_both(make_model, monkeypatch, part):
    monkeypatch.setattr("recipes.passages.FILLINGS", 1)
    corpus = written_passages(part)
    assert corpus.domains == written_passages(part).domains
    for domain, examples in corpus.domains.items():
        assert all("{{" not in example.text for example in examples)
        assert all((domain, label) in corpus.descriptions for example in examples for label in example.labels)
    model, mixture = make_model("evidence"), Mixture([Part(corpus, 1.0)])
    batches = [mixture.batch(number, seed=0) for number in range(8)]
    schemas = [episode.schema for batch in batches for episode in batch]
    kinds = {(bool(schema.shown_labels), len(schema.shown_labels) < len(schema.labels)) for schema in schemas}
    assert kinds == {(True, False), (False, True), (True, True)}
    assert model(**fstag.EpisodeCollator(model.tokenizer, model.config)(batches[0])).loss.isfinite()


def test_what_a_recipe_lacks_is_cloned_at_its_commit_and_converted(tmp_path, monkeypatch):
    origin, data = tmp_path / "origin" / "owner" / "corpus", tmp_path / "my data"
    origin.mkdir(parents=True)
    git = partial(subprocess.check_output, cwd=origin, text=True)
    git(["git", "init", "-q"])
    commits = []
    for text in ("pinned", "later"):
        (origin / "rows.txt").write_text(text)
        git(["git", "add", "."])
        git(["git", "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-qm", text])
        commits.append(git(["git", "rev-parse", "HEAD"]).strip())
    redirect = {"COUNT": "1", "KEY_0": f"url.{tmp_path}/origin/.insteadOf", "VALUE_0": "https://github.com/"}
    for name, value in redirect.items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
    built = []
    monkeypatch.setattr(fetching, "REPOSITORIES", {"owner/corpus": commits[0]})
    monkeypatch.setattr(fetching, "CATALOGUE", {})
    monkeypatch.setattr(fetching, "build", lambda data, names: built.extend(names))
    (data / CATALOGUE["train/chia"].repository).mkdir(parents=True)
    fetching.fetch(data, ["train/chia"])
    assert (data / "owner/corpus/rows.txt").read_text() == "pinned" and built == ["train/chia"]


@needs_data
def test_selection_episodes_are_seeded_and_never_show_a_query():
    for task, again in zip(tasks(DATA, "topv2"), tasks(DATA, "topv2"), strict=True):
        assert task.episodes(5) == again.episodes(5) and len({episode.support for episode in task.episodes(5)}) == 4
        assert not {query.text.lower() for query in task.queries} & {row.text.lower() for row in task.rest}
        assert all(episode.schema.labels == task.labels for shots in (0, 1) for episode in task.episodes(shots))


def test_an_update_in_int8_comes_back_within_a_fiftieth(tmp_path):
    torch.manual_seed(0)
    down, up = torch.randn(8, 300) * torch.logspace(0, -3, 8)[:, None], torch.randn(200, 8)
    save_update(torch.nn.Module(), {"low": (down, up), "whole": up @ down}, tmp_path / "update.safetensors", int8=True)
    read = read_update(tmp_path / "update.safetensors")
    for change in (read["encoder.low.up"] @ read["encoder.low.down"].float(), read["encoder.whole.dense"]):
        assert (change - up @ down).norm() < (up @ down).norm() / 50


def test_a_bare_list_holds_distinct_values_of_one_label_that_the_pool_shows():
    pool, values = [parse_markup("buy [tea](item)")], {"item": list("abcdefg"), "shop": list("tuvwxyz")}
    lists = [one for seed in range(20) for one in bare_lists(pool, values, Random(seed))]
    assert any("\n" in one.text for one in lists)
    for one in lists:
        assert [one.text[start:end] for start, end, _ in one.spans] == re.findall("[a-g]", one.text)
        assert one.labels == {"item"} and len(set(re.findall("[a-g]", one.text))) == len(one.spans) > 1


def test_a_table_has_one_value_of_each_column_in_each_row(monkeypatch):
    monkeypatch.setattr(layouts, "TABLE_SHARE", 1)
    pool, values = [parse_markup("[tea](item) at [Aldi](shop)")], {"item": list("abcd"), "shop": list("wxyz")}
    for seed in range(10):
        for table in layouts.tables(pool, values, Random(seed))[: layouts.TABLES]:
            assert all(table.text[start:end] in values[label] for start, end, label in table.spans)
            rows = Counter((table.text.count("\n", 0, span.start), span.label) for span in table.spans)
            assert set(rows.values()) == {1} and len(rows) == 2 * len({row for row, _ in rows}) >= 4


def test_a_noun_takes_the_nearest_of_the_drawn_types():
    rows = [TypedRow(f"poodle {number}", (Noun(0, 6, ("dog", "animal")),)) for number in range(6)]
    rows += [TypedRow(f"parrot {number}", (Noun(0, 6, ("animal",)),)) for number in range(6)]
    source = Nouns(TypedCorpus((), rows, {})).source(1000, Random(0))
    assert source.values == {"dog": ["poodle"], "animal": ["parrot"]}


class OneBatch:
    summary, fingerprint = [], ""

    def draw(self, number, seed):
        support = (parse_markup("to [rome](city)"),)
        return [fstag.Episode(support, (parse_markup("go [lima](city)"), parse_markup("la la")))], Origin.PUBLIC


def test_the_loss_is_the_cross_entropy_to_a_mix_of_the_right_path_and_the_teachers_paths(make_model):
    student, teacher = make_model("evidence"), make_model("evidence", "roberta")
    lessons = Lessons(OneBatch(), teacher, Say({Origin.PUBLIC: 0.7}, imitation=0))
    episodes = lessons.batch(0, seed=0)
    batches = [fstag.EpisodeCollator(model.tokenizer, model.config)(episodes) for model in (student, teacher)]
    paths = [list(path) for path in product(range(3), repeat=2)]

    def log_chances(model, batch):
        output = model(**batch)
        tags = (torch.tensor([path, path]) for path in paths)
        return torch.stack(
            [path_score(output.logits, one, output.mask, model.transitions(3)) for one in tags]
        ).log_softmax(0)

    right = torch.tensor([[float(path == tags) for tags in batches[0]["query_tags"].tolist()] for path in paths])
    target = 0.3 * right + 0.7 * log_chances(teacher, batches[1]).exp()
    wanted = -(target * log_chances(student, batches[0])).sum(0) @ query_weights(batches[0])
    assert query_weights(batches[0]).tolist() == pytest.approx([1 / 5.5] * 2)
    with lessons.taught_to(student):
        torch.testing.assert_close(student(**batches[0]).loss, wanted)


def test_alignment_ignores_rotation_shift_and_size():
    words, turn = torch.randn(50, 6), torch.linalg.qr(torch.randn(9, 6)).Q
    assert alignment(words, 3 * words @ turn.T + 1) == pytest.approx(1) and alignment(words, torch.randn(50, 9)) < 0.4


@pytest.mark.slow
def test_a_stage_runs_after_those_that_it_needs_and_changes_only_what_is_stored(
    encoder, templates, tmp_path, monkeypatch
):
    quick, families = fstag.TrainingSettings(steps=2, progress=False), {"commands": 1}
    first = stages.Stage((encoder(), "main"), replace(quick, low_rank=2), families, settings=stages.SHAPES)
    second = stages.Stage("first", quick, families, teacher="first", say=stages.BY_LARGE)
    monkeypatch.setattr(running, "STAGES", {"first": first, "second": second})
    monkeypatch.setattr(running.shares, "parts", lambda *arguments: [Part(templates, 1.0)])
    monkeypatch.setattr(running.Runs, "_held_out", frozenset())
    runs = running.Runs(tmp_path, tmp_path)
    later, earlier = runs.model("second"), runs.model("first")
    changed = {
        name
        for name, weight in later.encoder.state_dict().items()
        if not weight.equal(earlier.encoder.state_dict()[name])
    }
    assert changed == {"word_shapes", *(f"{name}.weight" for name in update_between(earlier.encoder, later.encoder, 0))}
    assert earlier.encoder.word_shapes.any() and earlier.head.word_centre.any()
    for name, weight in runs.averaged("second", 0.25).named_parameters():
        torch.testing.assert_close(weight, 0.25 * later.get_parameter(name) + 0.75 * earlier.get_parameter(name))


def test_the_fitted_rescorer_corrects_a_model_that_proposes_too_much(make_tagger):
    tagger = make_tagger(settings={"span_choice": "marginals", "rescoring": {}, "threshold": 0.3})
    support = toy_examples(6, seed=1)
    unseen = sorted(set(toy_examples(60, seed=2)) - set(support))
    before = tagger.evaluate(unseen, support=support).f1
    fit_rescorer(tagger.model, fstag.FreshEpisodes(toy_examples(100)), pools=20)
    assert 1 - fstag.Tagger(tagger.model).evaluate(unseen, support=support).f1 < (1 - before) / 2
