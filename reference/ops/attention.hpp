// The attention of queries to keys, for `dot_attention` and the modules.
#pragma once

#include "reference/tensor.hpp"

namespace dimfuzz::reference {

struct Attention {
  Tensor query;
  Tensor keys;
  Tensor values;
  Dim key_dim;
  Dim axis;
  /// A dim of the query whose position `i` sees the keys up to `i` only.
  std::optional<Dim> causal;
  std::optional<Number> scale;
  /// Added to the product of the query at a point and the key at a position, before the scale.
  std::function<Number(const Point&, std::int64_t position)> bias;
};

Tensor attend(const Attention& attention);

/// The sum of `term(i)` for each `i` below `count`.
Number sum_below(DType dtype, std::int64_t count, const std::function<Number(std::int64_t)>& term);

/// NaN and infinities become unspecified. Fused kernels differ in what they make of them.
Tensor finite_part(const Tensor& x);

/// Whether each dim that one of them depends on is among them.
bool has_all_rows(const Dims& dims);
/// Throws Invalid if one of `dims` depends on one of `axes`.
void require_independent(const Dims& dims, const Dims& axes);

}  // namespace dimfuzz::reference
