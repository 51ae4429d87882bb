// The dual part of a number: its derivatives by all elements of one tensor at once, each with a bound.
#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace dimfuzz::reference {

/// Numbers an element of the tensor that is differentiated by.
using Variable = std::int64_t;

struct Slope {
  Variable variable = 0;
  double value = 0;
  /// The sum of absolute values over all paths from the variable. A target adds those up in another
  /// order, so its rounding follows this and not `value`.
  double magnitude = 0;
  /// Not finite if the slope is unspecified.
  double error = 0;

  [[nodiscard]] bool specified() const { return std::isfinite(error); }
};

/// The derivative of one operation by one operand.
struct Partial {
  double value;
  /// Not finite at a kink.
  double error;
  /// Of the dtype that the operation is done in.
  double epsilon;
  /// Magnitudes above it may overflow when a target multiplies them from the other end.
  double limit;
};

class Tangent {
 public:
  Tangent() = default;
  /// That of the variable itself.
  explicit Tangent(Variable variable);

  [[nodiscard]] bool is_zero() const { return slopes_ == nullptr; }
  /// By variable, for those that have a path here.
  [[nodiscard]] std::span<const Slope> slopes() const {
    return is_zero() ? std::span<const Slope>() : *slopes_;
  }

  /// This plus `partial` times `operand`: the chain rule.
  [[nodiscard]] Tangent plus(const Partial& partial, const Tangent& operand) const;

 private:
  std::shared_ptr<const std::vector<Slope>> slopes_;
};

}  // namespace dimfuzz::reference
