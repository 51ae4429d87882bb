// Describes a call by the kinds of input that meet in it, so that a run can tell what it has tried.
#pragma once

#include <cstdint>
#include <vector>

#include "reference/value.hpp"

namespace dimfuzz {

/// An op with two facts about its arguments, such as "`axis` is ragged" and "`source` is gapped", hashed.
using Situation = std::uint32_t;
using Situations = std::vector<Situation>;
inline constexpr Situation situation_count = 1 << 20;

/// Those of the op at `index`. A gradient also has the facts of the call that it goes through last, and a
/// module's method those of the constructor.
Situations situations_of(const Case& program, std::size_t index, const reference::Scope& scope);

}  // namespace dimfuzz
