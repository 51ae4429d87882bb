#include "dimtag/attention.hpp"

#include <ATen/ops/scaled_dot_product_attention.h>

#include <cmath>
#include <limits>

#include "attend.hpp"
#include "dimtag/elementwise.hpp"
#include "dimtag/reduce.hpp"
#include "dimtag/shape.hpp"
#include "fail.hpp"
#include "layout.hpp"
#include "operands.hpp"

namespace dimtag {
namespace {

void require_causal(const Dim& causal, const Dim& axis, const Tensor& query, const Dims& others) {
  require_axes(query, {causal});
  if (causal == axis) return;
  if (has(others, causal) || has(query.dims(), axis)) {
    fail("for causal attention over {}, the query must have {} in its place", describe(axis),
         describe(causal));
  }
  require_same_sizes(causal, axis);
}

/// By ATen's fused kernel, which never stores the energies. The keys and values have zeros in their padding.
Tensor attend_by_kernel(const Tensor& query, const Tensor& keys, const Tensor& values, const Dim& key_dim,
                        const Dim& axis, double scale) {
  const Dims rows = without(query.dims(), united(keys.dims(), values.dims()));
  const Dims batch = without(united(query.dims(), keys.dims()), chained(rows, {key_dim, axis}));
  const Dims columns = without(values.dims(), chained(batch, {axis}));
  const auto matrices = [&](const Tensor& x, const Dims& down, const Dims& across) {
    return expanded(x, chained(chained(batch, down), across))
        .reshape({count_of(batch), 1, count_of(down), count_of(across)});
  };
  const auto is_valid = axis.is_ragged() ? std::optional(matrices(axis.mask(), {}, {axis})) : std::nullopt;
  const at::Tensor raw = at::scaled_dot_product_attention(
      matrices(query, rows, {key_dim}), matrices(as_tensor(keys, query.dtype()), {axis}, {key_dim}),
      matrices(as_tensor(values, query.dtype()), {axis}, columns), is_valid, 0, /*is_causal=*/false, scale);
  const Dims dims = chained(chained(batch, rows), columns);
  return result_of(std::array{query, values}, raw.reshape(shape_of(dims)), dims, std::nullopt);
}

}  // namespace

Tensor weighted_by_softmax(const Tensor& energies, const Tensor& values, const Dim& axis,
                           const std::optional<Ints>& last_visible) {
  // The softmax needs the dims that the lengths vary over, even if only the values have them.
  const Dims dims = united(energies.dims(), axis.dependencies());
  Tensor logits(expanded(energies, dims), dims);
  if (last_visible) {
    const Tensor is_visible = greater_equal((*last_visible - Ints::positions(axis)).tensor(), 0);
    logits = where(is_visible, logits, -std::numeric_limits<double>::infinity());
  }
  return matmul(softmax(logits, {.axis = axis}), values, {.axes = {axis}});
}

Tensor zero_padded(const Tensor& source) {
  return moved_from(source, with_padding(source, 0), source.dims());
}

void require_sequences(const Dims& dims, const Dims& axes) {
  for (const Dim& dim : dims) {
    if (const Dims missing = without(dim.dependencies(), dims); !missing.empty()) {
      fail("{} depends on {}, which {} lacks", describe(dim), describe(missing), describe(dims));
    }
    if (const Dims shared = common(dim.dependencies(), axes); !shared.empty()) {
      fail("{} cannot depend on {} here", describe(dim), describe(shared));
    }
  }
}

Tensor dot_attention(const Tensor& query, const Tensor& keys, const Tensor& values,
                     const DotAttentionOptions& options) {
  const auto& [key_dim, axis, causal, scale] = options;
  require_dtype(query, Takes::floats, "a query");
  require_axes(query, {key_dim});
  require_axes(keys, {key_dim, axis});
  require_axes(values, {axis});
  if (!key_dim.is_static() || key_dim.max_size() == 0) {
    fail("the key dim {} must be static and above 0", describe(key_dim));
  }
  const Dims others = united(keys.dims(), values.dims());
  require_sequences(united(others, query.dims()), {key_dim});
  for (const Dim& dim : others) {
    if (has(dim.dependencies(), axis)) fail("{} cannot depend on {} here", describe(dim), describe(axis));
  }
  if (causal) require_causal(*causal, axis, query, others);

  // The keys get a dim of their own, since the query may have `axis` too.
  // Where sequences share them, each gets a copy, so that no gradient comes back from another's padding.
  const auto per_sequence = [&](const Tensor& shared) {
    const Dims dims = united(shared.dims(), axis.dependencies());
    return zero_padded(moved_from(shared, expanded(shared, dims), dims));
  };
  const auto [own_keys, own_axis] = replace_dim(per_sequence(keys), {.in_dim = axis});
  const Tensor own_values = replace_dim_v2(per_sequence(values), {.in_dim = axis, .out_dim = own_axis});
  const double factor = scale.value_or(1 / std::sqrt(key_dim.max_size()));
  // Going backwards, the kernel would let the padding of the query spoil the gradient of the keys.
  const bool is_recorded =
      query.raw().requires_grad() || keys.raw().requires_grad() || values.raw().requires_grad();
  if (!is_recorded && !causal && count_of(united(others, query.dims())) > 0)
    return attend_by_kernel(query, own_keys, own_values, key_dim, own_axis, factor);
  const Tensor energies = matmul(zero_padded(query), own_keys, {.axes = {key_dim}}) * factor;
  return weighted_by_softmax(energies, own_values, own_axis, causal.transform(Ints::positions));
}

}  // namespace dimtag
