#include "generate/aim.hpp"

#include <algorithm>
#include <ranges>

namespace dimfuzz {
namespace {

/// Added to the calls of an op, so that one lucky call does not make it the best.
constexpr double prior_calls = 4;
/// A line that may be out of reach must not take as much of the run as one that is being checked.
constexpr double share_of_approach = 0.5;
/// A module keeps its lower weight, since it is slow. Other ops count alike: the one with the fewest
/// arguments is often the one that was changed.
constexpr double weight_of_plain_op = 3;
/// After so many calls, it is taken as known whether an op comes near the change.
constexpr std::int64_t calls_to_know_an_op = 8;
/// Some ops are rarely valid, so the survey ends once the average op has had so many.
constexpr std::int64_t calls_to_end_survey = 32;

using SetupAndOp = std::pair<std::string, const OpSchema*>;
using Weights = std::map<SetupAndOp, double>;

/// By watched line.
std::map<std::uint32_t, Weights> weights_by_line(const ReachCounts& counts, const Ops& ops) {
  std::map<std::uint32_t, Weights> weights;
  for (const auto& [key, count] : counts.all()) {
    const auto op = std::ranges::find(ops, key.second, &OpSchema::name);
    if (op == ops.end()) continue;
    for (const auto& [line, hits] : count.by_line) {
      const double rate = hits / (count.calls + prior_calls);
      weights[line][{key.first, *op}] = rate * std::min(weight_of(**op), weight_of_plain_op);
    }
  }
  return weights;
}

}  // namespace

void ReachCounts::count(const std::string& setup, const std::string& op,
                        const std::vector<std::uint32_t>& reached) {
  Counts& counts = counts_[{setup, op}];
  ++counts.calls;
  for (const std::uint32_t line : reached) ++counts.by_line[line];
}

Aim::Aim(const std::vector<ChangedLine>& lines) {
  std::map<SourceLine, std::uint32_t> indices;
  const auto index_of = [&](const SourceLine& line) {
    const auto [entry, is_new] = indices.try_emplace(line, watched_.size());
    if (is_new) watched_.push_back(line);
    return entry->second;
  };
  const auto function_of = [](const ChangedLine& line) {
    return line.approach.empty() ? line.place : line.approach.back();
  };
  std::map<SourceLine, int> lines_in_function;
  for (const ChangedLine& line : lines) ++lines_in_function[function_of(line)];
  for (const ChangedLine& line : lines) {
    Goal& goal = goals_.emplace_back(line.place);
    goal.stages.emplace_back(std::from_range, line.markers | std::views::transform(index_of));
    for (const SourceLine& before : line.approach) goal.stages.push_back({index_of(before)});
    goal.share = 1.0 / lines_in_function[function_of(line)];
  }
}

std::set<SourceLine> Aim::run_by(const std::set<std::uint32_t>& reached) const {
  std::set<SourceLine> run;
  for (const Goal& goal : goals_) {
    if (std::ranges::any_of(goal.stages.front(), [&](std::uint32_t line) { return reached.contains(line); }))
      run.insert(goal.place);
  }
  return run;
}

std::map<std::string, Focus> Aim::focus(const ReachCounts& counts, const Ops& ops) const {
  std::map<std::uint32_t, Weights> by_line = weights_by_line(counts, ops);
  Weights total;
  for (const Goal& goal : goals_) {
    for (const std::vector<std::uint32_t>& stage : goal.stages) {
      Weights reaching;
      for (const std::uint32_t line : stage) {
        for (const auto& [key, weight] : by_line[line]) reaching[key] += weight;
      }
      if (reaching.empty()) continue;
      const double sum = std::ranges::fold_left(reaching | std::views::values, 0.0, std::plus());
      const double share = goal.share * (&stage == &goal.stages.front() ? 1 : share_of_approach);
      for (const auto& [key, weight] : reaching) total[key] += share * weight / sum;
      break;
    }
  }
  std::map<std::string, Focus> by_setup;
  for (const auto& [key, weight] : total) by_setup[key.first].emplace_back(key.second, weight);
  return by_setup;
}

Focus Aim::with_survey(Focus focus, const ReachCounts& counts, const Ops& ops) const {
  std::map<std::string_view, std::int64_t> calls;
  for (const auto& [key, count] : counts.all()) calls[key.second] += count.calls;
  const auto all_calls = std::ranges::fold_left(calls | std::views::values, std::int64_t{0}, std::plus());
  if (goals_.empty() || all_calls > calls_to_end_survey * std::ssize(ops)) return focus;
  Ops untried = ops;
  std::erase_if(untried, [&](const OpSchema* op) {
    return op->name == "gradient" || calls[op->name] >= calls_to_know_an_op;
  });
  const double half = focus.empty() ? 1 : total_weight(focus);
  for (const OpSchema* op : untried) focus.emplace_back(op, half / untried.size());
  return focus;
}

double total_weight(const Focus& focus) {
  return std::ranges::fold_left(focus | std::views::values, 0.0, std::plus());
}

}  // namespace dimfuzz
