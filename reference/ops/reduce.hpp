// Reductions of a list of numbers. Each is unspecified without terms.
#pragma once

#include <vector>

#include "reference/number.hpp"

namespace dimfuzz::reference {

using Numbers = std::vector<Number>;

Number mean(DType dtype, const Numbers& terms);
Number largest(DType dtype, const Numbers& terms);
Number smallest(DType dtype, const Numbers& terms);

}  // namespace dimfuzz::reference
