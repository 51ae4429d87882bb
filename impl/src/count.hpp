#pragma once

#include "dimtag/reduce.hpp"

namespace dimtag {

/// How many elements a reduction of `source` takes into each result. Has the dtype of `source`, and only
/// those of the result's dims that the number varies over.
Tensor count_reduced(const Tensor& source, const ReduceOptions& options);

}  // namespace dimtag
