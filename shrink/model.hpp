// The shrinker's move for the batch of a model.
#pragma once

#include "shrink/candidates.hpp"

namespace dimfuzz {

/// Batches with fewer or shorter sequences for the `model` step at `index`, and nothing for another step.
std::vector<Case> smaller_batches(const Capabilities& target, const FailingCase& failing_case,
                                  std::size_t index);

}  // namespace dimfuzz
