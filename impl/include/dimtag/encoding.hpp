// Positional encodings: sines in the first half of `feat_dim`, cosines in the second. `feat_dim` is
// static, even and above 0. Results are kept in `op_cache()`.
#pragma once

#include <cstdint>
#include <optional>
#include <variant>

#include "dimtag/tensor.hpp"

namespace dimtag {

struct SinusoidalOptions {
  SpatialDim spatial_dim;
  Dim feat_dim;
  /// The first position, as an int or an int tensor. A single step requires it.
  std::optional<std::variant<std::int64_t, Tensor>> offset;
  double base = 1e4;
  DType dtype = at::kFloat;
};

/// Encodes each position of `spatial_dim`, at frequencies from 1 down to 1 / `base`.
Tensor sinusoidal_positional_encoding(const SinusoidalOptions& options);

struct RelativeOptions {
  SpatialDim query_spatial_dim;
  Dim key_value_spatial_dim;
  Dim feat_dim;
  /// The position of the first query. Must be 0 for a single step.
  std::int64_t query_offset = 0;
  DType dtype = at::kFloat;
};

/// Encodes every distance from a query to a key, along a new dim. For a single step, the query is each
/// history's last frame, and the dim is `key_value_spatial_dim`.
TensorAndDim relative_positional_encoding(const RelativeOptions& options);

struct IndexEncodingOptions {
  Dim feat_dim;
  double base = 1e4;
  DType dtype = at::kFloat;
};

/// `sinusoidal_positional_encoding` of the positions in an int tensor. The result is not cached.
Tensor sinusoidal_encoding(const Tensor& indices, const IndexEncodingOptions& options);

}  // namespace dimtag
