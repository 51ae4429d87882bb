// The regressions that need no run: ops and parameters that the base has and the target lacks.
#pragma once

#include <vector>

#include "explain/finding.hpp"

namespace dimfuzz {

/// Each has a short generated case that makes such a call.
std::vector<Finding> findings_for_missing_ops(const Capabilities& target, const Capabilities& base);

}  // namespace dimfuzz
