// Finds the change that brought a failure: takes back each one that the case runs, and runs the case again.
#pragma once

#include "locate/spectrum.hpp"
#include "targets/change.hpp"

namespace dimfuzz {

/// What undoing a change does to a failure, the most telling first.
enum class UndoEffect { passes, fails_otherwise, unknown, none };

struct ChangeTrial {
  /// A changed line, or one that uses a changed constant.
  Place place;
  /// The first of the lines that were changed together.
  SourceLine start;
  UndoEffect effect = UndoEffect::unknown;
};

/// Those that the undoing has not cleared, likeliest first. `suspects` are the lines that the case ran,
/// in that order.
std::vector<ChangeTrial> try_changes(Target& target, const Finding& finding,
                                     const std::vector<Place>& suspects,
                                     const std::vector<ChangedLine>& changed, const std::string& base_folder);

}  // namespace dimfuzz
