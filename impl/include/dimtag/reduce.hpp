// Ops over whole axes. They leave out the padding of the axes that they run over.
#pragma once

#include "dimtag/tensor.hpp"

namespace dimtag {

struct ReduceOptions {
  /// With none, each element is reduced alone.
  Dims axes;
  /// Turning this off takes in the padding.
  bool use_mask = true;
};

struct AxisOptions {
  Dim axis;
  /// Turning this off takes in the padding.
  bool use_mask = true;
};

/// Ints sum to int64. The sum of nothing is 0.
Tensor reduce_sum(const Tensor& source, const ReduceOptions& options);
/// Floats only. The mean of nothing is unspecified.
Tensor reduce_mean(const Tensor& source, const ReduceOptions& options);
/// NaN wins. The largest of nothing is unspecified.
Tensor reduce_max(const Tensor& source, const ReduceOptions& options);
/// NaN wins. The smallest of nothing is unspecified.
Tensor reduce_min(const Tensor& source, const ReduceOptions& options);
/// Bools only. False for nothing.
Tensor reduce_any(const Tensor& source, const ReduceOptions& options);
/// Bools only. True for nothing.
Tensor reduce_all(const Tensor& source, const ReduceOptions& options);

/// The position of the largest element, as int64 with the axis as its `sparse_dim`.
Tensor reduce_argmax(const Tensor& source, const AxisOptions& options);

/// Each sequence along the axis sums to 1.
Tensor softmax(const Tensor& source, const AxisOptions& options);

/// The sum of products over the axes, which both operands must have. Other dims broadcast freely.
Tensor matmul(const Tensor& a, const Tensor& b, const ReduceOptions& options);

}  // namespace dimtag
