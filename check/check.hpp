// Lockstep checking: the reference evaluates each step from the inputs that the target really had.
#pragma once

#include <string>

#include <span>
#include "check/verdict.hpp"
#include "targets/target.hpp"

namespace dimfuzz {

/// Runs a user's case on the reference alone, and returns the first of its expectations that is not met.
/// Throws BadInput for a step that is invalid, or past a limit, without an `expect_refusal()`.
std::optional<Failure> check_on_reference(const Case& program, const std::string& file);
[[deprecated("use check_on_reference")]] inline auto rehearse(const Case& program, const std::string& file) {
  return check_on_reference(program, file);
}

Verdict check(const Case& program, const Trace& trace, const Capabilities& capabilities);

/// Runs the case on the target and checks it. A refusal that goes away with plain storage is a failure.
Verdict examine(Target& target, const Case& program, Observe observe = Observe::every_step);
/// The same, and quicker, with the reference's results for each step, as a `ValidCase` has them.
Verdict examine(Target& target, const Case& program, std::span<const reference::Results> results,
                Observe observe);

}  // namespace dimfuzz
