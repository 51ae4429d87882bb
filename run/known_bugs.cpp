#include "run/known_bugs.hpp"

#include <algorithm>
#include <ranges>

#include "explain/naming.hpp"
#include "traits/traits.hpp"

namespace dimfuzz {
namespace {

/// The signature that shrinking would give, where that does not take any needs.
std::optional<std::string> signature_at_sight(const Case& program, const Failure& failure) {
  const Symptom& symptom = failure.symptom;
  if (causes_of(symptom.op, symptom, {}).empty()) return std::nullopt;
  std::vector<Need> needs;
  if (has_negative_form(program.steps[failure.culprit.value_or(failure.step)]))
    needs.emplace_back(std::string(negative_need));
  return signature_text(symptom.op, symptom, needs);
}

/// Finds out which needs an unshrunk failure has, each with one experiment.
class NeedTests {
 public:
  NeedTests(Target& target, const Case& program, const Failure& failure, const std::string& setup)
      : failing_case_(isolate(target, program, failure)),
        trials_(target, failure.symptom, /*is_isolated=*/false),
        results_{{setup, true}} {}

  bool has(const std::string& need) {
    const auto [result, is_new] = results_.try_emplace(need);
    if (is_new) result->second = failing_case_ && has_need(trials_, *failing_case_, need);
    return result->second;
  }

 private:
  std::optional<FailingCase> failing_case_;
  Trials trials_;
  std::map<std::string, bool> results_;
};

}  // namespace

KnownBugs::KnownBugs(std::vector<KnownBug> bugs) {
  for (KnownBug& bug : bugs) {
    std::string signature = bug.finding.signature();
    auto causes = causes_of(scope_of_signature(signature), bug.finding.failure.symptom, bug.finding.needs);
    entries_.push_back({std::move(bug), std::move(signature), std::move(causes)});
  }
}

bool KnownBugs::Entry::may_explain(const Failure& failure, bool is_failure_old) const {
  return (is_failure_old || !is_old) && (failure.error.is_rounding || !finding.failure.error.is_rounding);
}

bool KnownBugs::Entry::may_have_as_variant(const Failure& failure, const std::string& other_signature) const {
  const Symptom& ours = finding.failure.symptom;
  const Symptom& theirs = failure.symptom;
  // The same layer is enough for a model, whose source and weights change from run to run.
  if (ours.is_in_model()) return ours == theirs;
  // A variant is tested by taking the bug's needs away, so a bug without needs has none.
  if (!is_old || causes.empty() || ours.kind != theirs.kind) return false;
  // Wrong sizes show at several sites, depending on which is looked at first.
  if (ours.site != theirs.site && ours.kind != FailureKind::wrong_size) return false;
  return (ours.caller == theirs.caller && (ours.op == theirs.op || !ours.caller.empty())) ||
         scope_of_signature(signature) == scope_of_signature(other_signature);
}

const KnownBug* KnownBugs::explain(const Finding& finding, bool is_old) const {
  const std::string signature = finding.signature();
  std::set<std::string> shown =
      with_implied({std::from_range, finding.needs | std::views::transform(&Need::name)});
  shown.insert_range(causes_of(scope_of_signature(signature), finding.failure.symptom, finding.needs));
  const auto is_shown = [&](const std::string& cause) { return shown.contains(cause); };
  const auto found = std::ranges::find_if(entries_, [&](const Entry& bug) {
    return bug.may_explain(finding.failure, is_old) &&
           (bug.signature == signature || (bug.may_have_as_variant(finding.failure, signature) &&
                                           std::ranges::all_of(bug.causes, is_shown)));
  });
  return found == entries_.end() ? nullptr : &*found;
}

const KnownBug* KnownBugs::explain_hang(const Case& program, const Failure& failure, const std::string& setup,
                                        bool is_old) const {
  std::set<std::string> possible = possible_needs(program, failure);
  possible.insert(setup);
  const auto found = std::ranges::find_if(entries_, [&](const Entry& bug) {
    return bug.may_explain(failure, is_old) && bug.finding.failure.symptom == failure.symptom &&
           std::ranges::all_of(bug.causes, [&](const std::string& need) { return possible.contains(need); });
  });
  return found == entries_.end() ? nullptr : &*found;
}

const KnownBug* KnownBugs::explain_unshrunk(Target& target, const Case& program, const Failure& failure,
                                            const std::string& setup, bool is_old) const {
  if (const std::optional<std::string> signature = signature_at_sight(program, failure)) {
    const auto found = std::ranges::find_if(entries_, [&](const Entry& bug) {
      return bug.may_explain(failure, is_old) && bug.signature == signature;
    });
    return found == entries_.end() ? nullptr : &*found;
  }
  if (failure.symptom.kind == FailureKind::timeout) return explain_hang(program, failure, setup, is_old);
  std::optional<std::set<std::string>> possible;
  std::optional<NeedTests> tests;
  for (const Entry& bug : entries_) {
    if (!bug.may_explain(failure, is_old) || !bug.may_have_as_variant(failure, failure.symptom.op)) continue;
    if (!possible) possible.emplace(possible_needs(program, failure)).insert(setup);
    if (!std::ranges::all_of(bug.causes, [&](const std::string& need) { return possible->contains(need); }))
      continue;
    if (!tests) tests.emplace(target, program, failure, setup);
    if (std::ranges::all_of(bug.causes, [&](const std::string& need) { return tests->has(need); }))
      return &bug;
  }
  return nullptr;
}

}  // namespace dimfuzz
