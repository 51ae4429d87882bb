// Keeps bounds tight through a deep model.
#pragma once

#include "reference/tensor.hpp"

namespace dimfuzz::reference {

/// `function(x)`, with bounds that may be much tighter.
///
/// Arithmetic on bounds takes the errors of all operands for independent. In `x - mean(x)` or `x + f(x)`
/// they are not, and a few layers of those leave nothing checked. By the mean value theorem, the error that
/// a result inherits is at most the sum of |slope| * error over the inputs, and slopes do cancel.
///
/// The function must make no new dims, and use nothing but `x` that has a tangent.
Tensor sharpened(const std::function<Tensor(const Tensor&)>& function, const Tensor& x);

}  // namespace dimfuzz::reference
