"""Records the calls that the adapter makes to PyTorch, as expressions."""

import functools
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest import mock

import torch
from dimfuzz_worker.pytest_source import Source, called, spelt

from .families import gradient
from .script import Expression

#: Functions that a mode does not see whole.
OPAQUE = (
    *(
        f"torch.nested.{name}"
        for name in ("nested_tensor", "nested_tensor_from_jagged", "narrow", "masked_select")
    ),
    "torch.autograd.grad",
)


QUERIES = ("__get__", "__len__", "__bool__", "__int__", ".dim", ".size", ".tolist", ".numpy", ".unbind")
#: What the adapter calls to line operands up.
HARMLESS = (*QUERIES[:-1], ".transpose", ".unsqueeze", ".nested_tensor_from_jagged")
OPERATORS = {
    "__getitem__": "{}[{}]",
    "T.__get__": "{}.T",
    **{f"__{name}__": f"({{}} {sign} {{}})" for name, sign in {"pow": "**", "mod": "%", "eq": "=="}.items()},
    **{
        f"__r{name}__": f"({{1}} {sign} {{0}})"
        for name, sign in {"pow": "**", "mod": "%", "sub": "-", "div": "/"}.items()
    },
}


class Recorder(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
    """A call that raises gives a stand-in, so that the test can go on to say what it should have given."""

    def __init__(self) -> None:
        super().__init__()
        #: By address, with the tensor, which so keeps it.
        self._known: dict[int, tuple[torch.Tensor, Expression]] = {}
        self._stand_ins: set[int] = set()
        self._is_inside = False
        #: The step crashes or hangs, so its calls are taken to raise and are not made.
        self.is_fatal = False
        self.raised: Expression | None = None

    @contextmanager
    def recording(self) -> Iterator[None]:
        with ExitStack() as stack:
            for path in OPAQUE:
                function = functools.reduce(getattr, path.split(".")[1:], torch)
                recorded = functools.partial(self._record, path, function)
                # A nested tensor asks for the name of the function.
                stack.enter_context(mock.patch(path, functools.update_wrapper(recorded, function)))
            twice = functools.partial(self._record, "backward_twice", gradient.backward_twice)
            stack.enter_context(mock.patch.object(gradient, "backward_twice", twice))
            stack.enter_context(self)
            yield

    def name(self, raw: torch.Tensor, name: str) -> Expression:
        expression = self.expression(raw)
        if expression.name:
            expression = self.note(raw, Expression("{}", [expression]))
        expression.name = name
        return expression

    def __torch_function__(self, function: Any, _types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if self._is_inside:
            return function(*args, **kwargs)
        if not any(id(raw) in self._known for raw in _tensors([args, list(kwargs.values())])):
            return function(*args, **kwargs)  # what it makes is written as a literal
        return self._record(_path_of(function), function, *args, **kwargs)

    def _record(self, path: str, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        if self._is_inside:
            return function(*args, **kwargs)
        self._is_inside = True
        try:
            return self._run(path, function, args, kwargs)
        finally:
            self._is_inside = False

    def _run(self, path: str, function: Callable[..., Any], args: Any, kwargs: dict[str, Any]) -> Any:
        call = functools.partial(self._call, path, args, kwargs)
        if any(id(raw) in self._stand_ins for raw in _tensors([args, list(kwargs.values())])):
            if path.endswith(QUERIES):
                raise LookupError("the call that this asks about has not returned")
            return self._stand_in(call())
        try:
            if self.is_fatal and not path.endswith(HARMLESS):
                raise RuntimeError("this call would end the process")
            result = function(*args, **kwargs)
        except Exception:
            self.raised = call()
            if path in ("torch.autograd.grad", "backward_twice"):
                return (self._stand_in(Expression("{}[0]", [self.raised])),)
            return self._stand_in(self.raised)
        if isinstance(result, torch.Tensor):
            self.note(result, call())
        elif isinstance(result, (tuple, list)) and list(_tensors(result)):
            whole = call()
            for place, item in enumerate(result):
                self.note(item, Expression(f"{{}}[{place}]", [whole]))
        return result

    def _stand_in(self, expression: Expression) -> torch.Tensor:
        raw = torch.empty(0)
        self._stand_ins.add(id(raw))
        self._known[id(raw)] = raw, expression
        return raw

    def note(self, raw: torch.Tensor, expression: Expression) -> Expression:
        self._known[id(raw)] = raw, expression
        if raw.is_nested:  # whose parts the adapter reads without a call that can be seen
            parts = {"{}.offsets()": raw.offsets(), "{}.lengths()": raw.lengths(), "{}.values()": raw._values}
            for form, part in parts.items():
                self._known.setdefault(id(part), (part, Expression(form, [expression])))
        return expression

    def _call(self, path: str, args: Sequence[Any], kwargs: dict[str, Any]) -> Expression:
        parts: list[Expression] = []

        def hole(value: Any) -> Any:
            if isinstance(value, torch.Tensor):
                parts.append(self.expression(value))
                return Source("{}")
            if isinstance(value, (list, tuple)):
                return [hole(item) for item in value]
            if isinstance(value, torch.SymInt):
                return hole(self._ragged_size(value))
            if isinstance(value, Expression):
                parts.append(value)
                return Source("{}")
            return str(value) if isinstance(value, torch.device) else value

        holes, keywords = hole(args), {key: hole(value) for key, value in kwargs.items() if value is not None}
        method = path.removeprefix("torch.Tensor.")
        if method in OPERATORS:
            operands = [f"({text})" if text.startswith("-") else text for text in map(spelt, holes)]
            return Expression(OPERATORS[method].format(*operands), parts)
        if method == path:
            return Expression(called(path, *holes, **keywords), parts)
        return Expression(called(f"{{}}.{method}", *holes[1:], **keywords), parts)

    def _ragged_size(self, size: torch.SymInt) -> Expression:
        raws = (raw for raw, _ in reversed(self._known.values()) if raw is not None and raw.is_nested)
        raw = next(raw for raw in raws if str(raw.shape[raw._ragged_idx]) == str(size))
        return Expression(f"{{}}.shape[{raw._ragged_idx}]", [self.expression(raw)])

    def expression(self, raw: torch.Tensor) -> Expression:
        if id(raw) not in self._known:
            self._known[id(raw)] = raw, self._source_of(raw)
        return self._known[id(raw)][1]

    def _source_of(self, raw: torch.Tensor) -> Expression:
        """For a tensor that no recorded call has made."""
        return Expression(_literal(raw))


def _tensors(values: Sequence[Any]) -> Iterator[torch.Tensor]:
    for value in values:
        if isinstance(value, torch.Tensor):
            yield value
        elif isinstance(value, (list, tuple)):
            yield from _tensors(value)


def _path_of(function: Any) -> str:
    if function is torch._nested_get_values:  # all that a mode sees of this method
        return "torch.Tensor.values"
    if isinstance(function, torch._ops.OpOverloadPacket):
        return f"torch.ops.{function}"
    return str(torch.overrides.resolve_name(function) or f"torch.Tensor.{function.__name__}")


def _numbers(raw: torch.Tensor) -> Any:
    """A float32 gets the fewest digits that give it back."""
    array = raw.numpy(force=True)
    return (array.astype(str).astype(float) if raw.dtype == torch.float32 else array).tolist()


def _literal(raw: torch.Tensor) -> str:
    """With the same strides, and the same junk between its elements."""
    if raw.numel() == 0 and 0 in raw.stride():
        text: str = called("torch.empty_strided", list(raw.shape), list(raw.stride()), dtype=raw.dtype)
    elif raw.numel() == 0:
        text = called("torch.zeros", list(raw.shape), dtype=raw.dtype)
    elif raw.is_contiguous():
        text = called("torch.tensor", _numbers(raw), dtype=raw.dtype)
    else:
        span = 1 + sum((extent - 1) * stride for extent, stride in zip(raw.shape, raw.stride(), strict=True))
        storage = called("torch.tensor", _numbers(raw.as_strided([span], [1])), dtype=raw.dtype)
        text = called(f"{storage}.as_strided", list(raw.shape), list(raw.stride()))
    return f"{text}.requires_grad_()" if raw.requires_grad else text
