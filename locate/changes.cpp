#include "locate/changes.hpp"

#include <algorithm>
#include <ranges>
#include "check/base.hpp"

namespace dimfuzz {
namespace {

/// A case may run hundreds of changed lines if the two versions are a year apart.
constexpr std::size_t most_trials = 16;

struct Candidate {
  /// Of the most suspect of its markers.
  std::size_t rank = 0;
  SourceLine line;
  /// The first of the adjacent changed lines.
  SourceLine start;
};

std::vector<Candidate> changes_run(const std::vector<ChangedLine>& changed,
                                   const std::vector<Place>& suspects) {
  std::map<SourceLine, std::size_t> ranks;
  for (const auto& [rank, suspect] : std::views::enumerate(suspects))
    ranks.try_emplace({suspect.file, suspect.line}, rank);
  std::vector<Candidate> candidates;
  SourceLine start;
  SourceLine next;
  for (const auto& [line, markers, approach] : changed) {
    if (line != next) start = line;
    next = {line.file, line.line + 1};
    std::size_t best = suspects.size();
    for (const SourceLine& marker : markers) {
      if (const auto rank = ranks.find(marker); rank != ranks.end()) best = std::min(best, rank->second);
    }
    if (best < suspects.size()) candidates.emplace_back(best, line, start);
  }
  std::ranges::stable_sort(candidates, {}, &Candidate::rank);
  return candidates;
}

/// An `expect` fails only after the step does, and that may be an excused exception.
std::optional<Failure> first_failure(Verdict verdict) {
  verdict.failures.append_range(verdict.refusals);
  if (verdict.failures.empty()) return std::nullopt;
  return std::ranges::min(verdict.failures, {}, &Failure::step);
}

UndoEffect effect_on(const Failure& before, const Verdict& undone) {
  const std::optional<Failure> after = first_failure(undone);
  if (!after)
    return undone.skipped_steps.contains(before.step) ? UndoEffect::fails_otherwise : UndoEffect::passes;
  return is_same_failure(before, *after) ? UndoEffect::none : UndoEffect::fails_otherwise;
}

}  // namespace

std::vector<ChangeTrial> try_changes(Target& target, const Finding& finding,
                                     const std::vector<Place>& suspects,
                                     const std::vector<ChangedLine>& changed,
                                     const std::string& base_folder) {
  std::vector<Candidate> candidates = changes_run(changed, suspects);
  if (candidates.empty()) return {};
  // Each trial of a hang could take a step's limit.
  if (finding.failure.symptom.kind == FailureKind::timeout)
    return {{suspects[candidates.front().rank], candidates.front().start}};
  // In a process of its own, since the library may cache what either version of a function has computed.
  const auto run = [&](const Inspection& inspection) {
    target.restart();
    auto outcome = run_inspected(target, finding.program, inspection);
    target.restart();
    return outcome;
  };
  const std::optional<Failure> before = first_failure(run({}).second);
  std::vector<ChangeTrial> trials;
  while (!candidates.empty() && trials.size() < most_trials) {
    const Candidate tried = candidates.front();
    const Place& marker = suspects[tried.rank];
    ChangeTrial& trial = trials.emplace_back(marker, tried.start);
    const auto [trace, verdict] = run({.undo{{base_folder, tried.line}}});
    if (trace.undone) trial.start.line = trace.undone->first;
    if (before && trace.undone) trial.effect = effect_on(*before, verdict);
    std::erase_if(candidates, [&](const Candidate& other) {
      const auto& [file, line] = other.line;
      if (!trace.undone) return other.start == tried.start;
      return other.line == tried.line ||
             (file == tried.line.file && line >= trace.undone->first && line <= trace.undone->second);
    });
  }
  std::erase_if(trials, [](const ChangeTrial& trial) { return trial.effect == UndoEffect::none; });
  std::ranges::stable_sort(trials, {}, &ChangeTrial::effect);
  return trials;
}

}  // namespace dimfuzz
