// The reference's entry points.
#pragma once

#include "lang/case.hpp"
#include "reference/call.hpp"

namespace dimfuzz::reference {

const Meanings& meanings();

/// The right results of a step, whose inputs are in the scope. Throws Invalid.
Results evaluate(const Step& step, const Scope& scope);

/// Why a call is invalid.
enum class Flaw { missing_dim, wrong_sizes, out_of_range, other };

constexpr std::string_view name_of(Flaw flaw) {
  return std::array{"missing-dim", "wrong-sizes", "out-of-range", "other"}[std::to_underlying(flaw)];
}

/// Nothing for a valid call. Throws TooLarge where the reference cannot tell.
std::optional<Flaw> flaw_of(const Step& step, const Scope& scope);

/// Gives the step's names to the values, and lets go of those that it drops.
void assign(const Step& step, const Results& results, Scope& scope);

/// The results as a faultless target would hold them.
Results stored(const Results& results);

/// Evaluates and binds a step with no target at hand.
void advance(const Step& step, Scope& scope);

}  // namespace dimfuzz::reference
