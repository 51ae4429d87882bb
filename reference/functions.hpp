// Real functions of floats, with their bounds and slopes.
#pragma once

#include "reference/number.hpp"

namespace dimfuzz::reference {

Number exp(const Number& a);
Number log(const Number& a);
Number sqrt(const Number& a);
Number sin(const Number& a);
Number cos(const Number& a);
Number tanh(const Number& a);
Number sigmoid(const Number& a);
Number expm1(const Number& a);
Number log1p(const Number& a);
Number rsqrt(const Number& a);
Number erf(const Number& a);
Number log_sigmoid(const Number& a);

// Unspecified if the operand's bound reaches over a step.
Number ceil(const Number& a);
Number floor(const Number& a);
/// A half goes to the even neighbour.
Number round(const Number& a);

/// Unspecified without terms.
Number log_sum_exp(DType dtype, std::span<const Number> terms);

}  // namespace dimfuzz::reference
