#include "run/triage.hpp"

#include <algorithm>
#include <bit>
#include <ranges>

#include "lang/print.hpp"
#include "lang/schema.hpp"

namespace dimfuzz {
namespace {

/// The optional arguments of a call. Silent failures that differ in them are often different bugs.
std::string options_of(const Step& step) {
  std::string options;
  for (const auto& [parameter, term] : step.arguments) {
    const std::optional<Term>& fallback = schema_of(step.op)[parameter].fallback;
    if (fallback && term != fallback) options += parameter + ' ';
  }
  return options;
}

/// Many ops can reach one exception. Direct calls, other functions and modules count apart, since their cases
/// differ in length.
std::pair<Symptom, std::string> by_route(Symptom symptom) {
  if (symptom.caller.empty() || symptom.caller == symptom.op) return {symptom, ""};
  const bool is_module = schema_of(std::exchange(symptom.op, "")).purpose == Purpose::module;
  return {symptom, is_module ? "module" : "function"};
}

bool is_power_of_four(std::uint64_t count) {
  return std::has_single_bit(count) && std::countr_zero(count) % 2 == 0;
}

}  // namespace

Triage::Class Triage::class_of(const ShrinkTask& task) {
  const SeenFailure& seen = task.seen;
  return {seen.failure.symptom, seen.status, seen.failure.error.is_rounding};
}

void Triage::submit(std::int64_t batch, std::vector<SeenFailure> failures, double seconds) {
  std::vector<ShrinkTask>& tasks = waiting_[batch];
  for (SeenFailure& seen : failures) tasks.emplace_back(std::move(seen), seconds);
  while (auto ready = waiting_.extract(next_batch_)) {
    consider(std::move(ready.mapped()));
    ++next_batch_;
  }
}

void Triage::close() {
  for (std::vector<ShrinkTask>& tasks : waiting_ | std::views::values) consider(std::move(tasks));
  waiting_.clear();
}

void Triage::consider(std::vector<ShrinkTask> tasks) {
  for (ShrinkTask& task : tasks) {
    const Case& program = task.seen.program;
    const Failure& failure = task.seen.failure;
    if (task.seen.is_only_counted) {
      on_counted(task);
      continue;
    }
    // Exceptions tell by themselves whether they are the same, so one of each is enough.
    if (is_named_by_site(failure.symptom.kind)) {
      auto [symptom, route] = by_route(failure.symptom);
      if (has_negative_form(program.steps[failure.step])) route += negative_need;
      task.is_sample = ++counts_[{{symptom, task.seen.status}, route}] == 1;
      task.is_sample_despite_known = task.is_sample;
      if (task.is_sample) choose(std::move(task));
      continue;
    }
    const bool is_backward = program.steps[failure.step].op == "gradient";
    const Step& call = program.steps[is_backward ? failure.culprit.value_or(failure.step) : failure.step];
    // A model's symptom names the layer, so a later sample would show the same bug.
    if (!failure.symptom.is_in_model()) {
      task.is_sample_despite_known = is_power_of_four(++class_counts_[class_of(task)]);
      task.is_sample =
          is_power_of_four(++counts_[{class_of(task), options_of(call)}]) || task.is_sample_despite_known;
    }
    task.possible_needs = possible_needs(program, failure);
    if (is_worth_shrinking(task)) choose(std::move(task));
  }
}

void Triage::choose(ShrinkTask task) { on_chosen(chosen_.emplace_back(std::move(task))); }

/// A failure that lacks a need of each finding so far must have another signature.
bool Triage::is_worth_shrinking(const ShrinkTask& task) const {
  const auto known = explanations_.find(class_of(task));
  const bool is_sample =
      known_classes_.contains(class_of(task)) ? task.is_sample_despite_known : task.is_sample;
  return is_sample || known == explanations_.end() ||
         std::ranges::none_of(known->second, [&](const std::set<std::string>& needs) {
           return std::ranges::includes(task.possible_needs, needs);
         });
}

std::optional<ShrinkTask> Triage::take() {
  chosen_.remove_if([&](const ShrinkTask& task) {
    if (is_worth_shrinking(task)) return false;
    on_dropped(task);
    return true;
  });
  const auto next =
      std::ranges::find_if(chosen_, [&](const ShrinkTask& task) { return !taken_.contains(class_of(task)); });
  if (next == chosen_.end()) return std::nullopt;
  ShrinkTask task = std::move(*next);
  chosen_.erase(next);
  taken_.insert(class_of(task));
  return task;
}

void Triage::discard(const ShrinkTask& task) {
  const Class own = class_of(task);
  std::erase_if(counts_, [&](const auto& entry) {
    const Class& other = entry.first.first;
    return other.status == own.status && other.symptom.site == own.symptom.site &&
           (other.symptom.op.empty() || other.symptom.op == own.symptom.op);
  });
  class_counts_.erase(own);
  taken_.erase(own);
}

void Triage::settle(const ShrinkTask& task, const std::vector<Need>& needs, bool is_known_old_bug) {
  if (is_known_old_bug) known_classes_.insert(class_of(task));
  // Only needs that `possible_needs` can see are kept. Otherwise no later failure would match, and each would
  // be shrunk.
  std::set<std::string> shown = task.possible_needs;
  std::erase_if(shown,
                [&](const std::string& name) { return !std::ranges::contains(needs, name, &Need::name); });
  explanations_[class_of(task)].insert(std::move(shown));
  taken_.erase(class_of(task));
}

}  // namespace dimfuzz
