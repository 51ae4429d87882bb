"""A value of an exported test, known only by the Python expression that gives it."""

from collections.abc import Callable
from typing import Any, NoReturn

from dimfuzz_worker.pytest_source import Source, called, spelt


class Symbol:
    """Calls, attributes and arithmetic give further symbols. Two are equal if their expressions are."""

    def __init__(self, source: str, *, needs_brackets: bool = False, **known: Any) -> None:
        """`known` holds attributes whose real values are at hand, such as the `dims` of a tensor."""
        self._source = source
        self._needs_brackets = needs_brackets
        vars(self).update(known)

    def __repr__(self) -> str:
        return self._source

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Symbol) and self._source == other._source

    def __hash__(self) -> int:
        return hash(self._source)

    def __getattr__(self, name: str) -> "Symbol":
        if name.startswith("__"):
            raise AttributeError(name)
        return Symbol(f"{_operand(self)}.{name}")

    def __call__(self, *args: Any, **kwargs: Any) -> "Symbol":
        keywords = {key: source_of(value) for key, value in kwargs.items()}
        return Symbol(called(_operand(self), *map(source_of, args), **keywords))

    def _needs_value(self, *_: Any) -> NoReturn:
        raise TypeError(f"an export cannot look at {self}; do that in a function that has a mark of marks.py")

    __bool__ = __iter__ = __instancecheck__ = _needs_value

    @staticmethod
    def _operators(sign: str) -> tuple[Callable[[Any, Any], "Symbol"], Callable[[Any, Any], "Symbol"]]:
        def apply(left: Any, right: Any) -> "Symbol":
            return Symbol(f"{_operand(left)} {sign} {_operand(right)}", needs_brackets=True)

        return apply, lambda right, left: apply(left, right)

    __add__, __radd__ = _operators("+")
    __sub__, __rsub__ = _operators("-")
    __mul__, __rmul__ = _operators("*")
    __truediv__, __rtruediv__ = _operators("/")
    __floordiv__, __rfloordiv__ = _operators("//")


def rename(symbol: Symbol, variable: str) -> None:
    """From here on the test has the value in this variable."""
    symbol._source, symbol._needs_brackets = variable, False


def source_of(value: Any) -> Source:
    """Of a symbol, a plain value, or lists and dicts of those."""
    if isinstance(value, dict):
        return Source(f"{{{', '.join(f'{spelt(key)}: {source_of(item)}' for key, item in value.items())}}}")
    return Source(spelt([source_of(item) for item in value] if isinstance(value, list) else value))


def _operand(value: Any) -> str:
    return f"({value})" if isinstance(value, Symbol) and value._needs_brackets else source_of(value)
