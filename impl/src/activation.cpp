#include "dimtag/activation.hpp"

#include <ATen/ops/elu.h>
#include <ATen/ops/log_sigmoid.h>
#include <ATen/ops/selu.h>
#include <ATen/ops/silu.h>

#include <limits>
#include <numbers>

#include "dimtag/elementwise.hpp"
#include "fail.hpp"
#include "half.hpp"
#include "ints.hpp"
#include "layout.hpp"
#include "operands.hpp"

namespace dimtag {
namespace {

using Raw = const at::Tensor&;

template <class Function>
Tensor mapped(const Tensor& a, Function function, Takes takes = Takes::floats) {
  require_dtype(a, takes, "the operand of this function");
  return moved_from(a, std::invoke(function, a.raw()), a.dims());
}

double least_above_zero(DType dtype) {
  if (dtype == at::kHalf) return std::numeric_limits<at::Half>::denorm_min();
  if (dtype == at::kBFloat16) return std::numeric_limits<at::BFloat16>::denorm_min();
  return dtype == at::kFloat ? std::numeric_limits<float>::denorm_min()
                             : std::numeric_limits<double>::denorm_min();
}

}  // namespace

Tensor identity(const Tensor& a) { return a; }
Tensor square(const Tensor& a) { return mapped(a, &at::Tensor::square, Takes::numbers); }
Tensor abs(const Tensor& a) { return mapped(a, &at::Tensor::abs, Takes::numbers); }

Tensor exp(const Tensor& a) { return mapped(a, &at::Tensor::exp); }
Tensor expm1(const Tensor& a) { return mapped(a, &at::Tensor::expm1); }
Tensor log(const Tensor& a) { return mapped(a, &at::Tensor::log); }
Tensor log1p(const Tensor& a) { return mapped(a, &at::Tensor::log1p); }
Tensor sqrt(const Tensor& a) { return mapped(a, &at::Tensor::sqrt); }
Tensor rsqrt(const Tensor& a) { return mapped(a, &at::Tensor::rsqrt); }
Tensor sin(const Tensor& a) { return mapped(a, &at::Tensor::sin); }
Tensor cos(const Tensor& a) { return mapped(a, &at::Tensor::cos); }
Tensor tanh(const Tensor& a) { return mapped(a, &at::Tensor::tanh); }

Tensor safe_log(const Tensor& a, std::optional<double> eps) {
  const double least = eps.value_or(least_above_zero(a.dtype()));
  return mapped(a, [least](Raw x) { return x.clamp_min(least).log(); });
}

Tensor ceil(const Tensor& a) { return mapped(a, &at::Tensor::ceil); }
Tensor floor(const Tensor& a) { return mapped(a, &at::Tensor::floor); }
Tensor round(const Tensor& a) {
  return mapped(a, [](Raw x) { return x.round(); });
}

Tensor sigmoid(const Tensor& a) { return mapped(a, &at::Tensor::sigmoid); }
Tensor log_sigmoid(const Tensor& a) { return mapped(a, at::log_sigmoid); }
Tensor relu(const Tensor& a) { return mapped(a, &at::Tensor::relu, Takes::numbers); }
Tensor relu_square(const Tensor& a) { return square(relu(a)); }
Tensor selu(const Tensor& a) { return mapped(a, at::selu); }
Tensor silu(const Tensor& a) { return mapped(a, at::silu); }
Tensor elu(const Tensor& a) {
  return mapped(a, [](Raw x) { return at::elu(x); });
}

Tensor gelu(const Tensor& a) {
  // ATen's own picks its kernel by the strides, and the kernels differ in accuracy and at infinity.
  return mapped(a, [](Raw given) {
    const at::Tensor x = widened(given);
    return narrowed(x.div(-std::numbers::sqrt2).erfc().div(2).mul(x), given.scalar_type());
  });
}

TensorAndDim gating(const Tensor& source, const GatingOptions& options) {
  require_dtype(source, Takes::floats, "the source of gating");
  const std::optional<Dim>& axis = options.axis ? options.axis : source.feature_dim();
  if (!axis) fail("gating a tensor over {} needs an axis or a feature dim", describe(source.dims()));
  if (!axis->is_static() || axis->max_size() % 2 != 0) {
    fail("{} must be static and even to be halved", describe(*axis));
  }
  const std::int64_t along = source.axis_of(*axis);
  const Dim half(axis->max_size() / 2, {.name = axis->name() + ":half"});
  const auto half_from = [&](std::int64_t start) {
    // Relabelled first, since `out_dim` can turn elements into padding, which must get no gradient.
    return with_out_dim(moved_from(source, source.raw().narrow(along, start, half.max_size()),
                                   spliced(source.dims(), *axis, {half}), half),
                        half, options.out_dim);
  };
  const auto [values, out_dim] = half_from(0);
  const auto [gates, same_dim] = half_from(half.max_size());
  return {options.act_func(values) * options.gate_func(gates), out_dim};
}

}  // namespace dimtag
