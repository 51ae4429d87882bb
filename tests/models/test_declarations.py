"""What users write: inputs, the decorator and `randomize`."""

import pytest
import torch
from dimfuzz_model.batches import make_batch
from torch import nn

import dimfuzz
from dimfuzz import sequences


def test_tokens_on_the_left_never_hold_the_pad():
    x = make_batch(dimfuzz.tokens(3, pad=1, side="left"), sequences([40, 2], width=41), 0)
    assert x.lengths.tolist() == [40, 2] and x.mask[1].tolist() == [False] * 39 + [True] * 2
    assert set(x.data[x.mask].tolist()) == {0, 2} and set(x.data[~x.mask].tolist()) == {1}


@pytest.mark.parametrize("declared", [dimfuzz.floats(), dimfuzz.floats(3, 2), dimfuzz.tokens(50)])
def test_a_sequence_keeps_its_frames_in_any_batch_and_at_any_length(declared):
    alone = make_batch(declared, sequences([5], seeds=[7]), 0).data[0]
    batch = make_batch(declared, sequences([9, 40], seeds=[3, 7], width=41, pad="junk"), 0).data
    assert torch.equal(batch[1, :5], alone) and not torch.equal(batch[0, :5], alone)
    assert batch[0, 9:].unique().numel() > 1


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda: dimfuzz.floats([80]), "a feature size takes an int"),
        (lambda: dimfuzz.floats(8, min_length=0), "min_length takes an int from 1"),
        (lambda: dimfuzz.floats(8, min_length=9, max_length=3), "is above max_length"),
        (lambda: dimfuzz.floats(8, side="center"), '"right" or "left"'),
        (lambda: dimfuzz.floats(8, dtype="bfloat16"), "such as torch.bfloat16"),
        (lambda: dimfuzz.tokens(10, pad=None), "pad takes an int"),
        (lambda: dimfuzz.model(lambda x: x), "takes the model's inputs"),
        (lambda: dimfuzz.model(dimfuzz.floats())(lambda x, lengths: x), "one argument for each input"),
        (lambda: dimfuzz.model(dimfuzz.floats())(nn.Identity), "goes on a function"),
        (lambda: dimfuzz.randomize(lambda x: x), "takes a torch.nn.Module"),
    ],
)
def test_a_mistake_is_named(mistake, words):
    with pytest.raises(dimfuzz.BadInput, match=words):
        mistake()


def test_randomize_is_seeded_and_leaves_other_buffers():
    def norm(seed):
        net = nn.BatchNorm1d(200)
        net.register_buffer("table", torch.ones(3))
        return dimfuzz.randomize(net, seed)

    net = norm(0)
    assert (
        net.bias.all()
        and net.running_mean.all()
        and (net.running_var > 0).all()
        and (net.running_var != 1).all()
    )
    assert net.table.tolist() == [1, 1, 1]
    assert torch.equal(net.bias, norm(0).bias) and not torch.equal(net.bias, norm(1).bias)
