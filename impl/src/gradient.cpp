#include "dimtag/gradient.hpp"

#include <torch/csrc/autograd/autograd.h>

#include <cmath>

#include "fail.hpp"
#include "layout.hpp"
#include "operands.hpp"

namespace dimtag {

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

Tensor scaled_gradient(const Tensor& source, double scale) {
  require_dtype(source, Takes::floats, "what is differentiated");
  if (scale == 0 || !std::isfinite(scale)) fail("a gradient cannot be scaled by {}", scale);
  if (!source.raw().requires_grad()) return source;
  // On an alias in between, so that the gradient by the result itself stays as it is.
  const at::Tensor hooked = source.raw().alias();
  hooked.register_hook(
      [scale](const at::Tensor& slope) { return slope.defined() ? slope.mul(scale) : slope; });
  return moved_from(source, hooked.alias(), source.dims());
}

Tensor stop_gradient(const Tensor& source) {
  return moved_from(source, source.raw().detach(), source.dims());
}

}  // namespace dimtag
