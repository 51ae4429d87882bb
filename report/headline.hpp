// A failure in one line, for a reader who does not know dimfuzz and its signatures.
#pragma once

#include "explain/needs.hpp"

namespace dimfuzz {

/// Plain text, such as "reduce_sum gives wrong values with a ragged dim and junk in the padding".
std::string headline(const Failure& failure, const std::vector<Need>& needs = {});

}  // namespace dimfuzz
