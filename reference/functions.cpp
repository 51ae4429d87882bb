#include "reference/functions.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "reference/work.hpp"

namespace dimfuzz::reference {
namespace {

using N = const Number&;

Number like(N a, double value) { return Number::of_real(a.dtype(), value); }

/// A monotonic function. NaN outside its domain and its values at infinity and at its `pole` are exact.
Number monotonic(N a, double (*f)(double), double pole = 0) {
  if (!a.specified()) return a.constant();
  spend(1);
  const double value = f(a.real());
  const bool is_exact = a.error() == 0 && (std::isnan(value) || a.real() == pole || !a.is_finite());
  if (is_exact && !std::isfinite(value)) return like(a, value);
  if (a.error() == 0) return Number::computed(a.dtype(), value, std::abs(value), 0);
  const double spread =
      std::max(std::abs(f(a.real() - a.error()) - value), std::abs(f(a.real() + a.error()) - value));
  return Number::computed(a.dtype(), value, std::abs(value), spread);
}

/// Libraries may shift or reduce the angle first, which rounds in proportion to it.
Number periodic(N angle, double value) {
  if (!angle.specified()) return angle.constant();
  spend(1);
  if (std::isnan(value)) return like(angle, value);
  return Number::computed(angle.dtype(), value, 1 + std::abs(angle.real()), angle.error());
}

/// A monotonic function whose values are whole, and so exact.
Number stepwise(N a, double (*f)(double)) {
  const bool is_sure = a.error() == 0 || f(a.real() - a.error()) == f(a.real() + a.error());
  return a.specified() && is_sure ? like(a, f(a.real())) : Number::unspecified(a.dtype());
}

/// `y` as a function of `a`. `slope` gets both as constants. Written as a library would compute it, it
/// also gets a bound that fits.
Number with_derivative(N a, N y, Number (*slope)(N a, N y)) {
  return a.varies() ? y.with_slope(a, slope(a.constant(), y)) : y;
}

}  // namespace

Number exp(N a) {
  return with_derivative(a, monotonic(a, std::exp), [](N, N y) { return y; });
}

Number log(N a) {
  return with_derivative(a, monotonic(a, std::log), [](N a, N) { return like(a, 1) / a; });
}

Number sqrt(N a) {
  return with_derivative(a, monotonic(a, std::sqrt), [](N, N y) { return like(y, 0.5) / y; });
}

Number sin(N a) {
  return with_derivative(a, periodic(a, std::sin(a.real())), [](N a, N) { return cos(a); });
}

Number cos(N a) {
  return with_derivative(a, periodic(a, std::cos(a.real())), [](N a, N) { return -sin(a); });
}

Number tanh(N a) {
  return with_derivative(a, monotonic(a, std::tanh), [](N, N y) { return like(y, 1) - y * y; });
}

Number sigmoid(N a) {
  const Number y = monotonic(a, [](double x) { return 1 / (1 + std::exp(-x)); });
  return with_derivative(a, y, [](N, N y) { return y * (like(y, 1) - y); });
}

Number expm1(N a) {
  return with_derivative(a, monotonic(a, std::expm1), [](N, N y) { return y + like(y, 1); });
}

Number log1p(N a) {
  return with_derivative(a, monotonic(a, std::log1p, -1),
                         [](N a, N) { return like(a, 1) / (like(a, 1) + a); });
}

Number rsqrt(N a) {
  const Number y = monotonic(a, [](double x) { return 1 / std::sqrt(x); });
  return with_derivative(a, y, [](N, N y) { return like(y, -0.5) * y * y * y; });
}

Number erf(N a) {
  return with_derivative(a, monotonic(a, std::erf),
                         [](N a, N) { return like(a, 2 * std::numbers::inv_sqrtpi) * exp(-(a * a)); });
}

Number log_sigmoid(N a) {
  const Number y =
      monotonic(a, [](double x) { return std::min(x, 0.0) - std::log1p(std::exp(-std::abs(x))); });
  return with_derivative(a, y, [](N a, N) { return sigmoid(-a); });
}

Number ceil(N a) { return stepwise(a, std::ceil); }
Number floor(N a) { return stepwise(a, std::floor); }
Number round(N a) { return stepwise(a, std::nearbyint); }

Number log_sum_exp(DType dtype, std::span<const Number> terms) {
  if (terms.empty()) return Number::unspecified(dtype);
  // Any shift cancels, so this one needs neither a bound nor a tangent.
  const Number peak = std::ranges::fold_left(terms, terms.front(), maximum).stored();
  std::vector<Number> weights;
  weights.reserve(terms.size());
  for (N term : terms) weights.push_back(exp(term.constant() - peak));
  const Number y = peak.is_finite() ? peak + log(sum(dtype, weights)) : peak;

  // A library takes the slopes from its rounded result, so they inherit that bound.
  Number dual = y;
  for (N term : terms) {
    if (term.varies()) dual = dual.with_slope(term, exp(term.constant() - y));
  }
  return dual;
}

}  // namespace dimfuzz::reference
