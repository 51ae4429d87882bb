"""The storage that the adapter builds, as PyTorch itself describes it."""

import pytest
import torch
from dimfuzz_torch_nested.adapter import TorchNested
from dimfuzz_torch_nested.compiler import Compiler
from dimfuzz_worker import Call, Unsupported
from dimfuzz_worker.blame import adapter_failure

ROWS = [[[1, 2], [3, 4]], [[5, 6]]]


@pytest.fixture(scope="module")
def adapter():
    return TorchNested()


@pytest.fixture
def call(adapter):
    return lambda op, *args, **kwargs: adapter.call(Call(op, list(args), kwargs, ["result"]))


def dims_of(call, jagged="offsets"):
    batch = call("dim", 2)
    return [batch, call("dim", call("tensor", [batch], "int32", [2, 1]), jagged=jagged), call("dim", 2)]


@pytest.mark.parametrize(
    ("jagged", "has_holes"), [("offsets", False), ("list", False), ("lengths", True), ("narrow", True)]
)
def test_each_storage_holds_the_same_rows(adapter, call, jagged, has_holes):
    x = call("tensor", dims_of(call, jagged), "float32", ROWS, pad=99)
    assert x.raw.layout == torch.jagged
    assert [row.tolist() for row in x.raw.unbind()] == ROWS
    assert (99 in x.raw.values()) == has_holes
    assert adapter.fields(x).raw[0].tolist() == ROWS[0]


def test_the_ragged_axis_can_be_transposed(call):
    batch, time, feat = dims = dims_of(call)
    x = call("tensor", dims, "float32", ROWS, order=[batch, feat, time])
    assert [row.T.tolist() for row in x.raw.unbind()] == ROWS


@pytest.mark.parametrize("jagged", ["offsets", "list", "lengths"])
def test_tensors_over_one_dim_share_its_offsets(call, jagged):
    dims = dims_of(call, jagged)
    first, second = (call("tensor", dims, "float32", ROWS) for _ in range(2))
    assert first.raw.shape == second.raw.shape


@pytest.mark.parametrize("is_cached", [False, True])
def test_the_largest_length_is_cached_on_request(call, is_cached):
    x = call("tensor", dims_of(call), "float32", ROWS, max_seqlen=is_cached)
    assert x.raw._maybe_max_seqlen == (2 if is_cached else None)


def test_two_ragged_dims_are_a_skip(call):
    batch, time, _ = dims_of(call)
    other = call("dim", call("tensor", [batch], "int32", [1, 1]))
    with pytest.raises(Unsupported, match="more than one ragged dim"):
        call("tensor", [batch, time, other], "float32", [[[1], [2]], [[3]]])


def test_a_private_attribute_that_is_gone_is_the_adapters_failure(adapter, call, monkeypatch):
    dims = dims_of(call)
    x = call("tensor", dims, "float32", ROWS)
    monkeypatch.delattr(type(x.raw), "_maybe_max_seqlen")
    with pytest.raises(AttributeError) as raised:
        call("tensor", dims, "float32", ROWS)
    assert adapter_failure(raised.value, adapter).startswith("our adapter failed: AttributeError")


def test_waits_for_the_gpu(adapter, monkeypatch):
    waits = []
    monkeypatch.setattr("dimfuzz_worker.torch_device.DEVICE", "cuda")
    monkeypatch.setattr("torch.cuda.synchronize", lambda: waits.append(True))
    adapter.synchronize()
    assert waits


@pytest.fixture
def sizes_run(adapter, monkeypatch):
    """Compiles the adapter's steps. Holds, for each graph, the sizes of the buffers that it has run on."""
    graphs = []

    def backend(graph, _inputs):
        sizes = []
        graphs.append(sizes)

        def run(*inputs):
            sizes.extend(len(x.values()) for x in inputs if getattr(x, "is_nested", False))
            return graph(*inputs)

        return run

    monkeypatch.setattr(adapter, "_compiler", Compiler(backend))
    return graphs


@pytest.mark.parametrize(
    ("jagged", "sizes"), [("offsets", [5, 3]), ("list", [5, 3]), ("lengths", [7, 5]), ("narrow", [7, 8])]
)
def test_a_graph_runs_at_other_lengths_than_it_was_traced_with(call, sizes_run, jagged, sizes):
    x = call("tensor", dims_of(call, jagged), "float32", ROWS, requires_grad=True)
    call("neg", x)
    assert sizes_run == [sizes]


def test_each_step_gets_a_graph_of_its_own_past_the_recompile_limit(call, sizes_run):
    x = call("tensor", dims_of(call), "float32", ROWS)
    for number in range(10):
        (y,) = call("add", x, float(number))
        assert y.raw.values()[0, 0] == 1 + number
    assert len(sizes_run) == 10


def test_what_dynamo_does_not_trace_is_a_skip(call, sizes_run):
    x = call("tensor", dims_of(call, "lengths"), "float32", ROWS)
    with pytest.raises(Unsupported, match="Dynamo does not trace this"):
        call("identity", x)
