// Ops over whole axes. They leave out the padding of the axes that they run over.
#pragma once

#include <cstdint>
#include <optional>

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
/// `log(sum(exp(source)))` of floats, without overflow.
Tensor reduce_logsumexp(const Tensor& source, const ReduceOptions& options);
/// `log(mean(exp(source)))` of floats, without overflow.
Tensor reduce_logmeanexp(const Tensor& source, const ReduceOptions& options);
/// Bools only. False for nothing.
Tensor reduce_any(const Tensor& source, const ReduceOptions& options);
/// Bools only. True for nothing.
Tensor reduce_all(const Tensor& source, const ReduceOptions& options);

/// The position of the largest element, as int64. A single axis becomes the `sparse_dim`; several count
/// row-major in their given order, each at its largest size.
Tensor reduce_argmax(const Tensor& source, const ReduceOptions& options);
/// The same of the smallest element.
Tensor reduce_argmin(const Tensor& source, const ReduceOptions& options);

enum class ReduceMode { sum, mean, max, min, logsumexp, any, all, argmax, argmin };

/// The reduction that `mode` names.
Tensor reduce(const Tensor& source, ReduceMode mode, const ReduceOptions& options);

struct ReduceOutOptions {
  std::int64_t num_pieces;
  std::optional<Dim> out_dim;
};

/// Reduces each run of `num_pieces` neighbours along the `feature_dim`, which is static and a multiple of it.
Tensor reduce_out(const Tensor& source, ReduceMode mode, const ReduceOutOptions& options);

/// Each sequence along the axis sums to 1.
Tensor softmax(const Tensor& source, const AxisOptions& options);
/// The logarithm of `softmax`, without underflow.
Tensor log_softmax(const Tensor& source, const AxisOptions& options);

/// Each element plus all before it along `axis`. Keeps the dtype.
Tensor cumsum(const Tensor& source, const Dim& axis);

/// The sum of products over the axes, which both operands must have. Other dims broadcast freely.
Tensor matmul(const Tensor& a, const Tensor& b, const ReduceOptions& options);

}  // namespace dimtag
