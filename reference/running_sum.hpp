// A sum that takes its terms one by one.
#pragma once

#include "reference/number.hpp"

namespace dimfuzz::reference {

class RunningSum {
 public:
  explicit RunningSum(DType dtype) : exact_(Number::of_int(dtype, 0)) {}

  RunningSum& operator+=(const Number& term);

  /// Of the terms so far. The bound holds for every order of summation.
  [[nodiscard]] Number total() const;

 private:
  /// The sum of ints. For floats, 0 with the tangent of the sum.
  Number exact_;
  // Of floats only.
  std::int64_t count_ = 0;
  double value_ = 0;
  double magnitude_ = 0;
  double inherited_ = 0;
};

}  // namespace dimfuzz::reference
