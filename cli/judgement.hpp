// How a user's case fares on a target, and why.
#pragma once

#include <set>

#include <span>
#include "cli/case_files.hpp"
#include "locate/locator.hpp"

namespace dimfuzz::cli {

struct Judgement {
  Tally tally;
  /// The first failure, in the case as it was written.
  std::optional<Failure> failure;
  /// That of the failure, if there is a base. Shrinking may show it to be milder.
  std::optional<BaseStatus> status;
  /// The failure, shrunk and explained.
  std::optional<Finding> finding;
  /// The setup of the target in which it failed.
  std::string setup;
  /// The steps that had their inputs, and neither failed nor gave results.
  std::set<std::size_t> skipped_steps;
  /// Each with its line and its reason.
  std::vector<std::string> skips;

  /// Why a case that did not fail is no pass either, or "".
  [[nodiscard]] std::string skip_reason() const;
};

/// The usual one, "", comes first.
std::vector<std::string> setups_of(const Target& target);

/// Such skips do not count, since those steps are checked in the usual setup. A refusal does.
bool is_skipped_only_for_autocast(const Verdict& verdict);

/// A case that passes in the usual setup of the target is tried in the others too.
Judgement judge_unshrunk(Target& target, const CaseFile& file);
/// The same for several, setup by setup, since a change of setup costs a fresh process.
std::vector<Judgement> judge_unshrunk(Target& target, std::span<const CaseFile> files);
/// Takes the failure with the worst status, of all steps and setups.
std::vector<Judgement> judge_against(Target& base, Target& target, std::span<const CaseFile> files);
/// Adds the finding for the failure, within a limit of time. An old one is not shrunk.
void explain(Judgement& judgement, const CaseFile& file, Target& target, Locator& locator,
             Target* base = nullptr);
/// `judge_unshrunk`, then `explain`.
Judgement judge(Target& target, const CaseFile& file);

/// The finding with the user's case in place of the shrunk one, and the needs of that case.
Finding as_written(const Judgement& judgement, const CaseFile& file, Target& target);

}  // namespace dimfuzz::cli
