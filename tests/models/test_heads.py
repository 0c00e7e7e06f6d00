"""Each head's mathematics, on made-up vectors."""

import numpy as np
import pytest
import torch
from sklearn.kernel_ridge import KernelRidge
from torch.nn.functional import normalize

from fstag.models.head import Support
from fstag.models.papers.dcen import ContextAttention, ContextWindow
from fstag.models.papers.similarity import vector_projection
from fstag.models.papers.tapnet import TapNet, alignment_errors, nulling_projection
from fstag.scoring.transitions import expand_table


@pytest.fixture(autouse=True)
def seeded_and_without_gradients():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


def made_up_support(size, words=20, tag_count=5, names=True):
    name_tags = torch.arange(tag_count if names else 0)
    return Support(
        torch.randn(words, size),
        torch.arange(words) % tag_count,
        torch.randn(len(name_tags), size),
        name_tags,
        tag_count,
    )


@pytest.mark.parametrize("dimension, rank", [(None, 27), (8, 8)])
def test_the_projection_nulls_the_errors_and_nothing_else(dimension, rank):
    references, centres = torch.randn(5, 32), torch.randn(5, 32)
    projection = nulling_projection(alignment_errors(references, centres), dimension)
    for tag in range(5):
        apart = references[tag] - references[torch.arange(5) != tag].mean(0)
        torch.testing.assert_close(projection(apart / apart.norm()), projection(centres[tag] / centres[tag].norm()))
    assert torch.linalg.svdvals(projection(torch.eye(32))).round(decimals=3).tolist().count(1) == rank


def test_ltapnet_against_the_paper_with_an_svd():
    head, support, words = TapNet(32, 8, 0.5, 0.7, "dot", True, None).eval(), made_up_support(32), torch.randn(6, 32)
    centres = torch.stack([support.features[support.tags == tag].mean(0) for tag in range(5)])
    psi = 0.5 * head.references[:5] + 0.5 * support.name_features
    null_space = torch.linalg.svd(alignment_errors(psi, centres)).Vh[5:].T
    wanted = (words @ null_space) @ ((0.3 * centres + 0.7 * psi) @ null_space).T
    torch.testing.assert_close(head.emit(head.fit(support), words), wanted, atol=1e-4, rtol=0)


def test_tags_may_outnumber_the_references_and_the_dimensions():
    head = TapNet(16, 4, 0.0, 1.0, "dot", True, None).eval()
    emissions = head.emit(head.fit(made_up_support(16, 60, 41)), torch.randn(3, 16))
    assert emissions.isfinite().all() and len(set(emissions[0].round(decimals=5).tolist())) == 41


def test_vector_projection():
    assert vector_projection(torch.tensor([[1.0, 2.0]]), torch.tensor([[3.0, 4.0]])).item() == pytest.approx(
        11 / 5 - 2.5
    )


def test_the_window_sees_two_neighbours_each_way_but_not_the_word_or_the_next_sentence():
    module, words, lengths = ContextWindow(8, 2), torch.randn(9, 8), torch.tensor([5, 4])
    changed = words.clone()
    changed[3] += 1
    moved = (module(words, lengths) - module(changed, lengths)).abs().amax(1) > 1e-6
    assert moved.nonzero()[:, 0].tolist() == [1, 2, 4]


def test_attention_never_takes_the_words_own_value():
    module, words, lengths = ContextAttention(8), torch.randn(8, 8), torch.tensor([5, 2, 1])
    changed = words.clone()
    changed[[2, 5, 7]] += torch.randn(3, 8)
    # A word's own vector may steer where it looks. With one other word or none, not even that can matter.
    torch.testing.assert_close(module(words, lengths)[[5, 7]], module(changed, lengths)[[5, 7]])
    module.query_key_value.weight[:8] = 0
    moved = (module(words, lengths) - module(changed, lengths)).abs().amax(1) > 1e-6
    assert moved.nonzero()[:, 0].tolist() == [0, 1, 3, 4, 6]


