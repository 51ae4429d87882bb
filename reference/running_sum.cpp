#include "reference/running_sum.hpp"

#include <limits>

namespace dimfuzz::reference {

RunningSum& RunningSum::operator+=(const Number& term) {
  const DType dtype = ints_.dtype();
  if (!is_float(dtype)) {
    ints_ = ints_ + term.to(dtype);
    return *this;
  }
  ++count_;
  value_ += term.real();
  if (!term.specified()) magnitude_ = std::numeric_limits<double>::infinity();
  magnitude_ += std::isfinite(term.real()) ? std::abs(term.real()) : 0;
  inherited_ += term.error();
  if (term.varies())
    tangent_.add(partial_of(dtype, Number::of_int(dtype, 1), term.is_finite()), term.tangent());
  return *this;
}

void RunningSum::add_product(const Number& a, const Number& b) {
  const Number product = a.constant() * b.constant();
  *this += product;
  // The product gets no node of its own, so this slope also takes the rounding of the sum's.
  const auto add_slope = [&](const Number& factor, const Number& other) {
    Partial partial = partial_of(product.dtype(), other, product.is_finite() && factor.is_finite());
    partial.error += 2 * partial.epsilon * std::abs(partial.value);
    tangent_.add(partial, factor.tangent());
  };
  if (a.varies()) add_slope(a, b);
  if (b.varies()) add_slope(b, a);
}

Number RunningSum::total() {
  if (count_ == 0) return ints_;
  const DType dtype = ints_.dtype();
  const double rounding = static_cast<double>(count_) * facts_of(dtype).epsilon * magnitude_;
  const Number bounded = Number::computed(dtype, value_, magnitude_, inherited_ + rounding);
  Number dual = bounded.with_tangent(tangent_.total());
  if (bounded.is_finite()) return dual;
  return (bounded.specified() ? Number::of_real(dtype, value_) : bounded).kinked_by(dual);
}

}  // namespace dimfuzz::reference
