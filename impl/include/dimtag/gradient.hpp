// Derivatives, by ATen's autograd. Padding neither takes nor gives gradient, whatever it holds.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "dimtag/tensor.hpp"

namespace dimtag {

struct GradientOptions {
  /// Weighs the elements of `y`, and has some or all of its dims.
  Operand seed = 1;
};

/// The gradient by `x` of the sum of `y * seed` over the valid elements of `y`. The storage of `x` must
/// require a gradient. May be asked again and again of one result.
Tensor gradient(const Tensor& y, const Tensor& x, const GradientOptions& options = {});

/// The same values. The gradient that passes back through them is multiplied by the finite `scale`.
Tensor scaled_gradient(const Tensor& source, double scale);
/// A tensor as `scale` has the source's dtype and some of its dims, and gets no gradient.
Tensor scaled_gradient(const Tensor& source, const Operand& scale);

struct ScaledGradientOptions {
  Operand scale = 1;
  /// Added to the scaled gradient.
  std::optional<Operand> shift;
  /// The shift is first multiplied by the sum of the gradient's absolute values along this dim.
  std::optional<Dim> scale_shift_by_sum_over_axis;
};

/// `scaled_gradient` with a shift.
Tensor scaled_gradient_ext(const Tensor& source, const ScaledGradientOptions& options);

struct SmoothedGradientOptions {
  /// Static. Defaults to the `feature_dim`.
  std::optional<Dim> axis;
  /// These classes neither give nor get a share.
  std::vector<std::int64_t> exclude_labels;
};

/// The same values. Going backwards, the gradient is smoothed as minus a distribution over the classes.
Tensor label_smoothed_log_prob_gradient(const Tensor& log_prob, const Operand& smoothing,
                                        const SmoothedGradientOptions& options = {});

/// The same values, as a constant.
Tensor stop_gradient(const Tensor& source);

}  // namespace dimtag
