// The statements that bring dims and tensors into a case.
#pragma once

#include "targets/impl/call.hpp"

namespace dimfuzz::impl {

dimtag::Dim make_dim(const Call& call);

/// Lays the values out as `order`, `pad` and `strides` ask. Throws if they do not fit the dims or dtype.
dimtag::Tensor make_tensor(const Call& call);

}  // namespace dimfuzz::impl
