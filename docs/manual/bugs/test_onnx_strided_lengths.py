import contextlib
from unittest.mock import ANY

import pytest
import torch
import contextlib
import dataclasses
import io
import onnxruntime
import returnn.frontend as rf
from returnn.frontend._backend import global_backend
from returnn.tensor import Dim, Tensor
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


def near(want, tolerance):
    if isinstance(want, list):
        return [near(each, tolerance) for each in want]
    return want if want is ANY else pytest.approx(want, rel=tolerance, abs=tolerance, nan_ok=True)


def extents(x):
    dims, array = stored(x)
    return dict(zip(dims, array.shape))


def stored(x):
    x = rf.unpack(x) if hasattr(rf, "unpack") else x
    return x.dims, x.raw_tensor.detach()


def parts_of(value, with_cached=False):
    """The tensors and dims that it holds or derives from, and if asked those that derive from these."""
    found, waiting = {}, [value]
    while waiting:
        part = waiting.pop()
        if id(part) in found:
            continue
        found[id(part)] = part
        if isinstance(part, Tensor):
            waiting += [*part.dims, part.sparse_dim]
        elif isinstance(part, Dim):
            waiting += [part.dyn_size_ext, part._dyn_size_max_value]
            if extra := part._extra:
                waiting += [extra.same_as, extra.copy_same_as, extra.derived_from_tag]
                waiting += extra.derived_from_op.inputs if extra.derived_from_op else []
                waiting += extra.cache_dim_math.values() if with_cached else []
        elif isinstance(part, (list, tuple)):
            waiting += part
        elif isinstance(part, dict):
            waiting += [*part, *part.values()]
        elif isinstance(part, rf.Module) or dataclasses.is_dataclass(part):
            waiting += vars(part).values()
    return [part for part in found.values() if isinstance(part, (Tensor, Dim))]


def held_tensors(value):
    """All that a step on it might read. One that were left out would become a constant of the trace."""
    return [x for x in parts_of(value, True) if isinstance(x, Tensor) and x.raw_tensor is not None]


def forget_computed(value):
    """Masks and the like must neither enter a trace as constants nor outlive it."""
    for dim in parts_of(value, True):
        if isinstance(dim, Dim) and dim._extra:
            dim._extra.cache_dyn_size_ext_dev.clear()
            dim._extra.cache_seq_mask.clear()
    for cache in vars(rf.attention).values():
        if type(cache).__name__ == "Cache":
            cache._lru_cache.cache_clear()


def saved_state(value):
    """A function that undoes what a step has done to its operands since."""
    parts = parts_of(value, True)
    slots = [
        (part, slot, getattr(part, slot))
        for part in parts
        for slot in (Dim.__slots__ if isinstance(part, Dim) else ["_raw_tensor"])
    ]
    extras = [
        (dim._extra, dict(vars(dim._extra)), list(dim._extra.cache_dim_math.items()))
        for dim in parts
        if isinstance(dim, Dim) and dim._extra
    ]

    def restore():
        for part, slot, content in slots:
            setattr(part, slot, content)
        for extra, fields, _ in extras:
            vars(extra).update(fields)
        for extra, _, cached in extras:
            extra.cache_dim_math.clear()
            for key, dim in cached:
                extra.cache_dim_math[key] = dim
        forget_computed(value)

    return restore


def put_raws(tensors, raws):
    """Unchecked, so that a wrong shape or dtype shows in the result."""
    for x, raw in zip(tensors, raws, strict=True):
        x._raw_tensor = raw


