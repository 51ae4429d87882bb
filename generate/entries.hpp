// The law that a batch equals its entries run one by one.
#pragma once

#include "generate/draft.hpp"

namespace dimfuzz {

struct Entries {
  reference::Dim batch;
  /// The indices of the steps: the call on the whole batch, and that on each entry.
  std::size_t whole;
  std::vector<std::size_t> alone;
};

/// Makes an earlier call again for each entry of a dim that it leaves alone. Each entry is cut out with
/// `gather` and gets new dims of its own lengths, which also tries the caches. Throws reference::Invalid.
Entries run_one_by_one(Draft& draft);

}  // namespace dimfuzz
