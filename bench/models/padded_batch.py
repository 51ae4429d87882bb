"""Describes a padded batch by its lengths, and reads those of a finding."""

import ast
from dataclasses import dataclass


@dataclass(frozen=True)
class Sequences:
    """One input of a model."""

    lengths: tuple[int, ...]
    width: int
    has_junk: bool = False

    def __str__(self) -> str:
        lengths = ", ".join(map(str, self.lengths))
        return f"{lengths} in {self.width}" + (" with junk" if self.has_junk else "")


@dataclass(frozen=True)
class PaddedBatch:
    inputs: tuple[Sequences, ...]
    checks_gradient: bool = False

    def __str__(self) -> str:
        return "; decoder ".join(map(str, self.inputs)) + ("; gradient" if self.checks_gradient else "")


def _keywords(call: ast.Call) -> dict[str | None, object]:
    return {keyword.arg: ast.literal_eval(keyword.value) for keyword in call.keywords}


def _sequences(call: ast.Call) -> Sequences:
    lengths = tuple(ast.literal_eval(call.args[0]))
    keywords = _keywords(call)
    width = keywords.get("width", max(lengths))
    assert isinstance(width, int)
    return Sequences(lengths, width, has_junk=keywords.get("pad") == "junk")


def batch_of_case(text: str) -> PaddedBatch:
    """That of the last call of the model. Strides and seeds are left out."""
    inputs: dict[str, Sequences] = {}
    batches = []
    for statement in ast.parse(text).body:
        match statement:
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name("sequences")) as call):
                inputs[name] = _sequences(call)
            case ast.Expr(ast.Call(ast.Name("model")) as call):
                arguments = tuple(inputs[ast.unparse(argument)] for argument in call.args[1:])
                batches.append(PaddedBatch(arguments, bool(_keywords(call).get("gradient"))))
    if not batches:
        raise ValueError(f"this case calls no model:\n{text}")
    return batches[-1]
