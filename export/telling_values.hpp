// A shrunk case is full of zeros, with which a test would pass on many a wrong fix.
#pragma once

#include "shrink/shrink.hpp"

namespace dimfuzz {

/// The steps that lead to the failure, with distinct values, if they then fail alike in the target's present
/// setup. Nothing for a case whose values differ already, or whose own `expect` is what fails.
std::optional<FailingCase> with_telling_values(Target& target, const Case& program, const Failure& failure);

}  // namespace dimfuzz
