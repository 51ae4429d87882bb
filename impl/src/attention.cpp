#include "dimtag/attention.hpp"

#include <cmath>
#include <limits>

#include "attend.hpp"
#include "dimtag/elementwise.hpp"
#include "dimtag/mask.hpp"
#include "dimtag/reduce.hpp"
#include "dimtag/shape.hpp"
#include "fail.hpp"
#include "fused_attention.hpp"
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

double scale_of(const DotAttentionOptions& options) {
  return options.scale.value_or(1 / std::sqrt(options.key_dim.max_size()));
}

/// By ATen's fused kernel, which never stores the energies. Nothing where that would not be right.
std::optional<Tensor> attend_by_kernel(const Tensor& query, const Tensor& keys, const Tensor& values,
                                       const DotAttentionOptions& options) {
  const Dim& key_dim = options.key_dim;
  const Dim& axis = options.axis;
  const std::optional<Dim>& causal = options.causal_query_spatial_dim;
  const Dims others = united(united(keys.dims(), values.dims()), axis.dependencies());
  if (count_of(united(others, query.dims())) == 0) return {};
  const Dims rows = causal ? Dims{*causal} : without(query.dims(), without(others, {axis}));
  const Dims batch =
      without(united(united(query.dims(), keys.dims()), axis.dependencies()), chained(rows, {key_dim, axis}));
  if (std::ranges::any_of(batch, [&](const Dim& dim) { return has(dim.dependencies(), axis); })) return {};
  const Dims columns = without(values.dims(), chained(batch, {axis}));
  const auto matrices = [&](const Tensor& x, const Dims& down, const Dims& across, bool zeroes_padding) {
    const Dims order = chained(chained(batch, down), across);
    return (zeroes_padding ? with_padding(x, order, 0) : expanded(x, order))
        .reshape({count_of(batch), 1, count_of(down), count_of(across)});
  };
  const bool is_recorded =
      query.raw().requires_grad() || keys.raw().requires_grad() || values.raw().requires_grad();
  // Going backwards, inf or NaN would spread through the rows of the padding, and with causality forward
  // through hidden keys. The kernel can swallow NaN, so its inputs are checked as well as its result.
  const bool needs_finite = is_recorded || causal;
  const std::array inputs{matrices(query, rows, {key_dim}, needs_finite),
                          matrices(as_tensor(keys, query.dtype()), {axis}, {key_dim}, true),
                          matrices(as_tensor(values, query.dtype()), {axis}, columns, true)};
  if (needs_finite && !std::ranges::all_of(inputs, is_surely_finite)) return {};
  // Causality already hides the padding from each valid query.
  std::optional<at::Tensor> is_valid;
  if (axis.is_ragged() && !causal) is_valid = matrices(axis.mask(), {}, {axis}, false);
  const at::Tensor raw = fused_attention(inputs, is_valid, causal.has_value(), scale_of(options));
  if (needs_finite && !is_surely_finite(raw)) return {};
  const Dims dims = chained(chained(batch, rows), columns);
  return result_of(std::array{query, values}, raw.reshape(shape_of(dims)), dims, std::nullopt);
}

/// `x` with 0 in the rows whose values have no features. Those rows give no result, so inf or NaN in them
/// must not reach a gradient.
Tensor without_idle_rows(const Tensor& x, const Dims& features) {
  const auto is_never_empty = [](const Dim& dim) { return dim.is_static() && dim.max_size() > 0; };
  if (std::ranges::all_of(features, is_never_empty)) return x;
  const Tensor is_valid = sequence_mask(features);
  const Dims dims = united(is_valid.dims(), features);
  const Tensor has_features = reduce_any(Tensor(expanded(is_valid, dims), dims), {.axes = features});
  return where(has_features, x, 0, {.allow_broadcast_all_sources = true});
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
  if (auto result = attend_by_kernel(query, keys, values, options)) return *std::move(result);

  // The keys get a dim of their own, since the query may have `axis` too.
  // Where sequences share them, each gets a copy, so that no gradient comes back from another's padding.
  const auto per_sequence = [&](const Tensor& shared) {
    const Dims dims = united(shared.dims(), axis.dependencies());
    return zero_padded(moved_from(shared, expanded(shared, dims), dims));
  };
  const Dims rows = without(united(united(query.dims(), keys.dims()), axis.dependencies()), {key_dim});
  const Dims features = without(values.dims(), rows);
  const auto [own_keys, own_axis] =
      replace_dim(per_sequence(without_idle_rows(keys, features)), {.in_dim = axis});
  const Tensor own_values = replace_dim_v2(per_sequence(values), {.in_dim = axis, .out_dim = own_axis});
  const Tensor energies =
      matmul(zero_padded(without_idle_rows(query, features)), own_keys, {.axes = {key_dim}}) *
      scale_of(options);
  return weighted_by_softmax(energies, own_values, own_axis, causal.transform(Ints::positions));
}

}  // namespace dimtag
