// Programs that try what a library remembers between calls. All may throw reference::Invalid.
#pragma once

#include "generate/draft.hpp"

namespace dimfuzz {

/// Makes an earlier call again, mostly after one of its dims has been made anew. The old dim may have been
/// dropped by then, and its garbage collected.
void repeat_call(Draft& draft);

/// Varies an int of an earlier call more often than a cache has entries, then makes that call again.
void flood_with_calls(Draft& draft);

}  // namespace dimfuzz
