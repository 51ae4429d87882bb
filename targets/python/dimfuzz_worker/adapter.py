"""What a worker needs to know about one library."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import FrameType, MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

from .storage import Storage

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Call(NamedTuple):
    """A step, with the library's own tensors and dims in place of names."""

    op: str
    args: list[Any]
    kwargs: dict[str, Any]
    results: list[str]


class TensorFields(NamedTuple):
    """A tensor as the library holds it, padding included. `dims` are in storage order."""

    dims: Sequence[Any]
    dtype: str
    raw: "NDArray[Any]"
    sparse_dim: Any = None
    feature_dim: Any = None


@dataclass
class Opaque:
    """Wraps a result that can only be passed on, such as a module. Later calls get the content."""

    content: Any


class Refusal(NamedTuple):
    """An exception by which the library says that it does not offer something. `message` is part of it."""

    op: str
    type: str
    message: str
    reason: str


class Unsupported(Exception):
    """Raised with a reason for a step that cannot be put to the library."""


class Adapter(ABC):
    """Dims must allow weak references, and an adapter must keep no tensor or dim of a case alive."""

    library: str
    version: str
    #: The folder of the library's package. An exception is blamed on the innermost function in it, and
    #: `--base` compares the source files in it.
    package: Path
    #: Folders of other code that works on the library's behalf, such as autograd. What it raises is the
    #: library's, also below a function that is marked as `own_work`.
    runtime: Sequence[Path] = ()
    refusals: Sequence[Refusal] = ()
    #: By the name of a storage option, the refusals that hold only in a case that gives it.
    storage_refusals: Mapping[str, Sequence[Refusal]] = MappingProxyType({})
    #: Functions of the library that only pass a call on. They are never blamed as an exception's caller.
    forwarders: Sequence[str] = ()
    storage = Storage()
    #: Short for the `storage` of PyTorch's nested tensors.
    is_jagged = False
    #: `parameters` gives None only for an op that the library lacks, never for one that the adapter lacks.
    knows_all_ops = False
    #: The ways in which users run the library apart from the usual one; see `set_up`.
    setups: Sequence[str] = ()
    #: The dtype that the present setup lets matrix products and their kin compute in, as autocast does.
    autocast_dtype: str | None = None
    #: The values of predefined names.
    constants: Mapping[str, Any] = MappingProxyType({})

    @abstractmethod
    def parameters(self, op: str, wanted: list[str]) -> list[str] | None:
        """Those of the wanted parameters that the op has, or None if this version lacks the op."""

    def public_functions(self) -> list[str]:
        """The names of what the library offers, so that `dimfuzz ops` can list those that are no ops."""
        return []

    @abstractmethod
    def call(self, call: Call) -> Any:
        """Runs an op, `dim` or `tensor`. Several results may nest in tuples and lists."""

    @abstractmethod
    def is_dim(self, value: Any) -> bool: ...

    @abstractmethod
    def fields(self, value: Any) -> TensorFields | None:
        """None if the value is no tensor. Must not compute anything that the library would remember."""

    def fields_fingerprint(self, value: Any) -> object:
        """Differs whenever the value's `fields` do. None if it is no tensor.

        It is taken of each input before and after each step, so an adapter may have a faster way.
        """
        fields = self.fields(value)
        if fields is None:
            return None
        dims, dtype, raw, sparse_dim, feature_dim = fields
        return *map(id, dims), id(sparse_dim), id(feature_dim), dtype, raw.shape, raw.tobytes()

    @abstractmethod
    def known_sizes(self, dim: Any) -> Any:
        """An int, a tensor, or None if the library has not computed the sizes yet."""

    def force_sizes(self, dim: Any) -> Any:
        """Has the library compute lazy sizes, and returns them."""
        return self.known_sizes(dim)

    def largest(self, dim: Any) -> int | None:
        """The extent that the library gives the dim in a tensor, if it can be asked for that."""
        return None

    def has_capacity(self, dim: Any) -> bool:
        """Whether that extent is a fixed bound, which may be above the dim's largest size."""
        return False

    def checked_op(self, frame: FrameType) -> str | None:
        """If a frame that raised checks the arguments of many ops, the one that it was checking.

        The exception is filed under that op, which the stack may not show behind a dispatcher.
        """
        return None

    def write_test(self, plan: dict[str, Any]) -> str:
        """A pytest file for the body of an `export` request."""
        raise Unsupported(f"the adapter for {self.library} writes no tests")

    def set_up(self, setup: str) -> None:  # noqa: B027 (most libraries run in one way)
        """Called once in each process that runs cases, with one of `setups` or "" for the usual way."""

    def synchronize(self) -> None:  # noqa: B027 (the CPU defers nothing)
        """Waits for the device after each step. If it raises, the step fails and the process is replaced."""

    def reset(self) -> None:  # noqa: B027 (a library without caches has nothing to do)
        """Makes the library forget the cases so far."""
