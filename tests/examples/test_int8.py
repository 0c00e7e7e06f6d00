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

# Rounding two factors to about 15 units each leaves 2.6% of noise.
NOISE = 0.04


def layers(depth, columns, bias=True):
    """A frozen layer in fp32, and its copy in 8 bits."""
    torch.manual_seed(0)
    exact = nn.Linear(depth, columns, bias).requires_grad_(False)
    rounded = copy.deepcopy(exact)
    int8.use_in(rounded)
    return exact, rounded


def error(found, wanted):
    return float((found - wanted).norm() / wanted.norm())


@pytest.mark.parametrize("rows", [(1,), (5,), (6,), (97,), (3, 70)])
@pytest.mark.parametrize("depth, columns, bias", [(128, 128, True), (384, 256, False), (3072, 768, True)])
def test_outputs_and_gradients_are_those_of_fp32_with_a_little_noise(rows, depth, columns, bias):
    exact, rounded = layers(depth, columns, bias)
    inputs, gradient = torch.randn(*rows, depth, requires_grad=True), torch.randn(*rows, columns)
    outputs = [layer(inputs) for layer in (rounded, exact)]
    assert 0 < error(*(each.detach() for each in outputs)) < NOISE
    assert 0 < error(*(torch.autograd.grad(each, inputs, gradient)[0] for each in outputs)) < NOISE


def test_no_sum_overflows_where_inputs_and_weights_are_alike():
    hadamard = torch.ones(1, 1)
    while len(hadamard) < 128:
        hadamard = torch.kron(torch.tensor([[1.0, 1], [1, -1]]), hadamard)
    # After the rotation, these are dense, one spike, and the two spikes that one instruction adds up.
    spikes = hadamard * int8._SIGNS
    exact, rounded = layers(128, 128, bias=False)
    for vectors in (torch.randn(128, 128), torch.eye(128), spikes, spikes + spikes.roll(64, 0)):
        for layer in (exact, rounded):
            layer.weight.copy_(vectors)
        for inputs in (vectors, -1e6 * vectors, 1e-9 * vectors):
            wanted = exact(inputs)
            assert (rounded(inputs) - wanted).abs().max() < 2 * NOISE * wanted.abs().max()


def test_a_row_does_not_depend_on_its_batch_and_zeros_give_the_bias():
    _, rounded = layers(256, 128)
    inputs = torch.randn(200, 256) * torch.logspace(-3, 3, 200)[:, None]
    assert torch.equal(rounded(inputs), torch.cat([rounded(row[None]) for row in inputs]))
    assert torch.equal(rounded(torch.zeros(256)), rounded.bias) and rounded(inputs[:0]).shape == (0, 128)


def test_a_layer_that_learns_or_has_an_odd_size_stays_in_fp32():
    for depth, learning in ((128, "weight"), (128, "bias"), (100, None)):
        exact, rounded = layers(depth, 128)
        if learning:
            getattr(rounded, learning).requires_grad_()
        inputs = torch.randn(4, depth)
        assert torch.equal(rounded(inputs), exact(inputs))


def test_a_merged_update_is_used(encoder):
    model = fstag.DCENForFewShotTagging.from_encoder_pretrained(encoder(size=128)).encoder.eval()
    int8.use_in(model)
    ids = torch.arange(5, 25)[None]
    with torch.no_grad():
        before = model(ids)[0]
        with trained_part(model, fstag.TrainingSettings(low_rank=2)):
            for name, weight in model.named_parameters():
                if "lora_B" in name:
                    weight.normal_(std=0.5)
            updated = model(ids)[0]
        assert error(model(ids)[0], updated) < 2 * NOISE and error(before, updated) > 10 * NOISE
