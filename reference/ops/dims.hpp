// Dims computed from other dims.
#pragma once

#include "reference/tensor.hpp"

namespace dimfuzz::reference {

/// A new dim whose sizes are `size(row)` for each row of the operands' sizes; static if they all are.
/// A negative size stops at 0.
Dim derive(const Dims& operands, const std::function<std::int64_t(const Point& row)>& size);

Dim sum_of(const Dims& dims);
Dim product_of(const Dims& dims);
/// A new dim that is not ragged and has this one's largest size.
Dim at_largest(const Dim& dim);

}  // namespace dimfuzz::reference
