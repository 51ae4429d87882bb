"""The graph of a case, which is TensorFlow's default graph, and the values that it computes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray
from returnn.tensor import Dim

from ...marks import helper, worker_only
from .errors import traced_to_its_op

#: By the name of a tensor in the graph.
_values: dict[str, NDArray[Any]] = {}


@helper
def fed_placeholder(dims: Sequence[Dim], dtype: str, values: Any) -> Any:
    """The graph knows only the static sizes."""
    raw = tf.compat.v1.placeholder(dtype, [dim.dimension for dim in dims])
    array = np.asarray(values, raw.dtype.as_numpy_dtype)
    tf.compat.v1.add_to_collection("feeds", (raw, array))
    _remember(raw, array)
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


@worker_only
def _remember(raw: Any, value: Any) -> None:
    _values[raw.name] = np.asarray(value)


def values_of(raws: list[Any]) -> list[NDArray[Any]]:
    """Takes at most one run."""
    if unknown := [raw for raw in raws if raw.name not in _values]:
        try:
            values = run_graph(unknown)
        except tf.errors.OpError as error:
            raise traced_to_its_op(error) from None
        for raw, value in zip(unknown, values, strict=True):
            _remember(raw, value)
    return [_values[raw.name] for raw in raws]


def value_of(raw: Any) -> NDArray[Any]:
    """RETURNN also keeps sizes in numbers and NumPy arrays."""
    return values_of([raw])[0] if tf.is_tensor(raw) else np.asarray(raw)


def start_anew() -> None:
    _values.clear()
    tf.compat.v1.reset_default_graph()
