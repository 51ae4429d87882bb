// Explains a shrunk case: flips each feature that it still has, and sees whether the failure goes.
#pragma once

#include <string>
#include <vector>

#include "harness/shrink.hpp"

namespace dimfuzz {

struct Need {
  std::string name;
  /// What happened without it, such as "passes when time is static".
  std::string evidence;
};

/// Sorted by name.
std::vector<Need> find_needs(Trials& trials, const Specimen& specimen);

}  // namespace dimfuzz
