// Scaled dot-product attention. The modules that are built on it are in module/attention.hpp.
#pragma once

#include <optional>

#include "dimtag/tensor.hpp"

namespace dimtag {

struct DotAttentionOptions {
  /// The static dim of the query and the keys that the dot product runs over.
  Dim key_dim;
  /// The dim of the keys and values to attend over. If the query has it too, each of its positions attends
  /// to the whole sequence.
  Dim axis;
  /// Position i of this dim of the query attends only to positions up to i. It is `axis` or has its sizes.
  std::optional<Dim> causal_query_spatial_dim;
  /// Defaults to 1 / sqrt(the size of `key_dim`).
  std::optional<double> scale;
};

/// The sum of `values`, weighted by softmax(scale * query . keys). All other dims broadcast freely. A key or
/// value that is not finite may spoil its whole sequence, even where causality hides it.
Tensor dot_attention(const Tensor& query, const Tensor& keys, const Tensor& values,
                     const DotAttentionOptions& options);

}  // namespace dimtag
