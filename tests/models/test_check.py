"""One batch at a time, in this process: what is a breach, what is rounding, and which layer is named."""

from pathlib import Path

import pytest
import torch
from dimfuzz_model.check import Checker, Undecided
from torch import nn

import dimfuzz
from dimfuzz import sequences

FIXTURES = Path(__file__).parents[1] / "fixtures/models"


def breach_of(model, *inputs, gradient=False):
    return Checker(model).check(inputs, gradient).breach


def layers_of(breach):
    return [place.module for place in breach.blame.layers]


def declared(function, **options):
    return dimfuzz.model(dimfuzz.floats(4, **options))(function)


@pytest.fixture
def broken():
    return dimfuzz.load(f"model:{FIXTURES}/broken.py")


@pytest.fixture(scope="module")
def healthy():
    return dimfuzz.load(f"model:{FIXTURES}/healthy.py")


@pytest.mark.parametrize(
    ("name", "check", "failing", "passing"),
    [
        ("mean_over_padding", "result", sequences([3, 5]), sequences([5, 5])),
        ("mean_over_padding", "result", sequences([1], width=2), sequences([1])),
        ("in_bfloat16", "result", sequences([2, 9]), sequences([9, 9])),
        ("in_float16", "result", sequences([2, 9]), sequences([9, 9])),
        ("faint", "result", sequences([3, 9]), sequences([9, 9])),
        ("faint_in_float64", "result", sequences([3, 9]), sequences([9, 9])),
        ("batch_mates", "result", sequences([3, 3]), sequences([3], width=5)),
        ("third_row", "result", sequences([3, 3, 3]), sequences([3, 3])),
        ("spare_width", "result", sequences([5, 5], width=6), sequences([5, 5])),
        ("left_positions", "result", sequences([3, 5]), sequences([5, 5])),
        ("needs_zeros", "result", sequences([3, 5], pad="junk"), sequences([3, 5])),
        ("strides", "result", sequences([3, 5], strides="gapped"), sequences([3, 5])),
        ("strides", "result", sequences([3, 5], strides="reversed"), sequences([3, 5])),
        ("multiplies_by_mask", "result", sequences([3, 5], pad="nan"), sequences([3, 5], pad="junk")),
        ("before_dropout", "result", sequences([3, 5]), sequences([5, 5])),
        ("growing_cache", "repeat", sequences([3, 5]), sequences([2, 2])),
        ("counts_calls", "repeat", sequences([3]), None),
        ("looks_ahead", "causal", sequences([5], cut=3), sequences([3, 5])),
        ("loses_frames", "shape", sequences([3, 5]), sequences([5, 5])),
    ],
)
def test_a_fault_is_found_in_its_layer(broken, name, check, failing, passing):
    assert passing is None or breach_of(broken[name], passing) is None
    breach = breach_of(broken[name], failing)
    assert (breach.check, layers_of(breach)[0]) == (check, "middle")


@pytest.mark.parametrize(
    ("name", "check"),
    [
        ("gradient_to_padding", "padding-gradient"),
        ("averaged_gradient", "input-gradient"),
        ("nan_gradient", "parameter-gradient"),
    ],
)
def test_a_fault_in_the_gradient_alone_is_found(broken, name, check):
    assert breach_of(broken[name], sequences([3, 5])) is None
    assert breach_of(broken[name], sequences([3, 5]), gradient=True).check == check


@pytest.mark.parametrize("name", ["averaged_gradient", "nan_gradient"])
def test_a_wrong_gradient_is_blamed_on_its_layer(broken, name):
    assert layers_of(breach_of(broken[name], sequences([3, 5]), gradient=True)) == ["middle"]


def test_a_model_that_needs_zeros_is_right_to_give_the_padding_a_gradient(broken):
    assert breach_of(broken["needs_zeros"], sequences([3, 5]), gradient=True) is None


@pytest.mark.parametrize("gradient", [False, True])
@pytest.mark.parametrize("lengths", [[7, 8], [22, 7, 16, 19, 40, 33, 12]])
def test_healthy_models_pass(healthy, lengths, gradient):
    for model in healthy.values():
        inputs = [sequences(lengths, width=41, pad="junk"), sequences([3] * (len(lengths) - 1) + [5])]
        outcome = Checker(model).check(inputs[: len(model.inputs)], gradient)
        assert outcome.breach is None, (model.name, outcome.breach.detail)
        assert outcome.elements > outcome.elements_unspecified


def test_a_tie_that_rounding_decides_is_no_breach():
    decisions = []

    def close_decision(x):
        a, b, c, d = x.data.unbind(-1)
        total = a + b + c + d if len(x.data) > 1 else d + c + b + a
        decisions.append(total > (a + c) + (b + d))
        return decisions[-1].float()

    assert breach_of(declared(close_decision), sequences([30, 30])) is None
    alone, _, batch, *_ = decisions
    assert not torch.equal(alone[0], batch[0])


def test_a_long_sum_in_another_order_is_no_breach():
    weights = torch.randn(4, 30_000, generator=torch.Generator().manual_seed(1))

    def long_sum(x):
        terms = (x.data @ weights).tanh()
        if len(x.data) > 1:
            return terms @ torch.ones(30_000)
        return torch.from_numpy(terms.numpy().cumsum(-1)[..., -1])  # one by one, in float32

    assert breach_of(declared(long_sum), sequences([4, 4])) is None


