// Plain loops for the small int tensors that hold sizes and positions. An ATen call takes about a microsecond
// before its first element, which is more than a whole loop over the lengths of a batch.
#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>

namespace dimtag {

struct IntRange {
  std::int64_t low = 0;
  std::int64_t high = 0;
};

/// The least range that holds 0 and all elements of a bool or int tensor, padding included.
IntRange range_of(const at::Tensor& raw);

/// 0, 1, 2, ... as int64 on the default device.
at::Tensor first_ints(std::int64_t count);

/// A new last axis of `extent`, which is true at the positions below each of the `lengths`.
at::Tensor mask_below(const at::Tensor& lengths, std::int64_t extent);

}  // namespace dimtag
