// Real functions of one float, with their bounds and slopes.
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

}  // namespace dimfuzz::reference
