"""Lays expressions out as lines of Python."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass(eq=False)
class Expression:
    #: With `{}` for each part.
    form: str
    parts: Sequence[Expression] = ()
    #: That of the case. Others get one if they are used twice.
    name: str = ""
    #: `form` is a name already.
    is_variable: bool = False


@dataclass
class Script:
    """Lines that assign what they need just before they need it."""

    _statements: list[Expression] = field(default_factory=list)

    def add(self, statement: Expression) -> None:
        self._statements.append(statement)

    def lines(self) -> list[str]:
        uses: Counter[Expression] = Counter()
        names: dict[Expression, str] = {}
        lines: list[str] = []
        numbers = itertools.count(1)

        def count(expression: Expression) -> None:
            uses[expression] += 1
            if uses[expression] == 1:
                for part in expression.parts:
                    count(part)

        def text_of(expression: Expression) -> str:
            if expression in names:
                return names[expression]
            text = expression.form.format(*map(text_of, expression.parts))
            if expression.is_variable or (not expression.name and uses[expression] == 1):
                return text
            names[expression] = expression.name or f"shared_{next(numbers)}"
            lines.append(f"{names[expression]} = {text}")
            return names[expression]

        for statement in self._statements:
            count(statement)
        for statement in self._statements:
            text = text_of(statement)
            if statement not in names:
                lines.append(text)
        return lines
