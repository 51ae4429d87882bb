#include "cli/judgement.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "check/base.hpp"
#include "check/check.hpp"
#include "edit/edit.hpp"

namespace dimfuzz::cli {
namespace {

/// For shrinking, and again for each search for needs. A user waits for these.
constexpr std::chrono::seconds patience(10);

std::set<std::size_t> skipped_steps(const Case& program, const Verdict& verdict) {
  std::set<std::size_t> skipped;
  Names missing;
  const auto is_missing = [&](const std::string& name) { return missing.contains(name); };
  for (std::size_t index = 0; index < program.steps.size(); ++index) {
    const Step& step = program.steps[index];
    if (step.results.empty() || !verdict.held[index].empty() || is_to_be_refused(program, index)) continue;
    const bool has_failed = std::ranges::contains(verdict.failures, index, &Failure::step);
    if (!has_failed && std::ranges::none_of(step.inputs(), is_missing)) skipped.insert(index);
    missing.insert_range(step.results);
  }
  return skipped;
}

/// Takes the counts from the usual setup, which comes first, and the skips from every one.
void note_coverage(Judgement& judgement, const Case& program, const Verdict& verdict,
                   const std::string& setup) {
  if (setup.empty()) {
    judgement.tally = verdict.tally;
    judgement.skipped_steps = skipped_steps(program, verdict);
  }
  if (!judgement.skips.empty()) return;
  for (const auto& [step, reason] : verdict.skip_reasons) {
    judgement.skips.push_back(fmt::format("line {}{}: {}", program.steps[step].position.line,
                                          setup.empty() ? "" : ", with " + setup, reason));
  }
}

}  // namespace

std::vector<std::string> setups_of(const Target& target) {
  std::vector<std::string> setups{""};
  setups.append_range(target.capabilities().setups);
  return setups;
}

std::string Judgement::skip_reason() const {
  if (skips.empty()) return tally.is_empty() ? "it has no expect, and no op with a specified element" : "";
  return fmt::to_string(fmt::join(skips, "; "));
}

Judgement judge_unshrunk(Target& target, const CaseFile& file) {
  target.set_up("");
  const Verdict verdict = examine(target, file.program);
  Judgement judgement{.failure = file.unmet};
  note_coverage(judgement, file.program, verdict, "");
  if (!verdict.failures.empty() && (!file.unmet || verdict.failures.front().step < file.unmet->step)) {
    judgement.failure = verdict.failures.front();
  }
  for (const std::string& setup : target.capabilities().setups) {
    if (judgement.failure) break;
    target.set_up(setup);
    const Verdict other = examine(target, file.program);
    note_coverage(judgement, file.program, other, setup);
    if (other.failures.empty()) continue;
    judgement.failure = other.failures.front();
    judgement.setup = setup;
  }
  return judgement;
}

Judgement judge(Target& target, const CaseFile& file) {
  Judgement judgement = judge_unshrunk(target, file);
  Locator locator;
  if (judgement.failure) explain(judgement, file, target, locator);
  return judgement;
}

void explain(Judgement& judgement, const CaseFile& file, Target& target, Locator& locator, Target* base) {
  const Failure& failure = judgement.failure.value();
  if (judgement.status == BaseStatus::old || failure.symptom.kind == FailureKind::missing) {
    judgement.finding = {.program = file.program, .failure = failure, .status = judgement.status};
    return locate_by_stack(*judgement.finding, target.capabilities());
  }
  std::optional<BaseComparison> sides;
  if (base != nullptr) sides.emplace(target, *base);
  judgement.finding = investigate_in(judgement.setup, target, file.program, failure, std::nullopt,
                                     sides ? &*sides : nullptr, patience);
  locator.locate(*judgement.finding, target);
}

Finding as_written(const Judgement& judgement, const CaseFile& file, Target& target) {
  Finding finding = judgement.finding.value();
  finding.stored_signature = finding.signature();
  const Case shrunk = ancestry(finding.program, finding.failure.step);
  finding.program = file.program;
  finding.failure = *judgement.failure;
  if (finding.needs.empty() || finding.failure.symptom.site == expect_site ||
      shrunk == ancestry(file.program, finding.failure.step))
    return finding;
  const std::string setup = setup_of(finding, target.capabilities());
  std::erase_if(finding.needs, [&](const Need& need) { return need.name != setup; });
  target.set_up(judgement.setup);
  finding.needs.insert_range(finding.needs.begin(),
                             needs_as_written(target, file.program, finding.failure, patience));
  return finding;
}

Judgement judge_against(Target& base, Target& target, const CaseFile& file) {
  const Case& program = file.program;
  BaseComparison sides(target, base);
  Judgement judgement;
  std::optional<BaseStatus> worst;
  std::optional<std::pair<Failure, std::string>> chosen;
  const auto consider = [&](const Failure& failure, BaseStatus status, const std::string& setup) {
    if ((worst && status >= *worst) || (failure.is_refusal && status != BaseStatus::regression)) return;
    worst = status;
    chosen.emplace(failure, setup);
  };
  for (Failure& missing : missing_ops(target.capabilities(), base.capabilities())) {
    const auto user = std::ranges::find_if(program.steps, std::bind_back(uses_missing, std::cref(missing)));
    missing.step = user - program.steps.begin();
    if (user != program.steps.end()) consider(missing, BaseStatus::regression, "");
  }
  for (const std::string& setup : setups_of(target)) {
    sides.set_up(setup);
    Verdict verdict = examine(target, program);
    note_coverage(judgement, program, verdict, setup);
    verdict.failures.append_range(verdict.refusals);
    for (const Failure& failure : verdict.failures)
      consider(failure, sides.status_of(program, failure), setup);
    if (worst == BaseStatus::regression) break;
  }
  if (file.unmet) consider(*file.unmet, BaseStatus::old, "");
  if (chosen) std::tie(judgement.failure, judgement.setup) = *chosen;
  judgement.status = worst;
  return judgement;
}

}  // namespace dimfuzz::cli
