// The dual part of a number: its derivatives by all elements of one tensor at once, each with a bound.
#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "lang/dtype.hpp"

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
  /// That the operation is done in.
  DType dtype = DType::float64;
};

/// A node in a graph of the operations that led to a number. Tangents share it, so an operation costs the
/// same however many variables there are.
class Tangent {
 public:
  Tangent() = default;
  /// That of the variable itself.
  explicit Tangent(Variable variable);

  // Nearly all numbers have no tangent, so copying one must cost no more than a test for null.
  Tangent(const Tangent& other) noexcept : node_(other.node_) {
    if (node_ != nullptr) retain(node_);
  }
  Tangent(Tangent&& other) noexcept : node_(std::exchange(other.node_, nullptr)) {}
  Tangent& operator=(Tangent other) noexcept {
    std::swap(node_, other.node_);
    return *this;
  }
  ~Tangent() {
    if (node_ != nullptr) release(node_);
  }

  [[nodiscard]] bool is_zero() const { return node_ == nullptr; }
  /// By variable, for those that have a path here. The first call goes through the graph.
  [[nodiscard]] std::span<const Slope> slopes() const;

  /// This plus `partial` times `operand`: the chain rule.
  [[nodiscard]] Tangent plus(const Partial& partial, const Tangent& operand) const;

 private:
  friend class Sweep;
  friend class TangentSum;
  struct Node;

  static void retain(Node* node) noexcept;
  static void release(Node* node) noexcept;

  Node* node_ = nullptr;
};

}  // namespace dimfuzz::reference
