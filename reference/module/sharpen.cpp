#include "reference/module/sharpen.hpp"

#include <algorithm>

#include "reference/sweep.hpp"

namespace dimfuzz::reference {

Tensor sharpened(const std::function<Tensor(const Tensor&)>& function, const Tensor& x) {
  const std::span<const Number> inputs = x.cells();
  if (std::ranges::all_of(inputs, [](const Number& input) { return input.error() == 0; })) return function(x);

  // Exact inputs show the function's own rounding. Inputs with their bounds show all slopes between them.
  const Tensor centres = tabulate(x.type(), [&](const Point& at) {
    return x[at].is_finite() ? Number::computed(x.dtype(), x[at].real(), 0, 0) : x[at].stored();
  });
  std::vector<double> radii;
  const Tensor variables = tabulate(x.type(), [&](const Point& at) {
    radii.push_back(x[at].error());
    return x[at].as_variable(std::ssize(radii) - 1);
  });
  const Tensor rounded = function(centres);
  const Tensor sloped = function(variables);
  const std::optional<Tensor> dual =
      std::ranges::any_of(inputs, &Number::varies) ? std::optional(function(x)) : std::nullopt;

  Sweep sweep;
  return tabulate(sloped.type(), [&](const Point& at) {
    const Number loose = sloped[at];
    double error = rounded[at].error();
    for (const Slope& slope : sweep.slopes_of(loose.tangent()))
      error += (std::abs(slope.value) + slope.error) * radii[slope.variable];
    const bool is_tighter = loose.is_finite() && rounded[at].is_finite() && error < loose.error();
    const Number best = is_tighter ? Number::computed(loose.dtype(), rounded[at].real(), 0, error) : loose;
    return best.with_tangent(dual ? (*dual)[at].tangent() : Tangent());
  });
}

}  // namespace dimfuzz::reference
