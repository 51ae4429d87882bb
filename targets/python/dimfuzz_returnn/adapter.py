"""Puts steps to RETURNN just as they are written. It never works around a bug."""

import contextlib
import gc
import importlib
import inspect
import sys
from pathlib import Path
from typing import Any

import numpy as np
import returnn
import returnn.frontend as rf
from dimfuzz_worker import Adapter, Call, TensorFields, Unsupported, own_work
from dimfuzz_worker.observer import describe_exception
from returnn.tensor import Dim, Tensor, single_step_dim

from . import capacity
from .backends import Backend, load_backend
from .behavior import set_behavior_version
from .family import family_modules, joined, name_after_result
from .release_name import padded_release
from .storage_refusals import storage_refusals
from .storage_rules import StorageRules

#: What `returnn.frontend` does not import itself.
MODELS = ("nested", "encoder.conformer", "encoder.transformer", "decoder.transformer")


class Returnn(Adapter):
    library = "returnn"
    version = padded_release(returnn.__version__)
    package = Path(returnn.__file__).parent
    knows_all_ops = True
    forwarders = ("_dim_aware_call",)

    def __init__(self, backend: Backend | None = None, behavior_version: int | None = None) -> None:
        self._backend = backend = backend or load_backend("pytorch")
        self.runtime, self.setups, self.storage = backend.runtime, backend.setups, backend.storage
        self._storage_rules = StorageRules()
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
        self._families = joined([*family_modules(), *backend.families])
        self.refusals = self._families.refusals
        self.storage_refusals = storage_refusals(self.refusals)
        self._behavior_version = set_behavior_version(behavior_version)
        backend.select()
        # Releases before 2025 have no such class.
        cache = getattr(sys.modules.get("returnn.frontend._cache"), "Cache", None)
        self._caches = [each for each in gc.get_objects() if type(each) is cache]

    def parameters(self, op: str, wanted: list[str]) -> list[str] | None:
        if op in self._backend.lacking_ops:
            return None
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
        self._backend.prepare(call)
        self._storage_rules.require_kept(call, self._declared.get(call.op), self._run)
        try:
            results = self._run(call)
        except Exception as error:
            self._skip_if_refused(call, error)
            raise
        self._storage_rules.require_bounded(results, self.largest)
        return results

    def _run(self, call: Call) -> Any:
        return self._backend.run(call, self._put)

    def _put(self, call: Call) -> Any:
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
        if wrapper := self._families.wrappers.get(op):
            return wrapper(function, *args, **kwargs)
        return function(*args, **kwargs)

    @own_work
    def _skip_if_refused(self, call: Call, error: Exception) -> None:
        for refusal, applies in self._families.narrow_refusals:
            if refusal.op in ("", call.op) and refusal.type == type(error).__name__ and applies(call):
                message = describe_exception(error, self.package, call.op)["raised"]["message"]
                if refusal.message in message:
                    raise Unsupported(refusal.reason)

    def is_dim(self, value: Any) -> bool:
        return isinstance(value, Dim)

    def fields(self, value: Any) -> TensorFields | None:
        if not isinstance(value, Tensor):
            return None
        if value.raw_tensor is None:
            dims, array, raw_dtype = value.dims, np.zeros((), "int64"), "None"
        else:
            dims, array, raw_dtype = self._backend.stored(value)
        dtype = value.dtype if value.dtype == raw_dtype else f"{value.dtype} (raw {raw_dtype})"
        return TensorFields(dims, dtype, array, value.sparse_dim, value.feature_dim)

    def fields_fingerprint(self, value: Any) -> object:
        if not isinstance(value, Tensor):
            return None
        content = None if value.raw_tensor is None else self._backend.fingerprint(value)
        return *map(id, value.dims), id(value.sparse_dim), id(value.feature_dim), value.dtype, content

    def known_sizes(self, dim: Any) -> Any:
        if dim.size is not None:
            return dim.size
        sizes = dim.dyn_size_ext
        return None if sizes is None or sizes.raw_tensor is None else sizes

    def force_sizes(self, dim: Any) -> Any:
        dim.complete_dyn_size()
        return self.known_sizes(dim)

    def largest(self, dim: Any) -> int | None:
        return self._backend.largest(dim)

    def has_capacity(self, dim: Any) -> bool:
        return dim.size is None and dim.capacity is not None

    def write_test(self, plan: dict[str, Any]) -> str:
        from .export import write_test  # which a worker that runs cases need not load

        return write_test(plan, self._backend, self._families, self._declared, self._behavior_version)

    def set_up(self, setup: str) -> None:
        self._backend.set_up(setup)
        self.autocast_dtype = self._backend.autocast_dtype

    def synchronize(self) -> None:
        self._backend.synchronize()

    def reset(self) -> None:
        self._storage_rules = StorageRules()
        capacity.switch_off()
        self._backend.reset()
        for cache in self._caches:
            cache._lru_cache.cache_clear()
