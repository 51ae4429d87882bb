// Derivatives, by ATen's autograd. Padding neither takes nor gives gradient, whatever it holds.
#pragma once

#include "dimtag/tensor.hpp"

namespace dimtag {

struct GradientOptions {
  /// Weighs the elements of `y`, and has some or all of its dims.
  Operand seed = 1;
};

/// The gradient by `x` of the sum of `y * seed` over the valid elements of `y`. The storage of `x` must
/// require a gradient. May be asked again and again of one result.
Tensor gradient(const Tensor& y, const Tensor& x, const GradientOptions& options = {});

/// The same values. The gradient that passes back through them is multiplied by `scale`, which is not 0.
Tensor scaled_gradient(const Tensor& source, double scale);

/// The same values, as a constant.
Tensor stop_gradient(const Tensor& source);

}  // namespace dimtag
