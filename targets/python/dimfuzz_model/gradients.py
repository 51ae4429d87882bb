"""The gradients of one call, for a loss that weights the valid results and leaves out the rest."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass

import torch

from .calls import Call
from .regions import Region
from .results import Results
from .rounding import Jitter


@dataclass
class Gradients:
    #: For each input; None for tokens.
    of_data: list[torch.Tensor | None]
    of_parameters: dict[torch.Tensor, torch.Tensor]


def weights_for(results: Results, seed: int) -> Results:
    """All differ, since a plain sum has no gradient behind a softmax or a norm."""
    generator = torch.Generator().manual_seed(seed)
    return {
        path: torch.randn(result.shape, generator=generator).to(result) * result.isfinite()
        for path, result in results.items()
        if result.requires_grad
    }


def batched_weights(
    results: Results, weights: Sequence[Results], regions: Mapping[tuple[int, str], Region]
) -> Results:
    batched = {path: torch.zeros_like(result) for path, result in results.items() if result.requires_grad}
    for (row, path), region in regions.items():
        if path in batched and path in weights[row]:
            batched[path][region] = weights[row][path]
    return batched


def backward(call: Call, weights: Results, jitter: Jitter | None = None) -> Gradients:
    """Leaves the `grad` of the parameters as it is."""
    outputs = [call.results[path] for path in weights]
    data = [each for each in call.data if each.requires_grad]
    leaves = list(dict.fromkeys([*data, *_leaves_behind(outputs)]))
    found: Sequence[torch.Tensor | None] = [None] * len(leaves)
    if outputs:
        # Calls may share a part of the graph, such as a table that was computed from a parameter once.
        with jitter or nullcontext():
            found = torch.autograd.grad(
                outputs, leaves, list(weights.values()), retain_graph=True, allow_unused=True
            )
    by_leaf = {
        leaf: torch.zeros_like(leaf) if gradient is None else gradient.to_dense()
        for leaf, gradient in zip(leaves, found, strict=True)
        if not leaf.is_complex()
    }
    return Gradients([by_leaf.pop(each, None) for each in call.data], by_leaf)


def _leaves_behind(outputs: Iterable[torch.Tensor]) -> list[torch.Tensor]:
    """The graph knows the parameters, wherever the model keeps them."""
    waiting = [output.grad_fn for output in outputs]
    seen = {None}
    leaves = []
    while waiting:
        if (node := waiting.pop()) not in seen:
            seen.add(node)
            waiting += [earlier for earlier, _ in node.next_functions]
            if hasattr(node, "variable"):
                leaves.append(node.variable)
    return leaves