def traced(step, operands, run):
    """The step's result. `run(function, inputs)` gives what `function` does for their raw tensors."""
    inputs = held_tensors(operands)
    own = [x.raw_tensor for x in inputs]
    result, outputs = None, []

    def function(*raws):
        nonlocal result, outputs
        forget_computed(operands)
        put_raws(inputs, raws)
        given = dict(zip(map(id, inputs), raws, strict=True))
        result = step()
        for dim in parts_of(result):
            if isinstance(dim, Dim):
                dim.complete_dyn_size()
        forget_computed([operands, result])
        wanted = set(map(id, parts_of([operands, result])))
        made = [x for x in held_tensors([operands, result]) if x.raw_tensor is not given.get(id(x))]
        outputs = [x for x in made if id(x) in wanted]
        # What is left are the sizes of dims that RETURNN has only cached. It computes them again on demand.
        put_raws([x for x in made if id(x) not in wanted], [None] * (len(made) - len(outputs)))
        return [x.raw_tensor for x in outputs]

    restore = saved_state(operands)
    try:
        computed = run(function, inputs)
    except BaseException:
        restore()
        raise
    put_raws(inputs, own)
    put_raws(outputs, computed)
    return result


def rehearse(step, operands, raws=None):
    """Runs the step eagerly for what it may raise, and leaves no trace of that."""
    restore = saved_state(operands)
    try:
        if raws is not None:
            put_raws(held_tensors(operands), raws)
        forget_computed(operands)
        step()
    finally:
        restore()


def other_inputs(step, operands):
    """A raw tensor for each of `held_tensors`, or None if the step takes none of those tried.

    All sizes change alike, which keeps equal sizes equal and indices in range. Doubling also keeps sums.
    """
    inputs = held_tensors(operands)
    for factor, summand in [(1, 3), (2, 0), (1, 1)]:
        restore = saved_state(operands)
        with contextlib.suppress(Exception):  # RETURNN's own, as it works out sizes or runs the step
            try:
                raws = resized_inputs(operands, inputs, factor, summand)
            finally:
                restore()
            rehearse(step, operands, raws)
            return raws
    return None


def onnx_model(function, examples, dynamic_axes):
    """Empty if the function computes nothing. `dynamic_axes` names all inputs."""
    outputs = []

    def forward(*raws):
        outputs.extend(function(*raws))
        return tuple(outputs) or (torch.zeros(()),)

    module, file = torch.nn.Module(), io.BytesIO()
    module.forward = forward
    # Copies, since the tracer would take one raw tensor in two places for a single input.
    inputs = tuple(raw.detach().clone() for raw in examples)
    torch.onnx.export(
        module, inputs, file, dynamo=False, input_names=[*dynamic_axes], dynamic_axes=dynamic_axes
    )
    return file.getvalue() if outputs else b""


def onnx_outputs(model, inputs):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    used = {each.name: inputs[each.name] for each in session.get_inputs()}
    return [torch.from_numpy(array) for array in session.run(None, used)]


def through_onnx(step, operands):
    """Exports the step at other sizes than the operands have, and runs the model on the operands."""
    rehearse(step, operands)  # a model lacks the checks that RETURNN makes in Python
    examples = other_inputs(step, operands)

    def run(function, inputs):
        own = {f"input{index}": x.raw_tensor.detach().numpy().copy() for index, x in enumerate(inputs)}
        dynamic_axes = {
            name: {axis: f"dim{id(dim)}" for axis, dim in enumerate(x.dims) if dim.size is None}
            for name, x in zip(own, inputs, strict=True)
        }
        model = onnx_model(function, examples or [x.raw_tensor for x in inputs], dynamic_axes)
        return onnx_outputs(model, own) if model else []

    return traced(step, operands, run)