def test_a_large_constant_in_the_result_hides_no_leak():
    def logits(x):
        return torch.cat([x.data + 0.01 * x.data.mean(1, keepdim=True), torch.full_like(x.data, -1e9)], -1)

    assert layers_of(breach_of(declared(logits), sequences([3, 5]))) == ["logits"]


def test_wrong_lengths_are_shown_with_their_values():
    breach = breach_of(
        declared(lambda x: {"lengths": x.mask[:, ::2].sum(1) + x.mask.shape[1]}), sequences([3, 5])
    )
    assert breach.detail == "length 3 alone, and padded to 5: result['lengths'] is 7 in place of 5"


class Convs(nn.Module):
    def __init__(self, *masks):
        super().__init__()
        self.convs = nn.ModuleList(nn.Conv1d(4, 4, 3, padding=1) for _ in masks)
        self.masks = masks

    def forward(self, data, mask):
        frames = data.transpose(1, 2) + 1
        for conv, masks in zip(self.convs, self.masks, strict=True):
            frames = conv(frames * mask[:, None] if masks else frames).tanh()
        return frames


@pytest.mark.parametrize("lengths", [[1, 2], [5, 3, 9]])
def test_each_later_leak_is_listed_and_no_other_layer(lengths):
    net = dimfuzz.randomize(Convs(True, False, True, False))
    breach = breach_of(declared(lambda x: net(x.data, x.mask)), sequences(lengths))
    assert layers_of(breach) == ["convs.1", "convs.3"]
    assert next(name for name, size in breach.blame.by_layer if size > 1e-4) == "convs.1"
    assert len(breach.by_frame) == min(lengths)


def test_a_model_that_sorts_its_batch_is_blamed_in_the_right_layer():
    net = dimfuzz.randomize(Convs(True, False))

    def sorting(x):
        order = x.lengths.argsort(descending=True)
        return net(x.data[order], x.mask[order])[order.argsort()]

    assert layers_of(breach_of(declared(sorting), sequences([2, 3, 6]))) == ["convs.1"]


def test_a_batch_norm_in_training_mode_gets_a_hint():
    net = nn.Sequential(nn.BatchNorm1d(4))
    assert "eval() may be missing" in breach_of(declared(lambda x: net(x.data.mT)), sequences([3, 3])).detail


@pytest.mark.parametrize("batch", [sequences([2, 5]), sequences([5], width=10), sequences([5], cut=4)])
def test_a_case_outside_the_declaration_is_undecided(batch):
    with pytest.raises(Undecided):
        breach_of(declared(lambda x: x.data, min_length=3, max_length=9), batch)


def test_a_width_that_raises_alone_too_is_no_finding():
    table = torch.zeros(6, 4)
    with pytest.raises(Undecided, match="alone"):
        breach_of(declared(lambda x: x.data + table[: x.data.shape[1]]), sequences([3, 5], width=7))


def test_check_never_passes_what_it_did_not_compare():
    with pytest.raises(dimfuzz.BadInput, match="none of its results is finite"):
        dimfuzz.check(declared(lambda x: (x.data * torch.nan, x.lengths)), sequences([3, 5]))


def test_a_table_that_was_computed_from_a_parameter_once_is_no_breach():
    table = nn.Parameter(torch.ones(4)).exp()
    assert breach_of(declared(lambda x: x.data * table), sequences([3, 5]), gradient=True) is None


def test_arrays_are_compared_and_text_is_not():
    def arrays(x):
        return x.data.numpy()[:, ::-1], x.lengths.numpy().astype(str)

    assert "result[0] differs" in breach_of(declared(arrays), sequences([3, 5])).detail


def test_only_a_lack_of_memory_excuses_an_exception_in_a_batch():
    with pytest.raises(Undecided, match="out of memory"):
        breach_of(declared(lambda x: x.data if len(x.data) == 1 else torch.empty(1 << 50)), sequences([3, 5]))
    with pytest.raises(KeyError, match="allocated"):
        breach_of(declared(lambda x: x.data if len(x.data) == 1 else {}["allocated"]), sequences([3, 5]))


def rotary_attention(x):
    """Left padding shifts all positions, which changes nothing but the rounding of large angles."""
    angles = torch.arange(x.data.shape[1])[:, None] * torch.tensor([0.9, 0.7])
    first, second = x.data.chunk(2, -1)
    turned = torch.cat(
        [first * angles.cos() - second * angles.sin(), first * angles.sin() + second * angles.cos()], -1
    )
    return (turned @ turned.mT).masked_fill(~x.mask[:, None], -1e9).softmax(-1) @ x.data


def biased_attention(x):
    """The same for a bias that grows with the position, which the softmax takes out again."""
    scores = x.data @ x.data.mT + 0.7 * torch.arange(x.data.shape[1])
    return scores.masked_fill(~x.mask[:, None], -1e9).softmax(-1) @ x.data


@pytest.mark.parametrize("function", [rotary_attention, biased_attention])
def test_the_rounding_of_shifted_positions_is_no_breach(function):
    for seed in range(5):
        assert (
            breach_of(declared(function, side="left"), sequences([6, 3], width=1000, seeds=[seed, 9])) is None
        )


def test_the_softmax_of_a_row_that_is_all_masked_hides_no_leak():
    def attention_and_shift(x):
        valid = x.mask[:, None] & x.mask[..., None]
        attended = (x.data @ x.data.mT).masked_fill(~valid, -1e9).softmax(-1) @ x.data
        return attended + nn.functional.pad(attended, (0, 0, -1, 1))

    assert breach_of(declared(attention_and_shift), sequences([3, 5]))
