"""Puts steps to RETURNN just as they are written. It never works around a bug."""

import contextlib
import functools
import gc
import importlib
import inspect
import marshal
import sys
from pathlib import Path
from typing import Any

import numpy as np
import returnn
import returnn.frontend as rf
import torch
from dimfuzz_worker import Adapter, Call, TensorFields, Unsupported, own_work
from dimfuzz_worker.observer import describe_exception
from dimfuzz_worker.torch_device import synchronize
from returnn.tensor import Dim, Tensor, single_step_dim

from .backend import select_backend, use_native_extension
from .family import all_families, name_after_result
from .release_name import padded_release

#: What `returnn.frontend` does not import itself.
MODELS = ("nested", "encoder.conformer", "encoder.transformer", "decoder.transformer")
#: Up to this many elements, `tolist` reads a tensor faster than NumPy does.
FEW_ELEMENTS = 64


@functools.cache
def _dtype_name(dtype: object) -> str:
    return str(dtype).removeprefix("torch.")


class Returnn(Adapter):
    library = "returnn"
    version = padded_release(returnn.__version__)
    package = Path(returnn.__file__).parent
    runtime = (Path(torch.autograd.__file__).parent,)
    setups = ("native-off",)
    knows_all_ops = True

    def __init__(self) -> None:
        self.constants = {"single_step_dim": single_step_dim}
        # The native extension replaces some of these by builtins, which have no signature.
        self._declared = dict(vars(rf))
        self._public = [
            name for name, value in vars(rf).items() if inspect.isfunction(value) and name[0] != "_"
        ]
        for module in MODELS:
            with contextlib.suppress(ModuleNotFoundError):  # older releases lack some
                self._declared = {
                    **vars(importlib.import_module(f"returnn.frontend.{module}")),
                    **self._declared,
                }
        self._families = all_families()
        self.refusals = self._families.refusals
        select_backend()
        # Releases before 2025 have no such class.
        cache = getattr(sys.modules.get("returnn.frontend._cache"), "Cache", None)
        self._caches = [each for each in gc.get_objects() if type(each) is cache]

    def parameters(self, op: str, wanted: list[str]) -> list[str] | None:
        if op in self._families.statements:
            return wanted
        if not callable(self._declared.get(op)):
            return None
        declared = inspect.signature(self._declared[op]).parameters
        # `**compat_kwargs` takes only the former names of other parameters.
        takes_any = any(
            parameter.kind is parameter.VAR_KEYWORD and name != "compat_kwargs"
            for name, parameter in declared.items()
        )
        own = self._families.own_parameters.get(op, ())
        return [name for name in wanted if takes_any or name in declared or name in own]

    def public_functions(self) -> list[str]:
        return self._public

    def call(self, call: Call) -> Any:
        op, args, kwargs, _ = call
        if statement := self._families.statements.get(op):
            name_after_result(call)
            return statement(*args, **kwargs)
        declared = self._declared.get(op)
        if declared is None:
            raise Unsupported(f"this release has no {op}")
        for check_form in self._families.form_checks:
            check_form(call, declared)
        function: Any = getattr(rf, op, declared)
        try:
            if wrapper := self._families.wrappers.get(op):
                return wrapper(function, *args, **kwargs)
            return function(*args, **kwargs)
        except Exception as error:
            self._skip_if_refused(call, error)
            raise

    @own_work
    def _skip_if_refused(self, call: Call, error: Exception) -> None:
        for refusal, applies in self._families.narrow_refusals:
            if (refusal.op, refusal.type) == (call.op, type(error).__name__) and applies(call):
                message = describe_exception(error, self.package, call.op)["raised"]["message"]
                if refusal.message in message:
                    raise Unsupported(refusal.reason)

    def is_dim(self, value: Any) -> bool:
        return isinstance(value, Dim)

    def fields(self, value: Any) -> TensorFields | None:
        if not isinstance(value, Tensor):
            return None
        raw = value.raw_tensor
        if raw is None:
            array, raw_dtype = np.zeros((), "int64"), "None"
        else:
            array, raw_dtype = raw.numpy(force=raw.requires_grad or raw.is_cuda), _dtype_name(raw.dtype)
        dtype = value.dtype if value.dtype == raw_dtype else f"{value.dtype} (raw {raw_dtype})"
        return TensorFields(value.dims, dtype, array, value.sparse_dim, value.feature_dim)

    def fields_fingerprint(self, value: Any) -> object:
        if not isinstance(value, Tensor):
            return None
        raw = value.raw_tensor
        if raw is None or raw.numel() > FEW_ELEMENTS:
            return super().fields_fingerprint(value)
        # Unlike the numbers themselves, their bytes tell -0.0 from 0.0 and equal a NaN's. Version 2 of the
        # format is the last that does not depend on which objects are shared.
        content = marshal.dumps(raw.tolist(), 2)
        metadata = id(value.sparse_dim), id(value.feature_dim), value.dtype
        return *map(id, value.dims), metadata, raw.dtype, raw.shape, content

    def known_sizes(self, dim: Any) -> Any:
        if dim.size is not None:
            return dim.size
        sizes = dim.dyn_size_ext
        return None if sizes is None or sizes.raw_tensor is None else sizes

    def force_sizes(self, dim: Any) -> Any:
        dim.complete_dyn_size()
        return self.known_sizes(dim)

    def largest(self, dim: Any) -> int:
        return int(dim.get_dim_value())

    def write_test(self, plan: dict[str, Any]) -> str:
        from .export import write_test  # which a worker that runs cases need not load

        return write_test(plan, self._families, self._declared)

    def set_up(self, setup: str) -> None:
        if setup != "native-off":
            use_native_extension()

    def synchronize(self) -> None:
        synchronize()

    def reset(self) -> None:
        for cache in self._caches:
            cache._lru_cache.cache_clear()
