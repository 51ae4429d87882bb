// The graph behind tangents.
#pragma once

#include <atomic>

#include "reference/tangent.hpp"

namespace dimfuzz::reference {

/// A variable, or else `base` plus a sum over edges. It holds a reference to each node that it names.
struct Tangent::Node {
  /// `slope` times `operand`.
  struct Edge {
    Node* operand;
    double slope;
    /// Not finite at a kink.
    double error;
    float epsilon;
    DType dtype;
  };

  /// With room for this many edges behind it, in the same allocation.
  static Node* with_room_for(std::int32_t edges);
  /// Frees it, and leaves the nodes that it names alone.
  static void free(Node* node) noexcept;

  [[nodiscard]] std::span<Edge> edges() {
    return {reinterpret_cast<Edge*>(this + 1), static_cast<std::size_t>(edge_count)};
  }
  [[nodiscard]] bool is_variable() const { return edge_count == 0; }

  Node* base = nullptr;
  Variable variable = 0;
  /// No specified slope of this tangent has a larger magnitude.
  double peak = 0;
  /// Made when `slopes()` is first asked.
  std::atomic<const std::vector<Slope>*> slopes = nullptr;
  std::atomic<std::int32_t> references = 1;
  /// Where the latest sweep has put it. A sweep checks that against its own list, so another
  /// thread can only make it list the node twice.
  std::atomic<std::int32_t> place = 0;
  std::int32_t edge_count = 0;
};

}  // namespace dimfuzz::reference
