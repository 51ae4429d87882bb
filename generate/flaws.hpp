// Invalid calls that every library should refuse.
#pragma once

#include "generate/draft.hpp"

namespace dimfuzz {

/// Ends the case with an earlier call in which one dim, int or index is spoilt. Throws reference::Invalid
/// unless the call then misses a dim, has sizes that do not match, or has an index out of range.
void add_flawed_call(Draft& draft);

}  // namespace dimfuzz
