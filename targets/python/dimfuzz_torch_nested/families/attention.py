import torch
from dimfuzz_worker import Unsupported

from ..axes import arranged, require_shared_offsets, squeezed
from ..family import Family
from ..tensor import Dim, Tensor, axis_order


def dot_attention(
    query: Tensor,
    keys: Tensor,
    values: Tensor,
    *,
    key_dim: Dim,
    axis: Dim,
    att_dropout: float = 0.0,
    att_dropout_broadcast: bool | None = None,
    causal_query_spatial_dim: Dim | None = None,
    scale: float | None = None,
) -> Tensor:
    """As (batch, head, position, feature). Dropout is off in evaluation mode."""
    shared = keys.without(axis, key_dim)
    positions, features = query.without(*shared, key_dim), values.without(*shared, axis)
    if len(positions) > 1 or len(features) > 1 or not set(shared) <= set(query.dims) & set(values.dims):
        raise Unsupported("attention that broadcasts")
    position, feature = next(iter(positions), None), next(iter(features), None)
    if causal_query_spatial_dim not in (None, position) or (feature and feature is position):
        raise Unsupported("attention that broadcasts")
    axis_order([*shared, *positions, *features])
    require_shared_offsets([query, keys, values])

    outer: list[Dim | None] = [*shared]
    if axis.rows:
        if len(shared) > 2 or position is None or not position.rows:
            raise Unsupported("attention over a ragged axis without a ragged query, or with two head dims")
        outer += [None] * (2 - len(shared))

    def operand(x: Tensor, along: Dim | None, last: Dim | None) -> torch.Tensor:
        if not axis.rows:
            return arranged(x, [*outer, along, last])
        return arranged(x, [outer[0], along, outer[1], last]).transpose(1, 2)

    raw = torch.nn.functional.scaled_dot_product_attention(
        operand(query, position, key_dim),
        operand(keys, axis, key_dim),
        operand(values, axis, feature),
        is_causal=causal_query_spatial_dim is not None,
        scale=scale,
    )
    if axis.rows:
        return squeezed(raw.transpose(1, 2), [outer[0], position, outer[1], feature])
    return squeezed(raw, [*outer, position, feature])


FAMILY = Family(
    {"dot_attention": dot_attention},
    refusals=(
        ("RuntimeError", "No viable backend", "no attention kernel takes these operands"),
        ("ValueError", "Expected query, key, and value to", "no attention kernel takes these operands"),
    ),
)
