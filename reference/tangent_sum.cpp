#include "reference/tangent_sum.hpp"

#include <algorithm>

#include "reference/sweep.hpp"

namespace dimfuzz::reference {
namespace {

constexpr Partial kink{.value = 0, .error = std::numeric_limits<double>::infinity()};

}  // namespace

void TangentSum::add(const Partial& partial, const Tangent& operand) {
  if (operand.is_zero()) return;
  const double factor = std::abs(partial.value);
  if (!std::isfinite(partial.error) || !(factor < partial.limit)) return add_edge(kink, operand, 0);
  if (const double peak = factor * operand.node_->peak; peak < partial.limit)
    return add_edge(partial, operand, peak);

  // Some slopes may pass the limit, and only those become unspecified.
  double peak = 0;
  for (const Slope& slope : Sweep().slopes_of(operand)) {
    if (!slope.specified()) continue;
    if (factor * slope.magnitude < partial.limit) {
      peak = std::max(peak, factor * slope.magnitude);
    } else {
      add_edge(kink, Tangent(slope.variable), 0);
    }
  }
  add_edge(partial, operand, peak);
}

void TangentSum::add_edge(const Partial& partial, const Tangent& operand, double peak) {
  if (room_ == 0) {
    Tangent::Node* node = Tangent::Node::with_room_for(capacity_);
    node->base = std::exchange(sum_.node_, node);
    node->peak = node->base != nullptr ? node->base->peak : 0;
    room_ = capacity_;
  }
  --room_;
  Tangent::Node& node = *sum_.node_;
  ++node.edge_count;
  node.edges().back() = {operand.node_, partial.value, partial.error, static_cast<float>(partial.epsilon),
                         partial.dtype};
  node.peak += peak;
  Tangent::retain(operand.node_);
}

}  // namespace dimfuzz::reference
