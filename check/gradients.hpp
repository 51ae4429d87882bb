// Finds the op in which a gradient goes wrong, and shortens the way from `x` to `y` around it.
#pragma once

#include "shrink/candidates.hpp"

namespace dimfuzz {

/// Names the op in each failure of a `gradient` step. If several lie between `x` and `y`, it has `check`
/// run a case that asks for the gradient across each. A failure that none shows alone keeps its name.
void blame_gradients(const Case& program, Verdict& verdict, const std::function<Verdict(const Case&)>& check);

/// A move of the shrinker: a failing gradient begins or ends at a result of this step.
std::vector<Case> shorten_gradient(const FailingCase& failing_case, std::size_t index);

}  // namespace dimfuzz
