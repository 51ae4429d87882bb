// A sum that takes its terms one by one.
#pragma once

#include "reference/tangent_sum.hpp"

namespace dimfuzz::reference {

/// How half floats are added up. For other dtypes the two are the same.
enum class Accumulation {
  /// In float32, products included. Only the total is rounded.
  wide,
  /// Each term and each partial sum may be rounded.
  stepwise,
};

class RunningSum {
 public:
  /// It takes any number of terms, but is quickest with `expected` of them before each `total()`.
  RunningSum(DType dtype, std::int64_t expected, Accumulation accumulation = Accumulation::wide)
      : accumulator_(accumulation == Accumulation::wide ? widened(dtype) : dtype),
        ints_(Number::of_int(dtype, 0)),
        tangent_({}, static_cast<std::int32_t>(expected)) {}

  RunningSum& operator+=(const Number& term);
  /// The same as adding `a * b`, but quicker.
  void add_product(const Number& a, const Number& b);

  /// Of the terms so far. The bound holds for every order of summation.
  [[nodiscard]] Number total();

 private:
  DType accumulator_;
  /// The sum of ints. It stays 0 for floats, which use the other members.
  Number ints_;
  std::int64_t count_ = 0;
  double value_ = 0;
  double magnitude_ = 0;
  double inherited_ = 0;
  TangentSum tangent_;
};

}  // namespace dimfuzz::reference
