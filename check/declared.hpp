// The steps for which it matters what a target has declared at the handshake.
#pragma once

#include "reference/call.hpp"
#include "targets/target.hpp"

namespace dimfuzz {

/// Only a target that declares them can run such a step.
bool names_half_dtype(const Step& step);

/// The results of a reduction, for a target that keeps int32. One that is int64 only because the reduction
/// widens may also be int32.
reference::Results with_open_width(const Step& step, const reference::Scope& scope);

/// Null if the target has declared none. One for a storage option that the step has comes first.
const Refusal* refusal_for(const Exception& exception, const Case& program, std::size_t index,
                           const Capabilities& target);

}  // namespace dimfuzz
