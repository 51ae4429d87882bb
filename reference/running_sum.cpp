#include "reference/running_sum.hpp"

#include <limits>

namespace dimfuzz::reference {
namespace {

/// A float32 total as a half float. Its bound follows the total and not the terms, which is what tells such a
/// sum from a stepwise one.
Number rounded_once(const Number& total, DType half) {
  if (!total.specified()) return Number::unspecified(half);
  if (!total.is_finite()) return Number::of_real(half, total.real());
  const double rounding = facts_of(half).epsilon * (std::abs(total.real()) + total.error());
  return Number::computed(half, total.real(), 0, total.error() + rounding);
}

}  // namespace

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
  const Number product = accumulator_ == ints_.dtype()
                             ? a.constant() * b.constant()
                             : a.constant().to(accumulator_) * b.constant().to(accumulator_);
  *this += product;
  // The product gets no node of its own, so this slope also takes the rounding of the sum's.
  const auto add_slope = [&](const Number& factor, const Number& other) {
    Partial partial = partial_of(a.dtype(), other, product.is_finite() && factor.is_finite());
    partial.error += 2 * partial.epsilon * std::abs(partial.value);
    tangent_.add(partial, factor.tangent());
  };
  if (a.varies()) add_slope(a, b);
  if (b.varies()) add_slope(b, a);
}

Number RunningSum::total() {
  if (count_ == 0) return ints_;
  const DType dtype = ints_.dtype();
  const double rounding = static_cast<double>(count_) * facts_of(accumulator_).epsilon * magnitude_;
  Number bounded = Number::computed(accumulator_, value_, magnitude_, inherited_ + rounding);
  if (accumulator_ != dtype) bounded = rounded_once(bounded, dtype);
  Number dual = bounded.with_tangent(tangent_.total());
  if (bounded.is_finite()) return dual;
  return (bounded.specified() ? Number::of_real(dtype, value_) : bounded).kinked_by(dual);
}

}  // namespace dimfuzz::reference
