import copy

import pytest
import torch
from benchmarks import int8
from torch import nn

import fstag
from fstag.training.parts import trained_part

try:
    int8.check_available(torch.device("cpu"))
except fstag.InputError as error:
    pytest.skip(str(error), allow_module_level=True)

# Rounding two factors to about 24 units each leaves 1.7% of noise.
NOISE = 0.03


def layers(depth, columns, bias=True):
    """A frozen layer in fp32, and its copy in 8 bits."""
    torch.manual_seed(0)
    exact = nn.Linear(depth, columns, bias).requires_grad_(False)
    rounded = copy.deepcopy(exact)
    int8.use_in(rounded)
    return exact, rounded


def error(found, wanted):
    return float((found - wanted).norm() / wanted.norm())


@pytest.mark.parametrize("rows", [(1,), (5,), (6,), (133,), (3, 530)])
@pytest.mark.parametrize("depth, columns, bias", [(256, 256, True), (768, 512, False), (3072, 768, True)])
def test_outputs_and_gradients_are_those_of_fp32_with_a_little_noise(rows, depth, columns, bias):
    exact, rounded = layers(depth, columns, bias)
    inputs, gradient = torch.randn(*rows, depth, requires_grad=True), torch.randn(*rows, columns)
    outputs = [layer(inputs) for layer in (rounded, exact)]
    assert 0 < error(*(each.detach() for each in outputs)) < NOISE
    assert 0 < error(*(torch.autograd.grad(each, inputs, gradient)[0] for each in outputs)) < NOISE


def test_spikes_and_extreme_sizes_are_rounded_as_well_as_other_rows():
    hadamard = torch.ones(1, 1)
    while len(hadamard) < 256:
        hadamard = torch.kron(torch.tensor([[1.0, 1], [1, -1]]), hadamard)
    exact, rounded = layers(256, 256, bias=False)
    # After the rotation, the second are all at the largest value, and the third are one spike.
    for vectors in (torch.randn(256, 256), torch.eye(256), hadamard * int8._SIGNS):
        for layer in (exact, rounded):
            layer.weight.copy_(vectors)
        for inputs in (vectors, -1e6 * vectors, 1e-9 * vectors):
            wanted = exact(inputs)
            assert (rounded(inputs) - wanted).abs().max() < NOISE * wanted.abs().max()


def test_a_row_does_not_depend_on_its_batch_and_zeros_give_the_bias():
    _, rounded = layers(256, 256)
    inputs = torch.randn(200, 256) * torch.logspace(-3, 3, 200)[:, None]
    assert torch.equal(rounded(inputs), torch.cat([rounded(row[None]) for row in inputs]))
    assert torch.equal(rounded(torch.zeros(256)), rounded.bias) and rounded(inputs[:0]).shape == (0, 256)


@pytest.mark.parametrize("learning", ["weight", "bias"])
def test_a_layer_that_learns_stays_in_fp32(learning):
    exact, rounded = layers(256, 256)
    getattr(rounded, learning).requires_grad_()
    inputs = torch.randn(4, 256)
    assert torch.equal(rounded(inputs), exact(inputs))


@pytest.mark.parametrize("sizes", [[(384, 1536)], [(256, 256), (256, 100)], []])
def test_an_encoder_that_would_not_wholly_run_in_int8_is_refused_and_left_as_it_was(sizes):
    model = nn.Sequential(*(nn.Linear(*size) for size in sizes))
    with pytest.raises(fstag.InputError, match="multiples of 256"):
        int8.use_in(model)
    assert all(type(layer) is nn.Linear for layer in model)


def test_a_merged_update_is_used(encoder):
    model = fstag.DCENForFewShotTagging.from_encoder_pretrained(encoder(size=256)).encoder.eval()
    fresh = copy.deepcopy(model)
    int8.use_in(model)
    ids = torch.arange(5, 25)[None]
    with torch.no_grad():
        before = model(ids)[0]
        with trained_part(model, fstag.TrainingSettings(low_rank=2)):
            for name, weight in model.named_parameters():
                if "lora_B" in name:
                    weight.normal_(std=0.5)
            updated = model(ids)[0]
        fresh.load_state_dict(model.state_dict())
        in_fp32 = fresh(ids)[0]
        assert error(updated, in_fp32) < 2 * NOISE and error(before, in_fp32) > 10 * NOISE
        int8.use_in(fresh)
        assert torch.equal(model(ids)[0], fresh(ids)[0])
