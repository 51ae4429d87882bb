import pytest
import torch
import returnn.frontend as rf
from returnn.frontend._backend import global_backend
from returnn.tensor import Tensor
from returnn.util.basic import BehaviorVersion


@pytest.fixture(autouse=True)
def torch_backend():
    backend, behavior = global_backend.__class__, BehaviorVersion._get_state()
    BehaviorVersion._reset()
    BehaviorVersion.set(38)
    rf.select_backend_torch()
    yield
    global_backend.__class__ = backend
    BehaviorVersion._reset(behavior)
    BehaviorVersion._handle_new_min_version()


def next_state(body, state, x):
    new_state = body(state, x)
    # A body must return its state with the metadata that it came with.
    new_state.feature_dim = state.feature_dim
    return new_state


def scan_while_with(initial, x, body, steps, **options):
    def step(_, state):
        new_state = next_state(body, state[1], x)
        return new_state, (state[0] + 1, new_state)

    ys, (_, last), time = rf.scan(
        initial=(rf.zeros(steps.dims, dtype=steps.dtype), initial),
        ys=initial.copy_template(),
        cond=lambda _, state: state[0] < steps,
        cond_dims=steps.dims,
        body=step,
        **options,
    )
    return ys, last, time


def test_scan_final_state():
    """scan with cond returns the state from before the last step

    rf.scan keeps a new state only where cond holds after the step, though the step counts in the
    outputs and the length. The docstring equates it to a while loop, which keeps that state.
    """
    initial = Tensor("initial", [], "int32", raw_tensor=torch.tensor(10, dtype=torch.int32))
    increment = Tensor("increment", [], "int32", raw_tensor=torch.tensor(2, dtype=torch.int32))
    steps = Tensor("steps", [], "int32", raw_tensor=torch.tensor(3, dtype=torch.int32))
    outputs, final, time = scan_while_with(initial, increment, body=rf.add, steps=steps)
    assert time.get_size_tensor().raw_tensor.tolist() == 3
    assert set(outputs.dims) == {time}
    assert (outputs.dtype, outputs.raw_tensor.dtype) == ("int32", torch.int32)
    assert outputs.raw_tensor.tolist() == [12, 14, 16]
    assert not final.dims
    assert (final.dtype, final.raw_tensor.dtype) == ("int32", torch.int32)
    assert final.raw_tensor.tolist() == 16


# Exported by dimfuzz, checksum 61a500f2
