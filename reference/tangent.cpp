#include "reference/tangent.hpp"

#include <limits>

namespace dimfuzz::reference {
namespace {

Slope scaled(const Slope& slope, const Partial& partial) {
  const double magnitude = std::abs(partial.value) * slope.magnitude;
  const double inherited =
      std::abs(partial.value) * slope.error + partial.error * (slope.magnitude + slope.error);
  const bool fits = magnitude < partial.limit && std::abs(partial.value) < partial.limit;
  return {slope.variable, partial.value * slope.value, magnitude,
          fits ? inherited + 2 * partial.epsilon * magnitude : std::numeric_limits<double>::infinity()};
}

Slope added(const Slope& a, const Slope& b, double epsilon) {
  const double magnitude = a.magnitude + b.magnitude;
  return {a.variable, a.value + b.value, magnitude, a.error + b.error + epsilon * magnitude};
}

}  // namespace

Tangent::Tangent(Variable variable)
    : slopes_(std::make_shared<std::vector<Slope>>(1, Slope{variable, 1, 1, 0})) {}

Tangent Tangent::plus(const Partial& partial, const Tangent& operand) const {
  if (operand.is_zero()) return *this;
  std::vector<Slope> merged;
  merged.reserve(slopes().size() + operand.slopes().size());
  auto ours = slopes().begin();
  const auto end = slopes().end();
  for (const Slope& theirs : operand.slopes()) {
    while (ours != end && ours->variable < theirs.variable) merged.push_back(*ours++);
    const Slope term = scaled(theirs, partial);
    merged.push_back(ours != end && ours->variable == theirs.variable ? added(*ours++, term, partial.epsilon)
                                                                      : term);
  }
  merged.insert(merged.end(), ours, end);
  Tangent sum;
  sum.slopes_ = std::make_shared<std::vector<Slope>>(std::move(merged));
  return sum;
}

}  // namespace dimfuzz::reference
