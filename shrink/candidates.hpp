// The shrinker's moves: cases that may be simpler than a given one.
#pragma once

#include <span>
#include <vector>

#include "check/verdict.hpp"
#include "edit/refit.hpp"

namespace dimfuzz {

/// A failing case, and all that is known of it.
struct FailingCase : ValidCase {
  Failure failure;
  std::vector<std::vector<Held>> held;
};

using Specimen [[deprecated("use FailingCase")]] = FailingCase;

/// Proposes changes to the step at `index`. They need be neither valid nor simpler.
using Move = std::vector<Case> (*)(const FailingCase& failing_case, std::size_t index);

/// Those that gain most come first.
std::span<const Move> all_moves();

}  // namespace dimfuzz
