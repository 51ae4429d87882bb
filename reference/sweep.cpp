#include "reference/sweep.hpp"

#include <algorithm>
#include <bit>
#include <ranges>

#include "reference/work.hpp"

namespace dimfuzz::reference {
namespace {

constexpr int word_bits = 64;
constexpr std::int64_t work_per_vertex = 2;
constexpr std::int64_t visits_per_unit = 4;

}  // namespace

void Sweep::Adjoint::operator+=(const Adjoint& other) {
  value += other.value;
  magnitude += other.magnitude;
  error += other.error;
  epsilon = std::max(epsilon, other.epsilon);
  // Sums that were split over bases meet again, which could double the count each time.
  terms = std::min<std::int32_t>(terms + other.terms, max_work);
}

double Sweep::Adjoint::error_of_sum() const {
  return terms > 1 ? error + (terms - 1) * double{epsilon} * magnitude : error;
}

Sweep::Adjoint Sweep::Adjoint::times_slope_of(const Node& node) const {
  const double own = error_of_sum();
  const double scaled = std::abs(node.slope) * magnitude;
  const double inherited = std::abs(node.slope) * own + node.error * (magnitude + own);
  // Adding 0 does not round, so it is no term.
  return {node.slope * value, scaled, inherited + 2 * double{node.epsilon} * scaled, node.epsilon,
          scaled != 0 ? 1 : 0};
}

/// Depth first, without recursion: a sum is a chain of as many nodes as it has terms.
Sweep::Place Sweep::place_of(const Node* root) {
  struct Task {
    const Node* node;
    bool has_parts_placed;
  };
  std::vector<Task> tasks{{root, false}};
  std::vector<Place> placed;
  const auto is_shared = [](const Node* node) {
    return node->references.load(std::memory_order_relaxed) > 1;
  };
  while (!tasks.empty()) {
    const auto [node, has_parts_placed] = tasks.back();
    tasks.pop_back();
    if (node == nullptr) {
      placed.push_back(nowhere);
    } else if (has_parts_placed) {
      spend(work_per_vertex);
      const Place operand = placed.back();
      placed.pop_back();
      const Place base = std::exchange(placed.back(), static_cast<Place>(vertices_.size()));
      vertices_.emplace_back(node, base, operand);
      if (is_shared(node)) places_.emplace(node, placed.back());
    } else if (const auto known = is_shared(node) ? places_.find(node) : places_.end();
               known != places_.end()) {
      placed.push_back(known->second);
    } else {
      tasks.emplace_back(node, true);
      tasks.emplace_back(node->operand, false);
      tasks.emplace_back(node->base, false);
    }
  }
  pending_.resize(vertices_.size() / word_bits + 1);
  return placed.back();
}

int Sweep::pass_on(Place place, const Adjoint& adjoint) {
  vertices_[place].adjoint += adjoint;
  std::uint64_t& word = pending_[place / word_bits];
  const std::uint64_t bit = std::uint64_t{1} << (place % word_bits);
  return (std::exchange(word, word | bit) & bit) == 0 ? 1 : 0;
}

std::vector<Slope> Sweep::slopes_of(const Tangent& tangent) {
  if (tangent.is_zero()) return {};
  const Place root = place_of(roots_.emplace_back(tangent).node_);
  pass_on(root, {.value = 1, .magnitude = 1, .terms = 1});

  std::vector<std::pair<Variable, Adjoint>> arrivals;
  std::int64_t visits = 0;
  for (std::int64_t word = root / word_bits, waiting = 1; waiting > 0; --word, ++visits) {
    for (; pending_[word] != 0; --waiting, ++visits) {
      const int bit = std::bit_width(pending_[word]) - 1;
      pending_[word] ^= std::uint64_t{1} << bit;
      Vertex& vertex = vertices_[word * word_bits + bit];
      const Adjoint adjoint = std::exchange(vertex.adjoint, {});
      if (vertex.base != nowhere) waiting += pass_on(vertex.base, adjoint);
      if (vertex.operand != nowhere) waiting += pass_on(vertex.operand, adjoint.times_slope_of(*vertex.node));
      if (vertex.operand == nowhere) arrivals.emplace_back(vertex.node->variable, adjoint);
    }
  }
  spend(visits / visits_per_unit);

  // A variable may have several nodes.
  std::ranges::sort(arrivals, {}, &std::pair<Variable, Adjoint>::first);
  std::vector<Slope> slopes;
  slopes.reserve(arrivals.size());
  for (auto next = arrivals.begin(); next != arrivals.end();) {
    auto [variable, total] = *next;
    while (++next != arrivals.end() && next->first == variable) total += next->second;
    slopes.emplace_back(variable, total.value, total.magnitude, total.error_of_sum());
  }
  return slopes;
}

}  // namespace dimfuzz::reference
