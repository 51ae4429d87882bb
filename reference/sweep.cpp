#include "reference/sweep.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "reference/work.hpp"

namespace dimfuzz::reference {
namespace {

constexpr int word_bits = 64;
constexpr std::int64_t steps_per_unit = 4;

/// The range of float16 is so narrow that ordinary gradients leave it at either end.
double float16_range_error(double magnitude) {
  constexpr const DTypeFacts& facts = facts_of(DType::float16);
  if (magnitude == 0) return 0;
  return magnitude < facts.largest ? 2 * facts.tiniest : std::numeric_limits<double>::infinity();
}

}  // namespace

void Sweep::Adjoint::operator+=(const Adjoint& other) {
  value += other.value;
  magnitude += other.magnitude;
  error += other.error;
  epsilon = std::max(epsilon, other.epsilon);
  terms += other.terms;
}

double Sweep::Adjoint::error_of_sum() const {
  return terms > 1 ? error + (terms - 1) * epsilon * magnitude : error;
}

Sweep::Place Sweep::place_of(const Node* node) const {
  const Place place = node->place.load(std::memory_order_relaxed);
  if (place < std::ssize(vertices_) && vertices_[place].node == node) return place;
  return nowhere;
}

/// Depth first, without recursion: a chain of nodes can be as long as a tensor.
Sweep::Place Sweep::list(Node* root) {
  Place last = nowhere;
  for (std::vector<Node*> path{root}; !path.empty();) {
    Node* node = path.back();
    if (last = place_of(node); last != nowhere) {
      path.pop_back();
      continue;
    }
    const std::size_t length = path.size();
    const std::size_t first_part = parts_.size();
    const auto add_part = [&](Node* part) {
      if (parts_.emplace_back(place_of(part)) == nowhere) path.push_back(part);
    };
    if (node->base != nullptr) add_part(node->base);
    for (const Node::Edge& edge : node->edges()) add_part(edge.operand);
    if (path.size() > length) {
      parts_.resize(first_part);
      continue;
    }
    spend(1 + node->edge_count / steps_per_unit);
    last = static_cast<Place>(vertices_.size());
    node->place.store(last, std::memory_order_relaxed);
    vertices_.emplace_back(node, first_part);
    path.pop_back();
  }
  pending_.resize(vertices_.size() / word_bits + 1);
  return last;
}

void Sweep::pass_on(Place place, const Adjoint& adjoint) {
  vertices_[place].adjoint += adjoint;
  std::uint64_t& word = pending_[place / word_bits];
  const std::uint64_t bit = std::uint64_t{1} << (place % word_bits);
  pending_count_ += (std::exchange(word, word | bit) & bit) == 0 ? 1 : 0;
}

void Sweep::visit(Vertex& vertex) {
  Node& node = *vertex.node;
  const Adjoint adjoint = std::exchange(vertex.adjoint, {});
  if (node.is_variable()) arrivals_.emplace_back(node.variable, adjoint);
  std::size_t part = vertex.first_part;
  if (node.base != nullptr) pass_on(parts_[part++], adjoint);
  const double error = adjoint.error_of_sum();
  for (const Node::Edge& edge : node.edges()) {
    const double magnitude = std::abs(edge.slope) * adjoint.magnitude;
    const double inherited = std::abs(edge.slope) * error + edge.error * (adjoint.magnitude + error);
    const double out_of_range = edge.dtype == DType::float16 ? float16_range_error(magnitude + inherited) : 0;
    // Adding 0 does not round, so it is no term.
    pass_on(parts_[part++],
            {edge.slope * adjoint.value, magnitude, inherited + 2 * edge.epsilon * magnitude + out_of_range,
             edge.epsilon, magnitude != 0 ? 1.0 : 0.0});
  }
}

std::vector<Slope> Sweep::slopes_of(const Tangent& tangent) {
  if (tangent.is_zero()) return {};
  const Place root = list(roots_.emplace_back(tangent).node_);
  arrivals_.clear();
  pass_on(root, {.value = 1, .magnitude = 1, .terms = 1});

  std::int64_t steps = 0;
  for (std::int64_t word = root / word_bits; pending_count_ > 0; --word, ++steps) {
    for (; pending_[word] != 0; --pending_count_) {
      const int bit = std::bit_width(pending_[word]) - 1;
      pending_[word] ^= std::uint64_t{1} << bit;
      Vertex& vertex = vertices_[word * word_bits + bit];
      steps += 1 + vertex.node->edge_count;
      visit(vertex);
    }
  }
  spend(steps / steps_per_unit);

  // A variable may have several nodes.
  std::ranges::sort(arrivals_, {}, &std::pair<Variable, Adjoint>::first);
  std::vector<Slope> slopes;
  slopes.reserve(arrivals_.size());
  for (auto next = arrivals_.begin(); next != arrivals_.end();) {
    auto [variable, total] = *next;
    for (++next; next != arrivals_.end() && next->first == variable; ++next) total += next->second;
    slopes.emplace_back(variable, total.value, total.magnitude, total.error_of_sum());
  }
  return slopes;
}

}  // namespace dimfuzz::reference
