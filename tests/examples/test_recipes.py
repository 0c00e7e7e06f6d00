import re
import subprocess
from functools import partial
from random import Random

import pytest
import torch
from benchmarks.selection import tasks
from recipes import conventions, fetching
from recipes.bundle import averaged, joined
from recipes.distillation import Lessons
from recipes.layouts import bare_lists
from recipes.mixture import CONVENTIONS, NAMES, PLAIN, Mixture
from recipes.passages import written_passages
from recipes.rescoring import fit_rescorer
from recipes.sources.catalogue import CATALOGUE
from recipes.written import written_domains
from safetensors.torch import save_file
from torch.distributions import Categorical, kl_divergence

import fstag
from fstag.core.markup import chunks_of, parse_markup, to_markup
from fstag.episodes.sources import check_episodes
from fstag.storage.updates import save_update
from tests.tiny import DATA, needs_data, toy_examples


@pytest.mark.parametrize("style", [PLAIN, CONVENTIONS])
def test_the_mixture_gives_sound_repeatable_episodes_with_off_topic_queries(style):
    corpus = written_domains()
    chunks = [chunk for examples in corpus.domains.values() for example in examples for chunk in chunks_of(example)]
    assert not any(mark in text for text, label in chunks for mark in ("<>{}|^~" if label else "<>{}|"))
    mixture = Mixture([(corpus, 1.0)], style)
    for number in range(30):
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


def test_joined_updates_are_the_best_approximation_of_their_sum(tmp_path):
    torch.manual_seed(0)
    total = torch.zeros(9, 7)
    for name in "ab":
        (tmp_path / name).mkdir()
        down, up = torch.randn(3, 7), torch.randn(9, 3)
        save_file({"encoder.dense.down": down, "encoder.dense.up": up}, tmp_path / name / "update.safetensors")
        total += up @ down
    down, up = joined([tmp_path / "a", tmp_path / "b"], rank=4)["dense"]
    left, strengths, right = torch.linalg.svd(total)
    torch.testing.assert_close(up @ down, left[:, :4] * strengths[:4] @ right[:4], atol=1e-4, rtol=0)


@pytest.mark.parametrize("part", ["english", "world"])
def test_the_written_passages_give_tasks_with_examples_with_names_and_with_both(make_model, monkeypatch, part):
    monkeypatch.setattr("recipes.passages.FILLINGS", 1)
    corpus = written_passages(part)
    assert corpus.domains == written_passages(part).domains
    for domain, examples in corpus.domains.items():
        assert all("{{" not in example.text for example in examples)
        assert all((domain, label) in corpus.descriptions for example in examples for label in example.labels)
    model, mixture = make_model(names_alone=True, tokenization="text"), Mixture([(corpus, 1.0)], NAMES)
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
    save_update(torch.nn.Module(), {"dense": (down, up)}, tmp_path / "update.safetensors", int8=True)
    read_down, read_up = joined([tmp_path], rank=8)["dense"]
    assert (read_up @ read_down - up @ down).norm() < (up @ down).norm() / 50


def test_a_bare_list_holds_distinct_values_of_one_label_that_the_pool_shows():
    pool, values = [parse_markup("buy [tea](item)")], {"item": list("abcdefg"), "shop": list("tuvwxyz")}
    lists = [one for seed in range(20) for one in bare_lists(pool, values, Random(seed))]
    assert any("\n" in one.text for one in lists)
    for one in lists:
        assert [one.text[start:end] for start, end, _ in one.spans] == re.findall("[a-g]", one.text)
        assert one.labels == {"item"} and len(set(re.findall("[a-g]", one.text))) == len(one.spans) > 1


def test_distilling_joins_the_gap_to_a_teacher_with_other_pieces_to_the_loss(make_model):
    student, teacher = make_model(), make_model("kernel", "roberta")
    lessons = Lessons(fstag.FreshEpisodes(toy_examples(40)), teacher)
    episodes = lessons.batch(0, seed=0)
    batches = [fstag.EpisodeCollator(model.tokenizer, model.config)(episodes) for model in (student, teacher)]
    own, taught = student(**batches[0]), teacher(**batches[1])
    softened = [Categorical(logits=output.logits[own.mask] / 2) for output in (taught, own)]
    gap = 4 * kl_divergence(*softened).sum() / len(own.mask)
    with lessons.taught_to(student):
        torch.testing.assert_close(student(**batches[0]).loss, (own.loss + gap) / 2)
    assert student(**batches[0]).loss == own.loss


def test_the_fitted_rescorer_corrects_a_model_that_proposes_too_much(make_tagger):
    tagger = make_tagger(settings={"span_choice": "marginals", "rescoring": {}, "threshold": 0.3})
    support = toy_examples(6, seed=1)
    unseen = sorted(set(toy_examples(60, seed=2)) - set(support))
    before = tagger.evaluate(unseen, support=support).f1
    fit_rescorer(tagger.model, fstag.FreshEpisodes(toy_examples(100)), pools=20)
    assert 1 - tagger.evaluate(unseen, support=support).f1 < (1 - before) / 2


def test_an_averaged_stage_and_its_update_agree():
    torch.manual_seed(0)
    layer, down, up = torch.nn.Linear(5, 4), torch.randn(2, 5), torch.randn(4, 2)
    start = {"weight": layer.weight.detach() - up @ down, "bias": layer.bias.detach() - 1}
    [(down, up)] = averaged(layer, start, {"": (down, up)}, share=0.25).values()
    torch.testing.assert_close(
        layer.state_dict(), {"weight": start["weight"] + up @ down, "bias": start["bias"] + 0.25}
    )
