"""The graph of a case, which is TensorFlow's default graph, and the values that it computes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray
from returnn.tensor import Dim, Tensor

from ...marks import helper
from .errors import traced_to_its_op

#: By the name of a tensor in the graph.
_values: dict[str, NDArray[Any]] = {}


@helper
def fed_placeholder(dims: Sequence[Dim], dtype: str, values: Any) -> Any:
    """The graph knows only the static sizes."""
    raw = tf.compat.v1.placeholder(dtype, [dim.dimension for dim in dims])
    tf.compat.v1.add_to_collection("feeds", (raw, np.asarray(values, raw.dtype.as_numpy_dtype)))
    return raw


@helper
def run_graph(fetches: Any) -> Any:
    """On one CPU thread, and without rewriting the graph."""
    config = tf.compat.v1.ConfigProto(device_count={"GPU": 0})
    config.intra_op_parallelism_threads, config.inter_op_parallelism_threads = 1, -1
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    config.graph_options.optimizer_options.opt_level = tf.compat.v1.OptimizerOptions.L0
    config.graph_options.place_pruned_graph = True
    with tf.compat.v1.Session(config=config) as session:
        return session.run(fetches, dict(tf.compat.v1.get_collection("feeds")))


@helper
def raw_tensors_in(value: Any) -> list[Any]:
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


def compute(raws: list[Any]) -> None:
    """Takes one run, or none if all are fed or were computed before."""
    if any(raw.name not in _values for raw in raws):
        _values.update((raw.name, array) for raw, array in tf.compat.v1.get_collection("feeds"))
    if unknown := {raw.name: raw for raw in raws if raw.name not in _values}:
        try:
            _values.update(run_graph(unknown))
        except tf.errors.OpError as error:
            raise traced_to_its_op(error) from None


def value_of(raw: Any) -> NDArray[Any]:
    """RETURNN also keeps sizes in numbers and NumPy arrays."""
    if not tf.is_tensor(raw):
        return np.asarray(raw)
    compute([raw])
    return np.asarray(_values[raw.name])


def start_anew() -> None:
    _values.clear()
    tf.compat.v1.reset_default_graph()
