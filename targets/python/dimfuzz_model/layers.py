"""Follows the calls of a model's submodules, those of PyTorch and those of RETURNN."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

import torch
from torch.nn.modules.module import register_module_forward_hook, register_module_forward_pre_hook

from .results import tensors_in

#: A module's id and the number of its call, by which the calls of two runs are matched.
CallKey = tuple[int, int]


@dataclass(eq=False)
class LayerCall:
    module: Any
    key: CallKey
    parent: "LayerCall | None"
    #: A frame at or below the call, which is of use only until the call ends.
    frame: FrameType | None
    inputs: list[torch.Tensor]
    outputs: list[torch.Tensor] = field(default_factory=list)


def module_classes() -> tuple[type, ...]:
    frontend = sys.modules.get("returnn.frontend")
    return (torch.nn.Module, frontend.Module) if frontend else (torch.nn.Module,)


class LayerWatcher:
    """Subclasses hear of each call in the block of `watching`."""

    def __init__(self) -> None:
        #: The modules that the model's function called itself.
        self.outermost: list[Any] = []
        self._current: LayerCall | None = None
        self._counts: Counter[int] = Counter()
        #: Keeps the ids in the keys from being used again.
        self._modules: dict[int, Any] = {}

    def entered(self, call: LayerCall) -> None:
        pass

    def left(self, call: LayerCall) -> None:
        pass

    def follow(self, run: Callable[[], object]) -> None:
        """What was seen up to an exception still holds."""
        with suppress(Exception), self.watching():
            run()

    @contextmanager
    def watching(self) -> Iterator[None]:
        # Hooks on single modules would turn off the fast path of `nn.TransformerEncoderLayer`.
        with ExitStack() as stack:
            stack.enter_context(register_module_forward_pre_hook(self._enter))
            stack.enter_context(register_module_forward_hook(self._leave))
            if len(module_classes()) > 1:
                stack.callback(sys.setprofile, sys.getprofile())
                sys.setprofile(self._profile)
            yield

    def _enter(self, module: Any, arguments: Any, frame: FrameType | None = None) -> None:
        self._modules[id(module)] = module
        self._counts[id(module)] += 1
        if self._current is None:
            self.outermost.append(module)
        key = id(module), self._counts[id(module)]
        self._current = LayerCall(
            module, key, self._current, frame or sys._getframe(1), tensors_in(arguments)
        )
        self.entered(self._current)

    def _leave(self, module: Any, _arguments: Any, returned: Any) -> None:
        call = self._current
        # The model may have caught the exception of a call, which then never left.
        while call is not None and call.module is not module:
            call = call.parent
        if call is None:
            return
        call.outputs = tensors_in(returned)
        self.left(call)
        call.frame, self._current = None, call.parent

    def _profile(self, frame: FrameType, event: str, returned: Any) -> None:
        """An `rf.Module` has no hooks."""
        if frame.f_code.co_name != "__call__" or event not in ("call", "return"):
            return
        module = frame.f_locals.get("self")
        if not isinstance(module, module_classes()[1]):
            return
        if event == "call":
            self._enter(module, list(frame.f_locals.values()), frame)
        else:
            self._leave(module, None, returned)


class Recording(LayerWatcher):
    """Copies of what went into each call, and of what came out."""

    def __init__(self) -> None:
        super().__init__()
        self.inputs: dict[CallKey, list[torch.Tensor]] = {}
        self.outputs: dict[CallKey, list[torch.Tensor]] = {}

    def entered(self, call: LayerCall) -> None:
        self.inputs[call.key] = [tensor.detach().clone() for tensor in call.inputs]

    def left(self, call: LayerCall) -> None:
        self.outputs[call.key] = [tensor.detach().clone() for tensor in call.outputs]
