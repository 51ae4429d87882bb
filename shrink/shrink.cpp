#include "shrink/shrink.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <ranges>
#include <unordered_set>

#include "check/base.hpp"
#include "check/check.hpp"
#include "edit/edit.hpp"
#include "lang/model.hpp"
#include "lang/print.hpp"
#include "lang/schema.hpp"
#include "shrink/complexity.hpp"
#include "shrink/model.hpp"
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

/// Removes the literals whose last use an edit took away. One that never had a use may still matter to the
/// target, so it waits for a move of its own. The last step stays, since a literal can be the one that fails.
Case without_orphans(Case program, const Names& used_before) {
  while (true) {
    const Names used = used_names(program);
    const auto is_orphan = [&](std::size_t index) {
      const Step& step = program.steps[index];
      return is_literal(step) && index + 1 < program.steps.size() &&
             used_before.contains(step.results.front()) && !used.contains(step.results.front());
    };
    if (std::ranges::none_of(std::views::iota(0UZ, program.steps.size()), is_orphan)) return program;
    program = without_steps(program, is_orphan);
  }
}

/// The failing step gives elements, and the reference leaves them all unspecified: a poor test.
bool has_no_right_values(const FailingCase& failing_case) {
  bool has_elements = false;
  bool has_specified = false;
  for (const Value& value : failing_case.results[failing_case.failure.step]) {
    const auto* tensor = std::get_if<Tensor>(&value);
    if (tensor == nullptr) continue;
    has_elements |= tensor->element_count() > 0;
    has_specified |= tensor->specified_count() > 0;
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
    const bool calls_models = is_model_case(best_.program);
    std::vector<AnyMove> moves(std::from_range, calls_models ? moves_for_models() : all_moves());
    if (calls_models) moves.emplace_back(std::bind_front(smaller_batches, std::cref(trials_.capabilities())));
    while (std::ranges::count_if(moves, [&](const AnyMove& move) { return sweep(move); }) > 0) {
    }
    return std::move(best_);
  }

 private:
  using AnyMove = std::function<std::remove_pointer_t<Move>>;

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
  bool sweep(const AnyMove& move) {
    bool has_gained = false;
    for (std::size_t index = best_.program.steps.size(); index-- > 0;) {
      while (index < best_.program.steps.size() && !trials_.is_spent() &&
             std::ranges::any_of(
                 move(best_, index), [&](Case& candidate) { return accept(std::move(candidate)); })) {
        has_gained = true;
      }
    }
    return has_gained;
  }

  bool accept(Case candidate) {
    if (trials_.is_spent()) return false;
    Case trimmed = without_orphans(std::move(candidate), used_);
    if (!(complexity_of(trimmed) < complexity_)) return false;
    // Refitting may add a statement or a value.
    std::optional<ValidCase> valid = refit(std::move(trimmed));
    if (!valid || !(complexity_of(valid->program) < complexity_)) return false;
    if (!tried_.insert(print(valid->program)).second) return false;
    if (!traits_.includes(traits_of(*valid))) return false;
    std::optional<FailingCase> failing = trials_.run_refitted(*std::move(valid));
    if (!failing || (has_no_right_values(*failing) && !has_no_right_values(best_))) return false;
    best_ = *std::move(failing);
    complexity_ = complexity_of(best_.program);
    used_ = used_names(best_.program);
    return true;
  }

  Trials& trials_;
  FailingCase best_;
  Complexity complexity_ = complexity_of(best_.program);
  Names used_ = used_names(best_.program);
  TraitSet traits_;
  std::unordered_set<std::string> tried_;
};

}  // namespace

Verdict Trials::verdict(const Case& program, Observe observe) { return try_case(program, {}, observe); }

Verdict Trials::verdict_on_refitted(const ValidCase& valid, Observe observe) {
  return try_case(valid.program, valid.results, observe);
}

Verdict Trials::try_case(const Case& program, std::span<const Results> results, Observe observe) {
  if (is_isolated_) target_.restart();
  const auto start = std::chrono::steady_clock::now();
  Verdict verdict = examine(target_, program, results, observe);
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
  return if_failing(std::move(valid), std::move(outcome));
}

std::optional<FailingCase> Trials::run_refitted(ValidCase valid, Observe observe) {
  Verdict outcome = verdict_on_refitted(valid, observe);
  return if_failing(std::move(valid), std::move(outcome));
}

std::optional<FailingCase> Trials::if_failing(ValidCase valid, Verdict outcome) {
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

bool is_simpler(const ValidCase& a, const ValidCase& b) {
  return complexity_of(a.program) < complexity_of(b.program);
}

FailingCase shrink(Trials& trials, FailingCase failing_case) {
  return Shrinker(trials, std::move(failing_case)).run();
}

}  // namespace dimfuzz
