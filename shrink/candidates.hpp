// The shrinker's moves: cases that may be simpler than a given one.
#pragma once

#include <span>
#include <vector>

#include "check/verdict.hpp"
#include "edit/refit.hpp"

namespace dimfuzz {

/// With the results that the reference wants and those that the target held, by step.
struct FailingCase : ValidCase {
  Failure failure;
  std::vector<std::vector<Held>> held;
};

using Specimen [[deprecated("use FailingCase")]] = FailingCase;

/// Proposes changes to the step at `index`. They need be neither valid nor simpler.
using Move = std::vector<Case> (*)(const FailingCase& failing_case, std::size_t index);

/// Those that gain most come first.
std::span<const Move> all_moves();
/// Those of them that apply to a case that calls a model.
std::span<const Move> moves_for_models();

}  // namespace dimfuzz
