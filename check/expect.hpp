// Reads and writes `expect` statements.
#pragma once

#include <optional>
#include <vector>

#include "check/verdict.hpp"

namespace dimfuzz {

/// How far, relative or absolute, a float may lie from the one in an `expect`. People write few digits.
inline constexpr double expect_tolerance = facts_of(DType::float32).ordinary_tolerance;
/// Half floats get more.
constexpr double expect_tolerance_of(DType dtype) {
  return std::max(expect_tolerance, facts_of(dtype).ordinary_tolerance);
}

/// The other indices that would be as right as this element, as at a tie.
Term::List rivals_of(const reference::Tensor& right, const reference::Point& at);

/// Whether every right answer is within an `expect`'s usual tolerance of this element.
bool can_be_stated(const reference::Tensor& right, const reference::Point& at);

/// The failure, blamed on the step that made the value, if the `expect` at this index does not hold.
/// `holder` says whose values the scope has. Throws reference::Invalid if the statement makes no sense.
std::optional<Failure> check_expect(const Case& program, std::size_t index, const reference::Scope& scope,
                                    std::string_view holder);

/// Statements that pin a step's results to these right values. `scope` is the one after the step.
std::vector<Step> write_expects(const Step& step, const reference::Results& results,
                                const reference::Scope& scope);

}  // namespace dimfuzz
