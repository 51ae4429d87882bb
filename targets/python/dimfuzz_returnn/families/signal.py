from collections.abc import Callable
from typing import Any

from returnn.tensor import Dim, Tensor

from ..family import Family


def _stft(stft: Callable[..., Any], *args: Any, **kwargs: Any) -> tuple[Tensor, Tensor, Dim, Dim]:
    """A case has no complex dtype, so it binds the real and the imaginary part."""
    spectrum, frames, bins = stft(*args, **kwargs)

    def part(raw: Any) -> Tensor:
        dtype = str(raw.dtype).removeprefix("torch.")
        return Tensor(spectrum.name, spectrum.dims, dtype, feature_dim=spectrum.feature_dim, raw_tensor=raw)

    return part(spectrum.raw_tensor.real), part(spectrum.raw_tensor.imag), frames, bins


FAMILY = Family(wrappers={"stft": _stft})