def resized_inputs(operands, inputs, factor, summand):
    """Changes the sizes of each dynamic dim. RETURNN computes those of the dims that derive from others."""
    dims = [dim for dim in parts_of(operands, True) if isinstance(dim, Dim) and dim.size is None]
    dims = [dim for dim in dims if dim.dyn_size_ext is not None and dim.dyn_size_ext.raw_tensor is not None]
    raws = {id(x): x.raw_tensor for x in inputs}
    held = {id(dim): (dim.dyn_size_ext, dim._dyn_size_max_value) for dim in dims}
    of_dims = {id(x) for pair in held.values() for x in pair}
    extents = {}
    for x in inputs:
        if id(x) not in of_dims and not x.raw_tensor.is_floating_point():
            with contextlib.suppress(Exception):  # the padding will count, so it had better be a valid index
                raws[id(x)] = x.copy_masked(0).raw_tensor.to(x.raw_tensor.dtype)

    def extent_of(dim):
        if id(dim) not in held:
            return int(dim.get_dim_value())
        if id(dim) not in extents:
            sizes, largest = held[id(dim)]
            op = dim.derived_from_op or dim.get_same_base().derived_from_op
            dim._dyn_size_max_value = None
            if op:
                for operand in op.inputs:
                    extent_of(operand)
                derived = Dim(None, derived_from_op=type(op)(op.kind, op.inputs, op.attribs), name="derived")
                derived.complete_dyn_size()
                raw = derived.dyn_size_ext.copy_compatible_to_dims_raw(sizes.dims).to(raws[id(sizes)].dtype)
                dim._dyn_size_max_value = derived._dyn_size_max_value
                put_raws([sizes], [raw.expand([extent_of(row) for row in sizes.dims])])
            else:
                put_raws([sizes], [resized(sizes) * factor + summand * (dim.capacity is None)])
            extents[id(dim)] = int(dim.get_dim_value())
            if largest is not None:
                put_raws([largest], [torch.full_like(largest.raw_tensor, extents[id(dim)])])
        return extents[id(dim)]

    def resized(x):
        raw = raws[id(x)]
        for axis, dim in enumerate(x.dims):
            if dim.size is None and raw.shape[axis] == 0:
                raw = raw.new_zeros([*raw.shape[:axis], extent_of(dim), *raw.shape[axis + 1 :]])
            elif dim.size is None:
                raw = raw.index_select(axis, torch.arange(extent_of(dim)) % raw.shape[axis])
        return raw

    for dim in dims:
        extent_of(dim)
    return [x.raw_tensor if id(x) in of_dims else resized(x) for x in inputs]


def test_onnx_strided_lengths():
    """PyTorch: The ONNX export of floor_divide rounds towards zero, so strided lengths are too short

    The exporter's floor_divide truncates, so -1 // 2 gives 0 in the model and -1 in PyTorch.
    RETURNN computes the length after a stride as -(-n // stride), which then rounds down.
    """
    batch = Dim(2, name="batch")
    lengths = Tensor("lengths", [batch], "int32", raw_tensor=torch.tensor([5, 4], dtype=torch.int32))
    time = Dim(lengths, name="time")
    channel = Dim(1, name="channel")
    out = Dim(1, name="out")
    width = Dim(3, name="width")
    x = Tensor("x", [batch, channel, time], "float32", raw_tensor=torch.tensor([[[1, 2, 3, 4, 5]], [[6, 7, 8, 9, 0]]], dtype=torch.float32))
    weight = Tensor("weight", [out, channel, width], "float32", raw_tensor=torch.tensor([[[10, 20, 30]]], dtype=torch.float32))

    def traced_step():
        y, [out_time] = rf.conv(x, filter=weight, filter_size=[width], in_dim=channel, in_spatial_dims=[time], out_dim=out, padding="valid", strides=[2])
        return y, out_time

    y, out_time = through_onnx(traced_step, [x, weight, width, channel, time, out])
    assert out_time.get_size_tensor().copy_compatible_to_dims_raw([batch]).expand([2]).tolist() == [2, 1]
    assert set(y.dims) == {batch, out, out_time}
    assert dict(zip(y.dims, y.raw_tensor.shape)) == {batch: 2, out: 1, out_time: 2}
    assert (y.dtype, y.raw_tensor.dtype) == ("float32", torch.float32)
    assert y.copy_transpose([batch, out, out_time]).raw_tensor.tolist() == near([[[140, 260]], [[440, ANY]]], 1e-5)


# Exported by dimfuzz, checksum f750f0a2
