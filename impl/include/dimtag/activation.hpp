// Functions of one element. They keep the dims, dtype, `sparse_dim` and `feature_dim`, and take only floats
// unless they say otherwise. Those with the names of C's functions do what these do.
#pragma once

#include <functional>
#include <optional>

#include "dimtag/tensor.hpp"

namespace dimtag {

/// Takes any dtype.
Tensor identity(const Tensor& a);
/// Also takes ints.
Tensor square(const Tensor& a);
/// Also takes ints.
Tensor abs(const Tensor& a);

Tensor exp(const Tensor& a);
Tensor expm1(const Tensor& a);
Tensor log(const Tensor& a);
Tensor log1p(const Tensor& a);
/// `log(maximum(a, eps))`. `eps` defaults to the smallest subnormal number of the dtype.
Tensor safe_log(const Tensor& a, std::optional<double> eps = {});
Tensor sqrt(const Tensor& a);
/// `1 / sqrt(a)`.
Tensor rsqrt(const Tensor& a);
Tensor sin(const Tensor& a);
Tensor cos(const Tensor& a);
Tensor tanh(const Tensor& a);

Tensor ceil(const Tensor& a);
Tensor floor(const Tensor& a);
/// Takes a half to the even neighbour.
Tensor round(const Tensor& a);

/// `1 / (1 + exp(-a))`.
Tensor sigmoid(const Tensor& a);
/// Stays finite for a large negative `a`.
Tensor log_sigmoid(const Tensor& a);
/// `maximum(a, 0)`. Also takes ints.
Tensor relu(const Tensor& a);
/// `square(relu(a))`. Also takes ints.
Tensor relu_square(const Tensor& a);
/// `a` above 0, else `exp(a) - 1`.
Tensor elu(const Tensor& a);
/// `elu`, scaled so that it keeps a mean of 0 and a variance of 1.
Tensor selu(const Tensor& a);
/// `a * sigmoid(a)`, also known as swish.
Tensor silu(const Tensor& a);
/// `a` times the normal distribution function at `a`, without the tanh approximation.
Tensor gelu(const Tensor& a);

struct GatingOptions {
  /// Static and even; the `feature_dim` by default.
  std::optional<Dim> axis;
  std::function<Tensor(const Tensor&)> gate_func = sigmoid;
  std::function<Tensor(const Tensor&)> act_func = identity;
  std::optional<Dim> out_dim;
};

/// `act_func(first half) * gate_func(second half)` along the axis, and the dim of a half.
TensorAndDim gating(const Tensor& source, const GatingOptions& options = {});

}  // namespace dimtag
