// Values for a shrunk case. Its zeros and ones can hide what goes wrong, or leave the right result open.
#pragma once

#include "shrink/shrink.hpp"

namespace dimfuzz {

/// Whether an `expect` for the failing step would need a `_` or an `atol`.
bool leaves_values_open(const FailingCase& failing_case);

/// The case with numbers in its data that all differ; sizes, indices, masks, inf and NaN stay. Nothing unless
/// it then fails alike, and leaves no more of its result open than before.
std::optional<FailingCase> with_distinct_values(Trials& trials, const FailingCase& failing_case);

/// The same for a failure in the target's present setup. The case keeps only the steps that lead to it, and
/// so no `expect`.
std::optional<FailingCase> with_distinct_values(Target& target, const Case& program, const Failure& failure);

}  // namespace dimfuzz
