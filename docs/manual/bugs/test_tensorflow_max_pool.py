import pytest
import numpy as np
import os

os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"  # which is on for only some processors
import tensorflow as tf
import returnn.frontend as rf
from returnn.frontend._backend import global_backend, select_backend_tf
from returnn.tensor import Dim, Tensor
from returnn.util.basic import BehaviorVersion


@pytest.fixture(autouse=True)
def torch_backend():
    backend, behavior = global_backend.__class__, BehaviorVersion._get_state()
    BehaviorVersion._reset()
    BehaviorVersion.set(38)
    tf.compat.v1.reset_default_graph()
    select_backend_tf()
    yield
    global_backend.__class__ = backend
    BehaviorVersion._reset(behavior)
    BehaviorVersion._handle_new_min_version()


def fed_placeholder(dims, dtype, values):
    """The graph knows only the static sizes."""
    raw = tf.compat.v1.placeholder(dtype, [dim.dimension for dim in dims])
    tf.compat.v1.add_to_collection("feeds", (raw, np.asarray(values, raw.dtype.as_numpy_dtype)))
    return raw


def cells(x, dims, shape):
    """Nested in the order of `dims`, without any spare capacity. It repeats along a dim that `x` lacks."""
    own, array = stored(x)

    def below(at):
        if len(at) < len(dims):
            return [below([*at, index]) for index in range(shape[len(at)])]
        return array[tuple(at[dims.index(dim)] if dim in dims else 0 for dim in own)].item()

    return below([])


def run_graph(fetches):
    """On one CPU thread, and without rewriting the graph."""
    config = tf.compat.v1.ConfigProto(device_count={"GPU": 0})
    config.intra_op_parallelism_threads, config.inter_op_parallelism_threads = 1, -1
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    config.graph_options.optimizer_options.opt_level = tf.compat.v1.OptimizerOptions.L0
    config.graph_options.place_pruned_graph = True
    with tf.compat.v1.Session(config=config) as session:
        return session.run(fetches, dict(tf.compat.v1.get_collection("feeds")))


def raw_tensors_in(value):
    """With the sizes that RETURNN has computed so far."""
    if isinstance(value, (tuple, list, dict)):
        items = value.values() if isinstance(value, dict) else value
        return [raw for item in items for raw in raw_tensors_in(item)]
    if not isinstance(value, (Tensor, Dim)):
        return []
    tensors = (
        [value.dyn_size_ext] if isinstance(value, Dim) else [value, *(dim.dyn_size_ext for dim in value.dims)]
    )
    return [each.raw_tensor for each in tensors if each is not None and tf.is_tensor(each.raw_tensor)]


def stored(x):
    return x.dims, np.asarray(run_graph(x.raw_tensor))


def test_tensorflow_max_pool():
    """On TensorFlow, pool pads with zeros, which win a maximum of negative values

    TFBackend.pool applies a number as padding with tf.pad, which adds zeros. "same" with a stride
    and an odd size goes that way too. The padding should be ignored, as on PyTorch.
    """
    time = Dim(5, name="time")
    x = Tensor("x", [time], "float32", raw_tensor=fed_placeholder([time], "float32", [-1, -2, -3, -4, -5]))
    y, out_time = rf.max_pool1d(x, in_spatial_dim=time, padding="same", pool_size=3, strides=2)
    run_graph(raw_tensors_in([y, out_time]))
    assert cells(out_time.get_size_tensor(), [], []) == 3
    assert set(y.dims) == {out_time}
    assert y.dtype == y._raw_backend.get_dtype_name_raw(y.raw_tensor) == "float32"
    assert cells(y, [out_time], [3]) == [-1, -2, -4]


# Exported by dimfuzz, checksum c97bed27
