"""Runs steps under `torch.compile`."""

import importlib
import multiprocessing
import re
import sys
from typing import Any

import torch
from dimfuzz_worker import Unsupported, own_work
from dimfuzz_worker.torch_device import DEVICE
from torch.fx.experimental.symbolic_shapes import GuardOnDataDependentSymNode

from .compiling import at_other_lengths, call_after, compiled, packed_at_other_lengths
from .step_function import StepFunction

#: The parts of PyTorch that trace and compile.
MODULES = ("torch._dynamo.", "torch._functorch.", "torch._inductor.", "torch._subclasses.", "torch.fx.")


class Compiler:
    def __init__(self, backend: str) -> None:
        #: As `torch.compile` names it.
        self.backend = backend
        for module in ("torch._dynamo", "torch._functorch.config", "torch._inductor.config"):
            importlib.import_module(module)

    def run(self, step: StepFunction) -> list[Any]:
        """The results of the step, with the compiled function's tensors in place of the eager ones."""
        function = compiled(step.define(), self.backend)
        try:
            raws = call_after(function, _other_operands(step), step.operands)
        except (torch._dynamo.exc.Unsupported, torch._dynamo.exc.UserError) as error:
            raise Unsupported(f"Dynamo does not trace this: {_first_words(error)}") from None
        except torch._dynamo.exc.BackendCompilerFailed as error:
            raise _explained(error) from None
        for output, raw in zip(step.outputs, raws, strict=True):
            output.raw = raw
        assert step.results is not None
        return step.results

    def warm_up(self) -> None:
        """Exits if nothing can be compiled. Also spares each fork the seconds that a first graph takes."""
        if DEVICE == "cpu":
            return self._probe()
        # A fork cannot use CUDA once its parent has.
        child = multiprocessing.get_context("fork").Process(target=self._probe)
        child.start()
        child.join()
        if child.exitcode:
            sys.exit(1)

    def _probe(self) -> None:
        def probe(x: torch.Tensor) -> tuple[torch.Tensor, bool]:
            return x.sin(), torch.compiler.is_compiling()

        buffer = torch.ones(5, 2, device=DEVICE, requires_grad=True)
        x = torch.nested.nested_tensor_from_jagged(buffer, torch.tensor([0, 2, 5], device=DEVICE))
        try:
            y, was_compiled = compiled(probe, self.backend)(x)
            y.values().sum().backward()
        except Exception as error:
            sys.exit(f"torch.compile does not work here with {self.backend}: {_summary(error)}")
        if not was_compiled:
            sys.exit("torch.compile is switched off here, as by TORCHDYNAMO_DISABLE or TORCH_COMPILE_DISABLE")


@own_work
def _other_operands(step: StepFunction) -> list[torch.Tensor]:
    if step.packed_axis is None:
        return at_other_lengths(step.operands)
    return packed_at_other_lengths(step.operands, step.packed_axis)


def _explained(error: Any) -> Exception:
    """Gives the wrapper the words and the place of its cause, so that two causes make two findings."""
    cause = error.inner_exception
    if isinstance(cause, NotImplementedError) and str(cause).startswith("aten."):
        return Unsupported("PyTorch has no jagged kernel for the backward pass, which is traced at once")
    if isinstance(cause, RuntimeError) and str(cause).startswith("derivative for"):
        return Unsupported("PyTorch has no derivative for an op, and the backward pass is traced at once")
    if isinstance(cause, GuardOnDataDependentSymNode):  # without `fullgraph`, this is a graph break
        return Unsupported("Dynamo does not trace this: the backward pass depends on the data")
    error.args = (f"{type(cause).__name__}: {cause}",)
    explained: Exception = error.with_traceback(cause.__traceback__)
    return explained


def _first_words(error: Exception) -> str:
    """Up to the names of symbols, so that skips with one cause are counted together."""
    return re.split(r"\n| \(|(?<=expression) ", str(error).strip())[0][:100]


def _summary(error: Exception) -> str:
    return " ".join(str(error).partition("Set TORCH")[0].split())[:500]
