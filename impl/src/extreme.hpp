#pragma once

#include <limits>

#include "dimtag/tensor.hpp"

namespace dimtag {

/// No number of the dtype is larger.
inline at::Scalar highest_of(DType dtype) {
  if (c10::isFloatingType(dtype)) return std::numeric_limits<double>::infinity();
  return dtype == at::kInt ? std::numeric_limits<std::int32_t>::max()
                           : std::numeric_limits<std::int64_t>::max();
}

/// No number of the dtype is smaller.
inline at::Scalar lowest_of(DType dtype) {
  if (c10::isFloatingType(dtype)) return -std::numeric_limits<double>::infinity();
  return -highest_of(dtype).toLong() - 1;
}

}  // namespace dimtag
