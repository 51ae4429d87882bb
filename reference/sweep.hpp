// The pass that reads slopes off the graph behind tangents.
#pragma once

#include <vector>

#include "reference/tangent_node.hpp"

namespace dimfuzz::reference {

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
    double epsilon = 0;
    double terms = 0;

    void operator+=(const Adjoint& other);
    /// Holds for every order of summation.
    [[nodiscard]] double error_of_sum() const;
  };

  /// The places of its base and operands start at `parts_[first_part]`.
  struct Vertex {
    Node* node;
    std::size_t first_part;
    Adjoint adjoint;
  };

  /// `nowhere` if the node is not listed.
  [[nodiscard]] Place place_of(const Node* node) const;
  /// Lists the node if need be, after all that lead to it.
  Place list(Node* root);
  void pass_on(Place place, const Adjoint& adjoint);
  /// Hands a vertex's finished adjoint to its base and operands.
  void visit(Vertex& vertex);

  /// Each after its base and operands.
  std::vector<Vertex> vertices_;
  std::vector<Place> parts_;
  /// A bit for each vertex that has an adjoint to pass on.
  std::vector<std::uint64_t> pending_;
  std::int64_t pending_count_ = 0;
  std::vector<std::pair<Variable, Adjoint>> arrivals_;
  /// These keep the nodes alive.
  std::vector<Tangent> roots_;
};

}  // namespace dimfuzz::reference
