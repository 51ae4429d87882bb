// What is right for a step that runs under autocast.
#pragma once

#include <optional>
#include <string_view>

#include "reference/value.hpp"

namespace dimfuzz {

/// Whether autocast with this half dtype may change the dtype or the bounds of the step's results.
bool is_open_to_autocast(const Step& step, const reference::Scope& scope, DType half);

/// The right results of such a step. They have the `returned` dtype if autocast allows that one. Throws
/// Invalid.
reference::Results evaluate_under_autocast(const Step& step, const reference::Scope& scope, DType half,
                                           std::optional<DType> returned);

/// Why the reference has no bounds for a step under autocast, if it has none.
std::optional<std::string_view> why_unbounded_under_autocast(const Case& program, std::size_t index,
                                                             const reference::Scope& scope, DType half);

}  // namespace dimfuzz
