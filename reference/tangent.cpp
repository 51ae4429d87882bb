#include "reference/tangent.hpp"

#include <new>

#include "reference/sweep.hpp"
#include "reference/tangent_sum.hpp"
#include "reference/work.hpp"

namespace dimfuzz::reference {
namespace {

// More than their time is worth, so that the budget also bounds the memory of a graph and its sweep.
constexpr std::int64_t work_per_node = 10;
constexpr std::int64_t work_per_edge = 6;

}  // namespace

Tangent::Node* Tangent::Node::with_room_for(std::int32_t edges) {
  spend(work_per_node + work_per_edge * edges);
  return new (::operator new(sizeof(Node) + edges * sizeof(Edge))) Node;
}

void Tangent::Node::free(Node* node) noexcept {
  delete node->slopes.load();
  ::operator delete(node);
}

Tangent::Tangent(Variable variable) : node_(Node::with_room_for(0)) {
  node_->variable = variable;
  node_->peak = 1;
}

void Tangent::retain(Node* node) noexcept { node->references.fetch_add(1, std::memory_order_relaxed); }

void Tangent::release(Node* node) noexcept {
  // A chain can be too long for recursion, so dead nodes wait in a list that runs through their `base`.
  Node* dead = nullptr;
  const auto let_go = [&](Node* next) {
    while (next != nullptr && next->references.fetch_sub(1, std::memory_order_acq_rel) == 1) {
      Node* base = std::exchange(next->base, dead);
      dead = std::exchange(next, base);
    }
  };
  let_go(node);
  while (dead != nullptr) {
    Node* first = std::exchange(dead, dead->base);
    for (const Node::Edge& edge : first->edges()) let_go(edge.operand);
    Node::free(first);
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
  TangentSum sum(*this, 1);
  sum.add(partial, operand);
  return std::move(sum).total();
}

}  // namespace dimfuzz::reference
