from collections.abc import Callable
from typing import Any

import tensorflow as tf

from ...families.signal import complex_parts
from ...family import Family
from ...marks import helper


@helper
def split_complex(result: Any) -> Any:
    x, frames, bins = result
    return *complex_parts(x, tf.math.real(x.raw_tensor), tf.math.imag(x.raw_tensor)), frames, bins


def _stft(stft: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    return split_complex(stft(*args, **kwargs))


FAMILY = Family(wrappers={"stft": _stft})
