#include "export/telling_values.hpp"

#include <algorithm>
#include <set>

#include "edit/edit.hpp"
#include "explain/distinct_values.hpp"

namespace dimfuzz {
namespace {

/// The finite numbers of the literals that the variant has changed. Sizes and indices are so left out.
std::vector<double> replaced_numbers(const Case& program, const Case& variant) {
  std::vector<double> numbers;
  for (const Step& step : program.steps) {
    if (step.op != "tensor") continue;
    const std::size_t index = definition_of(variant, step.results.front());
    if (index == variant.steps.size() || variant.steps[index]["values"] == step["values"]) continue;
    for_each_term(step["values"], [&](const Term& term) {
      if (term.is<std::int64_t>()) numbers.push_back(static_cast<double>(term.as<std::int64_t>()));
      if (term.is<double>() && std::isfinite(term.as<double>())) numbers.push_back(term.as<double>());
    });
  }
  return numbers;
}

}  // namespace

std::optional<FailingCase> with_telling_values(Target& target, const Case& program, const Failure& failure) {
  // Each trial of a hang would take a step's whole limit.
  if (failure.symptom.site == expect_site || failure.symptom.kind == FailureKind::timeout)
    return std::nullopt;
  std::optional<FailingCase> variant = with_distinct_values(target, program, failure);
  if (!variant) return std::nullopt;
  const std::vector<double> numbers = replaced_numbers(program, variant->program);
  const bool are_dull =
      std::set(std::from_range, numbers).size() < numbers.size() || numbers == std::vector{0.0};
  return are_dull ? variant : std::nullopt;
}

}  // namespace dimfuzz
