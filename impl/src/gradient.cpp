#include "dimtag/gradient.hpp"

#include <torch/csrc/autograd/autograd.h>

#include "fail.hpp"
#include "layout.hpp"
#include "operands.hpp"

namespace dimtag {
namespace {

/// A constant that broadcasts against the storage of `source`, with 0 in its padding.
at::Tensor factor_for(const Tensor& source, const Operand& operand) {
  const Tensor given = as_tensor(operand, source.dtype());
  require_axes(source, given.dims());
  const Tensor factor(with_padding(given, 0).detach(), given.dims());
  if (!factor.raw().isfinite().all().item<bool>())
    fail("a gradient over {} needs a finite scale and shift", describe(source.dims()));
  return factor.raw_as(source.dims());
}

}  // namespace

Tensor gradient(const Tensor& y, const Tensor& x, const GradientOptions& options) {
  require_dtype(y, Takes::floats, "what is differentiated");
  if (!x.raw().requires_grad()) fail("the tensor over {} records no gradient", describe(x.dims()));
  const Tensor seed(expanded(as_tensor(options.seed, y.dtype()), y.dims()).detach(), y.dims());

  at::Tensor raw;
  if (y.raw().requires_grad()) {
    raw = torch::autograd::grad({y.raw()}, {x.raw()}, {with_padding(seed, 0)}, /*retain_graph=*/true,
                                /*create_graph=*/false, /*allow_unused=*/true)
              .front();
  }
  if (!raw.defined()) raw = x.raw().new_zeros(x.raw().sizes());
  return computed_from(x, with_padding(Tensor(raw, x.dims()), 0), x.dims());
}

Tensor scaled_gradient(const Tensor& source, double scale) { return scaled_gradient(source, Operand(scale)); }

Tensor scaled_gradient(const Tensor& source, const Operand& scale) {
  return scaled_gradient_ext(source, {.scale = scale});
}

Tensor scaled_gradient_ext(const Tensor& source, const ScaledGradientOptions& options) {
  require_dtype(source, Takes::floats, "what is differentiated");
  const at::Tensor scale = factor_for(source, options.scale);
  const at::Tensor shift = options.shift ? factor_for(source, *options.shift) : at::Tensor();
  const std::optional<Dim>& summed = options.scale_shift_by_sum_over_axis;
  const std::optional<std::int64_t> along = summed ? std::optional(source.axis_of(*summed)) : std::nullopt;
  if (!source.raw().requires_grad()) return source;
  // On an alias in between, so that the gradient by the result itself stays as it is.
  const at::Tensor hooked = source.raw().alias();
  hooked.register_hook([scale, shift, along](const at::Tensor& slope) {
    if (!slope.defined()) return slope;
    at::Tensor scaled = slope.mul(scale);
    if (!shift.defined()) return scaled;
    return along ? scaled.addcmul(shift, slope.abs().sum(*along, /*keepdim=*/true)) : scaled.add(shift);
  });
  return moved_from(source, hooked.alias(), source.dims());
}

Tensor label_smoothed_log_prob_gradient(const Tensor& log_prob, const Operand& smoothing,
                                        const SmoothedGradientOptions& options) {
  const Dims& dims = log_prob.dims();
  const std::optional<Dim> axis = options.axis ? options.axis : log_prob.feature_dim();
  if (!axis || !axis->is_static())
    fail("log-probabilities over {} need a static dim of classes", describe(dims));
  require_dtype(log_prob, Takes::floats, "log-probabilities");
  const Tensor amount = as_tensor(smoothing, log_prob.dtype());
  require_axes(log_prob, chained(amount.dims(), {*axis}));

  const at::Tensor shares = amount.raw().new_ones({axis->max_size()});
  for (const std::int64_t label : options.exclude_labels) {
    if (label < 0 || label >= axis->max_size()) fail("{} has no class {}", describe(*axis), label);
    shares.select(0, label).zero_();
  }
  const std::int64_t count = shares.count_nonzero().item<std::int64_t>();
  if (count < 2) fail("smoothing needs two classes or more of {}", describe(*axis));
  const Dims own = chained(amount.dims(), {*axis});
  const at::Tensor floor = amount.raw_as(own).detach().mul(shares).div(count - 1);
  return scaled_gradient_ext(log_prob, {.scale = Tensor(floor.mul(-count).add(1), own),
                                        .shift = Tensor(floor.neg(), own),
                                        .scale_shift_by_sum_over_axis = axis});
}

Tensor stop_gradient(const Tensor& source) {
  return moved_from(source, source.raw().detach(), source.dims());
}

}  // namespace dimtag
