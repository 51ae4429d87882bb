// Tensors that hold one value everywhere.
#pragma once

#include <optional>

#include "dimtag/tensor.hpp"

namespace dimtag {

struct FillOptions {
  std::optional<DType> dtype;
  /// Not with floats, nor beside a `feature_dim`.
  std::optional<Dim> sparse_dim;
  /// One of the result's dims.
  std::optional<Dim> feature_dim;
  /// Its dtype is the default.
  std::optional<Tensor> like;
};

/// A number must fit the dtype, which defaults to bool, int32 or float32, as the number is written. A tensor
/// has no dims, and is cast to the dtype if one is given.
Tensor full(const Dims& dims, const Operand& value, const FillOptions& options = {});
/// Float32 by default.
Tensor zeros(const Dims& dims, const FillOptions& options = {});
/// Float32 by default.
Tensor ones(const Dims& dims, const FillOptions& options = {});

/// With the dims, dtype, `sparse_dim` and `feature_dim` of `other`.
Tensor zeros_like(const Tensor& other);
/// With the dims, dtype, `sparse_dim` and `feature_dim` of `other`.
Tensor ones_like(const Tensor& other);

}  // namespace dimtag
