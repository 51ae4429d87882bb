// Makes an edited case whole again.
#pragma once

#include <optional>
#include <vector>

#include "reference/call.hpp"

namespace dimfuzz {

/// A case that the parser and the reference accept.
struct ValidCase {
  Case program;
  /// The reference's results for each step; none for a step that is to be refused.
  std::vector<reference::Results> results;
};

/// Cuts or fills each literal to fit its dims and dtype, and resizes dims that an op needs at given sizes.
/// Nothing if the case is invalid even so.
std::optional<ValidCase> refit(Case program);

}  // namespace dimfuzz
