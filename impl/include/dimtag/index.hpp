// Ops that pick elements by position.
#pragma once

#include <cstdint>
#include <optional>
#include <variant>

#include "dimtag/tensor.hpp"

namespace dimtag {

struct GatherOptions {
  std::variant<std::int64_t, Tensor> indices;
  /// Defaults to the `sparse_dim` of `indices`.
  std::optional<Dim> axis;
  /// Moves an index outside its sequence to the nearest end, instead of throwing.
  bool clip_to_valid = false;
};

/// Looks up `indices` along the axis. Dims that the source and the indices both have are matched.
Tensor gather(const Tensor& source, const GatherOptions& options);

struct SliceOptions {
  Dim axis;
  /// A negative int counts from each sequence's end. Only `start` may bring dims that the source lacks.
  std::optional<Amount> start;
  std::optional<Amount> end;
  /// Above 0, and the same for all sequences.
  std::optional<Amount> step;
  /// In place of `end` and `step`: exactly this many elements. A dim given here is the result's dim.
  std::optional<Amount> size;
  std::optional<Dim> out_dim;
};

/// Python's `x[start:end:step]` for each sequence.
TensorAndDim slice(const Tensor& source, const SliceOptions& options);

}  // namespace dimtag
