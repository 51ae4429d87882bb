// The same elements in other storage, or on other dims of the same sizes.
#pragma once

#include <cstdint>
#include <vector>

#include "dimtag/tensor.hpp"

namespace dimtag {

/// In memory of its own.
Tensor copy(const Tensor& source);

/// Stored in this order, which has each of the source's dims.
Tensor transpose(const Tensor& source, const Dims& order);
/// Positions in storage order. A negative one counts from the end.
Tensor move_axis(const Tensor& source, std::int64_t from, std::int64_t to);
Tensor swap_axes(const Tensor& source, std::int64_t one, std::int64_t other);
/// Stored with its `feature_dim` last.
Tensor feature_last(const Tensor& source);

/// Repeated along those of `dims` that it lacks, and stored in their order.
Tensor broadcast_to(const Tensor& source, const Dims& dims);
/// Without `axes`, each of which is static and of size 1.
Tensor squeeze_all(const Tensor& source, const Dims& axes);
/// Like `stack`, along a dim of any kind whose largest size is the number of sources.
Tensor stack_along(const std::vector<Tensor>& sources, const Dim& axis);

/// A constant on a new dim for each of `dims`. Those hold the source's dims, its `sparse_dim`, and all that
/// they depend on, so that the result shares nothing with the source.
TensorAndDims with_new_dims(const Tensor& source, const Dims& dims);

}  // namespace dimtag
