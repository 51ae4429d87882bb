#include "reference/functions.hpp"

#include <algorithm>
#include <cmath>

namespace dimfuzz::reference {
namespace {

using N = const Number&;

Number like(N a, double value) { return Number::of_real(a.dtype(), value); }

/// A monotonic function. NaN outside its domain and its value at infinity are exact.
Number monotonic(N a, double (*f)(double)) {
  if (!a.specified()) return a.constant();
  const double value = f(a.real());
  const bool is_exact = a.error() == 0 && (std::isnan(value) || a.real() == 0 || !a.is_finite());
  if (is_exact && !std::isfinite(value)) return like(a, value);
  const double spread =
      std::max(std::abs(f(a.real() - a.error()) - value), std::abs(f(a.real() + a.error()) - value));
  return Number::computed(a.dtype(), value, std::abs(value), a.error() == 0 ? 0 : spread);
}

/// Libraries may shift or reduce the angle first, which rounds in proportion to it.
Number periodic(N angle, double value) {
  if (!angle.specified()) return angle.constant();
  if (std::isnan(value)) return like(angle, value);
  return Number::computed(angle.dtype(), value, 1 + std::abs(angle.real()), angle.error());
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

}  // namespace dimfuzz::reference
