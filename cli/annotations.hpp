// Under GitHub Actions, marks the line at fault in the diff of a pull request.
#pragma once

#include "explain/finding.hpp"

namespace dimfuzz::cli {

/// Prints the workflow command on stdout. Does nothing elsewhere, or for a finding without a place.
void annotate(const Finding& finding, const Capabilities& target);

}  // namespace dimfuzz::cli
