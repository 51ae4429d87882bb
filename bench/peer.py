"""The test that one would write without dimfuzz: Hypothesis draws ragged programs of five ops, NumPy runs
them one sequence at a time, and PyTorch runs them on a padded batch. Sizes are those of dimfuzz's cases."""

import math
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

Rows = list[Any]
SIZES = st.sampled_from([2, 3, 2, 3, 1, 4, 1, 2, 3, 5])


class Op(NamedTuple):
    #: Of one sequence, stored as (time, features).
    on_row: Callable[[Any], Any]
    #: Of a padded batch, and a mask of shape (batch, time, 1).
    on_batch: Callable[[Any, Any], Any]


def _reversed(x: Any, mask: Any) -> Any:
    places = mask.sum(1, keepdim=True) - 1 - torch.arange(x.shape[1])[:, None]
    return x.gather(1, places.clamp(min=0).expand_as(x))


OPS = {
    "tanh": Op(np.tanh, lambda x, _: x.tanh()),
    "scale": Op(lambda x: x * 2 + 1, lambda x, _: x * 2 + 1),
    "cumsum": Op(lambda x: x.cumsum(0), lambda x, _: x.cumsum(1)),
    "reverse": Op(lambda x: x[::-1], _reversed),
    "center": Op(
        lambda x: x - x.mean(0),
        lambda x, mask: x - x.where(mask, 0).sum(1, keepdim=True) / mask.sum(1, keepdim=True),
    ),
    "below_max": Op(
        lambda x: x - x.max(0), lambda x, mask: x - x.where(mask, -math.inf).amax(1, keepdim=True)
    ),
    "softmax": Op(
        lambda x: (weights := np.exp(x - x.max(0))) / weights.sum(0),
        lambda x, mask: x.where(mask, -math.inf).softmax(1),
    ),
}


@st.composite
def batches(draw: st.DrawFn) -> Rows:
    features = draw(SIZES)
    values = st.floats(-3, 3)
    return [draw(arrays(np.float64, (draw(SIZES), features), elements=values)) for _ in range(draw(SIZES))]


def check(rows: Rows, program: list[str]) -> None:
    batch = torch.nn.utils.rnn.pad_sequence([torch.from_numpy(row) for row in rows], True, 99.0)
    lengths = torch.tensor([len(row) for row in rows])
    mask = (torch.arange(batch.shape[1]) < lengths[:, None])[..., None]
    for name in program:
        rows = [OPS[name].on_row(row) for row in rows]
        batch = OPS[name].on_batch(batch, mask)
        assert np.allclose(batch[mask[..., 0]].numpy(), np.concatenate(rows))


def cases_per_cpu_second(count: int) -> float:
    torch.set_num_threads(1)
    done = 0

    @seed(1)
    @settings(
        max_examples=count,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(batches(), st.lists(st.sampled_from(list(OPS)), min_size=5, max_size=5))
    def test(rows: Rows, program: list[str]) -> None:
        nonlocal done
        check(rows, program)
        done += 1

    start = time.process_time()
    test()
    return done / (time.process_time() - start)
