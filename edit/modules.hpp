// What the harness does for modules.
#pragma once

#include <optional>

#include <span>
#include "lang/case.hpp"
#include "reference/value.hpp"

namespace dimfuzz {

/// The case as a target is sent it: each module with the values of all its parameters.
Case with_parameters(Case program);
/// The same with the reference's results for each step at hand.
Case with_parameters(Case program, std::span<const reference::Results> results);

bool has_modules(const Case& program);

/// The step that made the module which the step at `index` uses, if it uses one.
std::optional<std::size_t> module_of(const Case& program, std::size_t index);

}  // namespace dimfuzz
