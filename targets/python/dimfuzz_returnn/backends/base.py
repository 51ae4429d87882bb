"""What the adapter leaves to a back end."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType, ModuleType
from typing import Any, NamedTuple

from dimfuzz_worker import Call, Storage
from dimfuzz_worker.pytest_source import Json
from numpy.typing import NDArray
from returnn.tensor import Dim, Tensor

from ..capacity import NO_CAPACITY


class Stored(NamedTuple):
    """A tensor's elements, padding included."""

    #: In the order of the array's axes.
    dims: Sequence[Any]
    array: NDArray[Any]
    #: That of the raw tensor. NumPy lacks some, such as bfloat16.
    dtype: str


def stored_as(dims: Sequence[Any], array: NDArray[Any]) -> Stored:
    """For a back end whose arrays may have a bfloat16 of their own, which NumPy does not count as a float."""
    dtype = array.dtype.name
    return Stored(dims, array.astype("float32") if dtype == "bfloat16" else array, dtype)


class TestFrame(NamedTuple):
    """The parts of an exported test that depend on the back end."""

    #: The lines that select it.
    set_up: Sequence[str]
    #: Sources by name. `stored(x)` must give a tensor's dims in storage order, and its elements as an array.
    helpers: Mapping[str, str]
    imports: Mapping[str, str] = MappingProxyType({})
    #: Why the test needs an interpreter of its own, or "".
    own_process: str = ""
    #: Each `raw_tensor` is a PyTorch tensor as wide as its sizes, so the test reads it without `stored`.
    is_plain: bool = False


class Backend(ABC):
    storage = Storage()
    setups: Sequence[str] = ()
    #: As those of `Adapter`.
    runtime: Sequence[Path] = ()
    autocast_dtype: str | None = None
    #: Modules like those of `families/`. Their entries win over the common ones.
    families: Sequence[ModuleType] = ()
    #: The packages beside RETURNN that these use, and that an exported test may therefore import.
    libraries: Sequence[str] = ("torch",)
    #: The ops that the adapter cannot put to this back end.
    lacking_ops: Sequence[str] = ()

    @abstractmethod
    def select(self) -> None:
        """Called once, before the worker forks."""

    @abstractmethod
    def stored(self, tensor: Tensor) -> Stored: ...

    @abstractmethod
    def test_frame(self, plan: Json) -> TestFrame: ...

    def fingerprint(self, tensor: Tensor) -> object:
        """Differs whenever the tensor's elements do."""
        _, array, dtype = self.stored(tensor)
        return dtype, array.shape, array.tobytes()

    def largest(self, dim: Dim) -> int | None:
        """As that of `Adapter`."""
        try:
            return int(dim.get_dim_value())
        except Exception as error:
            if NO_CAPACITY not in str(error):
                raise
            return None

    def prepare(self, call: Call) -> None:  # noqa: B027
        """May fill in the storage options that the present setup needs."""

    def run(self, call: Call, put: Callable[[Call], Any]) -> Any:
        """`put` makes the call of RETURNN. A back end may do that under a trace."""
        return put(call)

    def test_lines(self, plan: Json, step: Json, lines: list[str]) -> list[str]:
        """What `run` does, for an exported test. `lines` make the step's call and bind its results."""
        return lines

    def set_up(self, setup: str) -> None:  # noqa: B027 (as in `Adapter`)
        """As that of `Adapter`."""

    def synchronize(self) -> None:  # noqa: B027
        """As that of `Adapter`."""

    def reset(self) -> None:  # noqa: B027
        """As that of `Adapter`."""
