#include "shrink/shrink.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <ranges>
#include <unordered_set>

#include "check/base.hpp"
#include "check/check.hpp"
#include "edit/edit.hpp"
#include "lang/print.hpp"
#include "lang/schema.hpp"
#include "traits/traits.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

// In steps run.
constexpr std::int64_t budget = 30'000;
constexpr std::int64_t cost_of_restart = 150;
constexpr std::int64_t cost_of_crash = 300;
constexpr std::int64_t cost_of_timeout = 7500;
/// A slow trial, as of a hang or a leak, costs its time. Its outcome depends on the machine anyway.
constexpr std::chrono::milliseconds slow_trial(250);
constexpr std::chrono::duration<double> time_of_a_step = std::chrono::milliseconds(1);

/// Below this many steps, taking them out one by one is as quick.
constexpr std::size_t shortest_stretch = 8;

struct Complexity {
  std::int64_t ops = 0;
  std::int64_t statements = 0;
  std::int64_t axes = 0;
  /// Apart from the sizes, or else every failure would drift to the bugs of empty tensors.
  std::int64_t empty_sequences = 0;
  std::int64_t sizes = 0;
  std::int64_t storage_options = 0;
  std::int64_t arguments = 0;
  double values = 0;

  auto operator<=>(const Complexity&) const = default;
};

/// Small whole numbers, common dtypes and early choices weigh least.
double weight(const Term& term, const Parameter& parameter) {
  if (term.is<bool>()) return term.as<bool>() ? 1 : 0;
  if (term.is<std::int64_t>()) return std::abs(2 * static_cast<double>(term.as<std::int64_t>()) - 1.0 / 4);
  if (term.is<double>()) return std::isfinite(term.as<double>()) ? 100 + std::ssize(print(term)) : 1000;
  if (!term.is<std::string>()) return 0;
  if (const auto dtype = dtype_named(term.as<std::string>())) {
    return *dtype == DType::float32 ? 0 : *dtype == DType::int32 ? 10 : 20;
  }
  return std::ranges::find(parameter.choices, term.as<std::string>()) - parameter.choices.begin();
}

Complexity complexity(const ValidCase& valid) {
  Complexity total{.statements = std::ssize(valid.program.steps)};
  for (const auto& [step, results] : std::views::zip(valid.program.steps, valid.results)) {
    const OpSchema& schema = schema_of(step.op);
    total.ops += schema.is_op() ? 1 : 0;
    if (step.op == "tensor") total.axes += std::ssize(step["dims"].items());
    if (step.op == "dim" && !results.empty()) {
      const Tensor& sizes = std::get<Dim>(results.front()).sizes();
      for (const Number& size : elements_along(sizes, sizes.dims(), {})) {
        total.empty_sequences += size.truth() ? 0 : 1;
        total.sizes += size.integer();
      }
    }
    for (const auto& [parameter, argument] : step.arguments) {
      total.storage_options +=
          step.op == "tensor" && std::ranges::contains(storage_options, parameter) ? 1 : 0;
      for_each_term(argument, [&](const Term& term) {
        if (!schema[parameter].takes(Form::values)) total.arguments += term.is<Name>() ? 2 : 1;
        total.values += weight(term, schema[parameter]);
      });
    }
  }
  return total;
}

/// Removes the literals whose last use an edit took away. One that never had a use may still matter to the
/// target, so it waits for a move of its own. The last step stays, since a literal can be the one that fails.
Case without_orphans(Case program, const Names& used_before) {
  for (std::size_t size = 0; size != program.steps.size();) {
    size = program.steps.size();
    const Names used = used_names(program);
    program = without_steps(program, [&](std::size_t index) {
      const Step& step = program.steps[index];
      return is_literal(step) && index + 1 < size && used_before.contains(step.results.front()) &&
             !used.contains(step.results.front());
    });
  }
  return program;
}

/// The failing step gives elements, and the reference leaves them all unspecified: a poor test.
bool has_no_right_values(const FailingCase& failing_case) {
  bool has_elements = false;
  bool has_specified = false;
  for (const Value& value : failing_case.results[failing_case.failure.step]) {
    const auto* tensor = std::get_if<Tensor>(&value);
    if (tensor == nullptr) continue;
    for_each_point(tensor->dims(), {}, [&](const Point& at) {
      has_elements = true;
      has_specified |= (*tensor)[at].specified();
    });
  }
  return has_elements && !has_specified;
}

