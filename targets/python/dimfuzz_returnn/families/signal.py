from collections.abc import Callable
from typing import Any

import returnn.frontend as rf
from returnn.tensor import Tensor

from ..family import Family
from ..marks import helper


def _stft(stft: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """A case has no complex dtype, so it binds the real and the imaginary part."""
    return split_complex(stft(*args, **kwargs))


@helper
def split_complex(result: Any) -> Any:
    x, frames, bins = result
    x = rf.unpack(x) if hasattr(rf, "unpack") else x
    return *complex_parts(x, x.raw_tensor.real, x.raw_tensor.imag), frames, bins


@helper
def complex_parts(x: Tensor, real: Any, imag: Any) -> list[Tensor]:
    """A back end whose raw tensors lack `real` and `imag` wraps `stft` itself, and calls this."""
    dtype = x._raw_backend.get_dtype_name_raw(real)
    return [Tensor(x.name, x.dims, dtype, feature_dim=x.feature_dim, raw_tensor=raw) for raw in (real, imag)]


FAMILY = Family(wrappers={"stft": _stft})
