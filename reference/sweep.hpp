// The graph behind tangents, and the pass that reads slopes off it.
#pragma once

#include <atomic>
#include <unordered_map>
#include <vector>

#include "reference/tangent.hpp"

namespace dimfuzz::reference {

/// A variable, or else `base` plus `slope` times `operand`. It holds a reference to both.
struct Tangent::Node {
  Node* base = nullptr;
  /// Null for a variable.
  Node* operand = nullptr;
  union {
    Variable variable = 0;
    double slope;
  };
  /// That of `slope`. Not finite at a kink.
  double error = 0;
  /// No specified slope of this tangent has a larger magnitude.
  double peak = 0;
  float epsilon = 0;
  std::atomic<std::int32_t> references = 1;
  /// Made when `slopes()` is first asked.
  std::atomic<const std::vector<Slope>*> slopes = nullptr;
};

/// Applies the chain rule from a tangent back to its variables, in time linear in the nodes between them.
/// Tangents that share nodes are cheaper to put through one sweep.
class Sweep {
 public:
  /// By variable, for those that have a path to the tangent.
  std::vector<Slope> slopes_of(const Tangent& tangent);

 private:
  using Node = Tangent::Node;
  /// An index into `vertices_`.
  using Place = std::int32_t;
  static constexpr Place nowhere = -1;

  /// The derivative of the swept tangent by a node: a sum with a term for each use of the node.
  struct Adjoint {
    double value = 0;
    double magnitude = 0;
    /// That of the terms, without the rounding of their sum.
    double error = 0;
    float epsilon = 0;
    std::int32_t terms = 0;

    void operator+=(const Adjoint& other);
    /// Holds for every order of summation.
    [[nodiscard]] double error_of_sum() const;
    [[nodiscard]] Adjoint times_slope_of(const Node& node) const;
  };

  struct Vertex {
    const Node* node;
    Place base;
    Place operand;
    Adjoint adjoint;
  };

  Place place_of(const Node* root);
  /// Returns 1 if the vertex was not yet pending, or else 0.
  int pass_on(Place place, const Adjoint& adjoint);

  /// Each after its base and operand.
  std::vector<Vertex> vertices_;
  /// Only of nodes with several references, since no other is met twice.
  std::unordered_map<const Node*, Place> places_;
  /// A bit for each vertex that has an adjoint to pass on.
  std::vector<std::uint64_t> pending_;
  /// These keep the nodes alive.
  std::vector<Tangent> roots_;
};

}  // namespace dimfuzz::reference
