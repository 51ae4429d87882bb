// The reference's entry points.
#pragma once

#include "lang/case.hpp"
#include "reference/call.hpp"

namespace dimfuzz::reference {

/// The right results of a step, whose inputs are in the scope. Throws Invalid.
Results evaluate(const Step& step, const Scope& scope);

/// Throws TooLarge where the reference cannot tell.
bool is_invalid(const Step& step, const Scope& scope);

/// Gives the step's names to the values, and lets go of those that it drops.
void assign(const Step& step, const Results& results, Scope& scope);

/// The results as a faultless target would hold them.
Results stored(const Results& results);

/// Evaluates and binds a step with no target at hand.
void advance(const Step& step, Scope& scope);

}  // namespace dimfuzz::reference