def test_dcen_mixes_its_three_emissions_by_the_papers_weights(make_model):
    head = make_model("dcen", context_weight=0.4, local_weight=0.25, global_weight=0.75).head
    support, features = made_up_support(96), torch.randn(4, 96)
    state = head.fit(support)
    word, local, distant = (
        branch.emit(fitted, part)
        for branch, fitted, part in zip(head.branches.values(), state, features.split(32, 1), strict=True)
    )
    torch.testing.assert_close(head.emit(state, features), 0.4 * (0.25 * local + 0.75 * distant) + 0.6 * word)
    weights = [(branch.label_name_weight, branch.reference_weight) for branch in head.branches.values()]
    assert weights == [(0.5, 0.7), (0, 1), (0, 1)]


def test_the_kernel_head_is_kernel_ridge_regression(make_model):
    head = make_model("kernel", prototypes=False, centering=False, context_size=0).head
    head.log_ridge.fill_(np.log(0.3 - 1e-3))
    support, words = made_up_support(32, names=False), torch.randn(6, 32)

    def kernel(left, right):
        return sum(
            weight * np.exp(sharpness * (left @ right - 1)) for sharpness, _, weight in head.log_kernels.exp().tolist()
        )

    oracle = KernelRidge(alpha=0.3, kernel=kernel)
    oracle.fit(normalize(support.features).numpy(), expand_table(head.targets, 5)[support.tags].numpy())
    ours = head.emit(head.fit(support), words) - head.bias[[0, 1, 2, 1, 2]]
    assert ours.numpy() == pytest.approx(oracle.predict(normalize(words).numpy()), abs=1e-5)


def test_inducing_points_bound_the_state_and_approach_the_exact_fit(make_model):
    exact, bounded = (make_model("kernel", context_size=0, max_points=points).head for points in (1000, 100))
    tags = torch.cat([torch.arange(598) % 3, torch.tensor([3, 4])])
    features = torch.randn(5, 32)[tags] + 0.1 * torch.randn(600, 32)
    support = Support(features, tags, features[:0], tags[:0], 5)
    state = bounded.fit(support)
    assert len(state.regression.points) == 100
    torch.testing.assert_close(
        bounded.emit(state, features), exact.emit(exact.fit(support), features), atol=0.05, rtol=0
    )


def test_a_large_support_overrides_the_linear_term_only_near_its_words(make_model):
    head, support = make_model("kernel", context_size=0, prior_words=1).head, made_up_support(32, words=40)
    head.log_ridge.fill_(-9)
    head.log_kernels[:, 0] = 3.5
    words = torch.cat([support.features, torch.randn(1, 32)])
    before = head.emit(head.fit(support), words)
    head.bias += 1
    moved = head.emit(head.fit(support), words) - before
    assert moved[:-1].abs().max() < 0.05 and moved[-1].min() > 0.95


def test_nearest_matching_is_the_nearest_neighbour(make_model):
    head, support, words = (
        make_model("proto", matching="nearest", similarity="cosine").head,
        made_up_support(32),
        torch.randn(30, 32),
    )
    nearest = torch.cdist(normalize(words), normalize(support.features)).argmin(1)
    assert torch.equal(head.emit(head.fit(support), words).argmax(1), support.tags[nearest])


@pytest.mark.parametrize("similarity", ["cosine", "dot", "euclidean", "vpb"])
def test_the_matching_network_finds_a_rare_tag_among_many_ordinary_words(make_model, similarity):
    head, features = make_model("proto", matching="sum", similarity=similarity).head, 2 * torch.randn(60, 32)
    tags = torch.tensor([1, 2] + [0] * 58)
    state = head.fit(Support(features, tags, features[:0], tags[:0], 3))
    assert torch.equal(head.emit(state, features).argmax(1), tags)


def test_the_matching_network_sums_the_attention_on_each_tags_words(make_model):
    model, support = make_model("proto", matching="sum", similarity="cosine"), made_up_support(32)
    words = torch.randn(6, 32)
    attention = (10 * normalize(words) @ normalize(support.features).T).softmax(1)
    wanted = attention @ torch.nn.functional.one_hot(support.tags).float()
    torch.testing.assert_close(model.emit(model.head.fit(support), words).softmax(1), wanted)
