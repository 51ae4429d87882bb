#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace dimfuzz {

/// "; did you mean 'x'?" for the candidate nearest to a misspelt word, or "" when none is near.
std::string suggestion(std::string_view word, const std::vector<std::string_view>& candidates);

/// "unknown op 'x'", with a suggestion.
std::string unknown_op(std::string_view op);

}  // namespace dimfuzz
