#include "reference/running_sum.hpp"

#include <limits>

namespace dimfuzz::reference {

RunningSum& RunningSum::operator+=(const Number& term) {
  if (!is_float(exact_.dtype())) {
    exact_ = exact_ + term.to(exact_.dtype());
    return *this;
  }
  ++count_;
  value_ += term.real();
  if (!term.specified()) magnitude_ = std::numeric_limits<double>::infinity();
  magnitude_ += std::isfinite(term.real()) ? std::abs(term.real()) : 0;
  inherited_ += term.error();
  if (term.varies()) exact_ = exact_.with_slope(term, Number::of_int(term.dtype(), 1));
  return *this;
}

Number RunningSum::total() const {
  if (count_ == 0) return exact_;
  const DType dtype = exact_.dtype();
  const double rounding = static_cast<double>(count_) * facts_of(dtype).epsilon * magnitude_;
  const Number bounded = Number::computed(dtype, value_, magnitude_, inherited_ + rounding);
  if (bounded.is_finite()) return bounded.with_tangent(exact_.tangent());
  return (bounded.specified() ? Number::of_real(dtype, value_) : bounded).kinked_by(exact_);
}

}  // namespace dimfuzz::reference
