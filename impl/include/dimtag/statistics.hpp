// The mean and variance of floats over whole axes, without their padding.
#pragma once

#include "dimtag/tensor.hpp"

namespace dimtag {

struct MomentsOptions {
  Dims axes;
  /// Turning this off takes in the padding.
  bool use_mask = true;
  /// Is taken off the count that divides the variance: 1 makes it unbiased. A tensor has some of the
  /// result's dims.
  Operand correction = 0;
  /// The source is cast to it first, so the results have it. By default that of the source, but float32 for
  /// float16 and bfloat16.
  std::optional<DType> compute_dtype;
};

struct Moments {
  Tensor mean;
  Tensor variance;
};

/// The variance is unspecified where the correction leaves a count of 0 or less.
Moments moments(const Tensor& source, const MomentsOptions& options);

struct NormalizeOptions {
  Dims axes;
  double epsilon = 1e-6;
};

/// `(source - mean) / sqrt(variance + epsilon)`, with the biased variance. Float16 and bfloat16 give float32.
Tensor normalize(const Tensor& source, const NormalizeOptions& options);

}  // namespace dimtag
