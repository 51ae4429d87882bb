// The chain rule for an operation with several operands, which takes one node of the graph however many.
#pragma once

#include <algorithm>
#include <limits>

#include "reference/number.hpp"

namespace dimfuzz::reference {

/// The derivative `slope` of an operation in this dtype, or a kink.
inline Partial partial_of(DType dtype, const Number& slope, bool is_smooth) {
  const DTypeFacts& facts = facts_of(dtype);
  const double error =
      is_smooth && slope.is_finite() ? slope.error() : std::numeric_limits<double>::infinity();
  return {slope.real(), error, facts.epsilon, std::sqrt(facts.largest), dtype};
}

class TangentSum {
 public:
  /// It takes any number of terms, but is quickest with `expected`.
  TangentSum(Tangent base, std::int32_t expected)
      : sum_(std::move(base)), capacity_(std::clamp(expected, 1, most_edges)) {}

  /// Adds `partial` times `operand`.
  void add(const Partial& partial, const Tangent& operand);

  /// Of the terms so far.
  Tangent total() && { return std::move(sum_); }
  const Tangent& total() & {
    room_ = 0;  // a node that others can see must not change
    return sum_;
  }

 private:
  /// Of one node. Few of the expected terms may have a tangent, so this limits the room that is wasted.
  static constexpr std::int32_t most_edges = 32;

  void add_edge(const Partial& partial, const Tangent& operand, double peak);

  Tangent sum_;
  /// The edges of each new node, and how many more fit into the present one.
  std::int32_t capacity_;
  std::int32_t room_ = 0;
};

}  // namespace dimfuzz::reference
