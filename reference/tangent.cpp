#include "reference/tangent.hpp"

#include <algorithm>
#include <limits>

#include "reference/sweep.hpp"
#include "reference/work.hpp"

namespace dimfuzz::reference {
namespace {

/// More than its time is worth, so that the budget also bounds the memory of a graph.
constexpr std::int64_t work_per_node = 8;

constexpr Partial kink{.value = 0, .error = std::numeric_limits<double>::infinity()};

}  // namespace

Tangent::Tangent(Variable variable) {
  spend(work_per_node);
  node_ = new Node{.variable = variable, .peak = 1};
}

Tangent::Tangent(Tangent base, const Partial& partial, Tangent operand, double peak) {
  spend(work_per_node);
  node_ = new Node{.slope = partial.value,
                   .error = partial.error,
                   .peak = base.is_zero() ? peak : base.node_->peak + peak,
                   .epsilon = static_cast<float>(partial.epsilon)};
  node_->base = std::exchange(base.node_, nullptr);
  node_->operand = std::exchange(operand.node_, nullptr);
}

void Tangent::retain(Node* node) noexcept { node->references.fetch_add(1, std::memory_order_relaxed); }

void Tangent::release(Node* node) noexcept {
  // A chain can be too long for recursion, so dead nodes wait in a list that runs through their `base`.
  Node* dead = nullptr;
  while (true) {
    while (node != nullptr && node->references.fetch_sub(1, std::memory_order_acq_rel) == 1) {
      Node* base = std::exchange(node->base, dead);
      dead = std::exchange(node, base);
    }
    if (dead == nullptr) return;
    node = dead->operand;
    delete dead->slopes.load();
    delete std::exchange(dead, dead->base);
  }
}

std::span<const Slope> Tangent::slopes() const {
  if (is_zero()) return {};
  if (node_->slopes.load() == nullptr) {
    const auto* swept = new std::vector(Sweep().slopes_of(*this));
    const std::vector<Slope>* none = nullptr;
    if (!node_->slopes.compare_exchange_strong(none, swept)) delete swept;  // another thread was first
  }
  return *node_->slopes.load();
}

Tangent Tangent::plus(const Partial& partial, const Tangent& operand) const {
  if (operand.is_zero()) return *this;
  const double factor = std::abs(partial.value);
  if (!std::isfinite(partial.error) || !(factor < partial.limit)) return {*this, kink, operand, 0};
  if (const double peak = factor * operand.node_->peak; peak < partial.limit)
    return {*this, partial, operand, peak};

  // Some slopes may pass the limit, and only those become unspecified.
  Tangent base = *this;
  double peak = 0;
  for (const Slope& slope : Sweep().slopes_of(operand)) {
    if (!slope.specified()) continue;
    if (factor * slope.magnitude < partial.limit) {
      peak = std::max(peak, factor * slope.magnitude);
    } else {
      base = {base, kink, Tangent(slope.variable), 0};
    }
  }
  return {base, partial, operand, peak};
}

}  // namespace dimfuzz::reference
