// The type of a result that has several operands.
#pragma once

#include "reference/tensor.hpp"

namespace dimfuzz::reference {

/// All dims of the operands. Unless `freely`, one operand must have them all.
Dims broadcast(const std::vector<Tensor>& operands, bool freely);

/// The type, over `dims`, of a result whose elements are each taken from one of the operands.
Type mixture(const std::vector<Tensor>& operands, const Dims& dims);

/// Whether some operands are labels and others plain numbers. No op says what it makes of that.
bool is_partly_sparse(const std::vector<Tensor>& operands);

/// The same elements in another float dtype.
Tensor converted(const Tensor& x, DType dtype);

}  // namespace dimfuzz::reference
