#include "cli/judgement.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "check/base.hpp"
#include "check/check.hpp"
#include "edit/edit.hpp"
#include "lang/model.hpp"

namespace dimfuzz::cli {
namespace {

/// For shrinking, and again for each search for needs. A user waits for these.
constexpr std::chrono::seconds patience(10);

/// Takes the counts from the usual setup, which comes first, and the skips from every one.
void note_coverage(Judgement& judgement, const Case& program, const Verdict& verdict,
                   const std::string& setup) {
  if (setup.empty()) {
    judgement.tally = verdict.tally;
    for (const std::size_t step : verdict.skip_reasons | std::views::keys) {
      if (!is_to_be_refused(program, step)) judgement.skipped_steps.insert(step);
    }
  }
  if (!judgement.skips.empty() || is_skipped_only_for_autocast(verdict)) return;
  for (const auto& [step, reason] : verdict.skip_reasons) {
    judgement.skips.push_back(fmt::format("line {}{}: {}", program.steps[step].position.line,
                                          setup.empty() ? "" : ", with " + setup, reason));
  }
}

/// Such a case may need caches that no other has filled.
bool needs_fresh_process(const Case& program) {
  return std::ranges::contains(program.steps, "drop", &Step::op) || is_model_case(program);
}

void keep_if_worse(Judgement& judgement, const Failure& failure, BaseStatus status,
                   const std::string& setup) {
  if (judgement.status && status >= *judgement.status) return;
  if (failure.is_refusal && status != BaseStatus::regression) return;
  judgement.failure = failure;
  judgement.status = status;
  judgement.setup = setup;
}

}  // namespace

bool is_skipped_only_for_autocast(const Verdict& verdict) {
  return verdict.autocast && verdict.refusals.empty();
}

std::vector<std::string> setups_of(const Target& target) {
  std::vector<std::string> setups{""};
  setups.append_range(target.capabilities().setups);
  return setups;
}

std::string Judgement::skip_reason() const {
  if (skips.empty()) return tally.is_empty() ? "it has no expect, and no op with a specified element" : "";
  return fmt::to_string(fmt::join(skips, "; "));
}

std::vector<Judgement> judge_unshrunk(Target& target, std::span<const CaseFile> files) {
  std::vector<Judgement> judgements(files.size());
  for (const std::string& setup : setups_of(target)) {
    for (auto [file, judgement] : std::views::zip(files, judgements)) {
      if (judgement.failure) continue;
      target.set_up(setup);
      if (needs_fresh_process(file.program)) target.restart();
      const Verdict verdict = examine(target, file.program);
      note_coverage(judgement, file.program, verdict, setup);
      judgement.failure = file.unmet;
      if (!verdict.failures.empty() && (!file.unmet || verdict.failures.front().step < file.unmet->step))
        judgement.failure = verdict.failures.front();
      if (judgement.failure) judgement.setup = setup;
    }
  }
  return judgements;
}

Judgement judge_unshrunk(Target& target, const CaseFile& file) {
  return judge_unshrunk(target, {&file, 1}).front();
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

std::vector<Judgement> judge_against(Target& base, Target& target, std::span<const CaseFile> files) {
  std::vector<Judgement> judgements(files.size());
  for (Failure& missing : missing_ops(target.capabilities(), base.capabilities())) {
    for (auto [file, judgement] : std::views::zip(files, judgements)) {
      const std::vector<Step>& steps = file.program.steps;
      missing.step =
          std::ranges::find_if(steps, std::bind_back(uses_missing, std::cref(missing))) - steps.begin();
      if (missing.step < steps.size()) keep_if_worse(judgement, missing, BaseStatus::regression, "");
    }
  }
  BaseComparison sides(target, base);
  for (const std::string& setup : setups_of(target)) {
    for (auto [file, judgement] : std::views::zip(files, judgements)) {
      if (!setup.empty() && judgement.status == BaseStatus::regression) continue;
      sides.set_up(setup);
      if (needs_fresh_process(file.program)) {
        target.restart();
        sides.restart();
      }
      Verdict verdict = examine(target, file.program);
      note_coverage(judgement, file.program, verdict, setup);
      verdict.failures.append_range(verdict.refusals);
      for (const Failure& failure : verdict.failures)
        keep_if_worse(judgement, failure, sides.status_of(file.program, failure), setup);
    }
  }
  for (auto [file, judgement] : std::views::zip(files, judgements)) {
    if (file.unmet) keep_if_worse(judgement, *file.unmet, BaseStatus::old, "");
  }
  return judgements;
}

}  // namespace dimfuzz::cli