class Shrinker {
 public:
  Shrinker(Trials& trials, FailingCase failing_case)
      : trials_(trials), best_(std::move(failing_case)), traits_(traits_of(best_, best_.held)) {}

  FailingCase run() && {
    const std::size_t failing = best_.failure.step;
    if (!accept(ancestry(best_.program, failing))) {
      accept(without_steps(best_.program, [&](std::size_t index) { return index > failing; }));
    }
    remove_stretches();
    while (std::ranges::count_if(all_moves(), [&](Move move) { return sweep(move); }) > 0) {
    }
    return std::move(best_);
  }

 private:
  /// Halves, then quarters and so on, which brings a long case down in few runs.
  void remove_stretches() {
    for (std::size_t length = best_.program.steps.size() / 2; length >= shortest_stretch; length /= 2) {
      for (std::size_t first = 0; first < best_.program.steps.size();) {
        const auto is_inside = [&](std::size_t index) { return index >= first && index < first + length; };
        if (!accept(without_steps(best_.program, is_inside))) first += length;
      }
    }
  }

  /// Tries a move on each step, last first: that frees the steps before it.
  bool sweep(Move move) {
    bool has_gained = false;
    for (std::size_t index = best_.program.steps.size(); index-- > 0;) {
      while (
          index < best_.program.steps.size() && !trials_.is_spent() &&
          std::ranges::any_of(move(best_, index), [&](const Case& candidate) { return accept(candidate); })) {
        has_gained = true;
      }
    }
    return has_gained;
  }

  bool accept(const Case& candidate) {
    if (trials_.is_spent() || candidate == best_.program) return false;
    std::optional<ValidCase> valid = refit(without_orphans(candidate, used_names(best_.program)));
    if (!valid || !is_simpler(*valid, best_) || !tried_.insert(print(valid->program)).second) return false;
    if (!traits_.includes(traits_of(*valid))) return false;
    std::optional<FailingCase> failing = trials_.run(*std::move(valid));
    if (!failing || (has_no_right_values(*failing) && !has_no_right_values(best_))) return false;
    best_ = *std::move(failing);
    return true;
  }

  Trials& trials_;
  FailingCase best_;
  TraitSet traits_;
  std::unordered_set<std::string> tried_;
};

}  // namespace

Verdict Trials::verdict(const Case& program, Observe observe) {
  if (is_isolated_) target_.restart();
  const auto start = std::chrono::steady_clock::now();
  Verdict verdict = examine(target_, program, observe);
  if (invariants_.is_refusal) verdict.failures.append_range(verdict.refusals);
  const auto time = std::chrono::steady_clock::now() - start;
  std::int64_t cost = std::ssize(program.steps) + (is_isolated_ ? cost_of_restart : 0);
  for (const Failure& failure : verdict.failures) {
    if (failure.symptom.kind == FailureKind::crashed) cost += cost_of_crash;
    if (failure.symptom.kind == FailureKind::timeout) cost += cost_of_timeout;
  }
  cost_ += std::max<std::int64_t>(cost, time > slow_trial ? std::llround(time / time_of_a_step) : 0);
  return verdict;
}

std::optional<FailingCase> Trials::run(ValidCase valid, Observe observe) {
  Verdict outcome = verdict(valid.program, observe);
  const Failure* failure = outcome.find(symptom_);
  if (failure == nullptr || (invariants_.is_gross && failure->error.is_rounding)) return std::nullopt;
  if (BaseComparison* base = invariants_.base) {
    if (is_isolated_) base->restart();
    if (base->status_of(valid.program, *failure) != invariants_.status) return std::nullopt;
  }
  return FailingCase{std::move(valid), *failure, std::move(outcome.held)};
}

bool Trials::is_spent() const { return cost_ >= budget || is_out_of_time(); }

bool Trials::is_out_of_time() const { return limit_ && std::chrono::steady_clock::now() - start_ > *limit_; }

bool is_simpler(const ValidCase& a, const ValidCase& b) { return complexity(a) < complexity(b); }

FailingCase shrink(Trials& trials, FailingCase failing_case) {
  return Shrinker(trials, std::move(failing_case)).run();
}

}  // namespace dimfuzz
