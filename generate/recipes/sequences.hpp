// Inputs for attention and modules: a few short sequences of moderate features.
#pragma once

#include "generate/call.hpp"

namespace dimfuzz {

/// None, one or a few dims, with all that they depend on.
reference::Dims draw_batch(Draft& draft);
/// A dim that depends on none but `batch`, and is neither among them nor `taken`.
reference::Dim draw_time(Draft& draft, const reference::Dims& batch, const reference::Dims& taken);
/// A static dim of this size that is not `taken`. It may have other roles already.
reference::Dim draw_features(Draft& draft, std::int64_t size, const reference::Dims& taken);
/// Mostly of magnitudes that leave softmax and gates unsaturated, where a fault can show.
Operand draw_moderate(Draft& draft, const reference::Dims& dims, DType dtype);

/// Sets an optional argument half of the time, and else leaves it out.
void maybe_set(CallDraft& call, std::string_view parameter, const Term& term);

}  // namespace dimfuzz
