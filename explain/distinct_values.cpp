#include "explain/distinct_values.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "check/expect.hpp"
#include "edit/edit.hpp"
#include "explain/finding.hpp"
#include "lang/schema.hpp"
#include "traits/removals.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

/// The n-th number of a case, from 1 up. The later ones suit ops that need small, or mixed, inputs.
constexpr std::array<double (*)(double), 4> sequences{
    [](double n) { return n; },
    [](double n) { return n / 8; },
    [](double n) { return (std::fmod(n, 2) == 0 ? n : -n) * n / 8; },
    [](double n) { return std::round(1e3 / (n + 1)) / 1e3; },
};

/// Ints that a step takes for sizes or indices make most variants invalid, so only its first operand counts.
bool is_data(const Case& program, const Step& literal) {
  if (literal.op != "tensor") return false;
  const DType dtype = dtype_named(literal["dtype"].as<std::string>()).value();
  if (is_float(dtype)) return true;
  const Term name = named(literal.results.front());
  return dtype != DType::boolean && literal.find("sparse_dim") == nullptr &&
         std::ranges::all_of(program.steps, [&](const Step& user) {
           return !std::ranges::contains(user.inputs(), literal.results.front()) ||
                  (schema_of(user.op).is_op() && user.arguments.front().term == name);
         });
}

Case with_sequence(Case program, double (*sequence)(double), bool changes_ints) {
  std::int64_t count = 0;
  for (Step& step : program.steps) {
    if (!is_data(program, step)) continue;
    const bool has_floats = is_float(dtype_named(step["dtype"].as<std::string>()).value());
    if (!has_floats && !changes_ints) continue;
    for_each_number(step, [&](Term& number) {
      if (is_nonfinite(number)) return;
      ++count;
      const double value = has_floats ? sequence(static_cast<double>(count)) : static_cast<double>(count);
      number = value == std::round(value) ? Term{static_cast<std::int64_t>(value)} : Term{value};
    });
  }
  return program;
}

/// The plainest first.
std::vector<Case> distinct_value_variants(const ValidCase& valid) {
  std::vector<Case> variants;
  for (const bool changes_ints : {true, false}) {
    for (const auto sequence : sequences) {
      Case variant = with_sequence(valid.program, sequence, changes_ints);
      if (!std::ranges::contains(variants, variant)) variants.push_back(std::move(variant));
    }
  }
  return variants;
}

/// The elements of the step's results that an `expect` cannot state.
std::int64_t open_elements(const Results& results) {
  std::int64_t count = 0;
  for (const Value& value : results) {
    const Tensor* right = elements_of(value);
    if (right == nullptr) continue;
    for_each_point(right->dims(), {}, [&](const Point& at) { count += can_be_stated(*right, at) ? 0 : 1; });
  }
  return count;
}

}  // namespace

bool leaves_values_open(const FailingCase& failing_case) {
  return open_elements(failing_case.results[failing_case.failure.step]) > 0;
}

std::optional<FailingCase> with_distinct_values(Trials& trials, const FailingCase& failing_case) {
  std::optional<FailingCase> best;
  const std::size_t step = failing_case.failure.step;
  std::int64_t to_beat = open_elements(failing_case.results[step]) + 1;
  for (Case& variant : distinct_value_variants(failing_case)) {
    std::optional<ValidCase> valid = trials.is_spent() ? std::nullopt : refit(std::move(variant));
    if (!valid) continue;
    const std::int64_t open = open_elements(valid->results[step]);
    std::optional<FailingCase> failing = open < to_beat ? trials.run(*std::move(valid)) : std::nullopt;
    if (!failing || failing->failure.step != step) continue;
    best = std::move(failing);
    to_beat = open;
  }
  return best;
}

std::optional<FailingCase> with_distinct_values(Target& target, const Case& program, const Failure& failure) {
  const std::optional<FailingCase> failing_case = isolate(target, program, failure);
  if (!failing_case) return std::nullopt;
  Trials trials(target, failure.symptom, /*is_isolated=*/false,
                {!failure.error.is_rounding, failure.is_refusal});
  return with_distinct_values(trials, *failing_case);
}

}  // namespace dimfuzz
