#include "cli/known.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "check/base.hpp"
#include "check/check.hpp"
#include "check/model.hpp"
#include "cli/judgement.hpp"
#include "explain/naming.hpp"
#include "lang/model.hpp"
#include "store/store.hpp"

namespace dimfuzz::cli {
namespace {

/// How a known case fares on one version.
struct Outcome {
  std::optional<Failure> failure;
  std::string setup;
  bool is_skipped = false;
};

bool are_same(const std::optional<Failure>& a, const std::optional<Failure>& b) {
  return a && b && is_same_failure(*a, *b);
}

bool is_as_recorded(const KnownFile& known, const std::optional<Failure>& failure) {
  return known.record ? are_same(known.record->failure, failure) : failure.has_value();
}

/// The recorded failure if the case shows it, and else its first one.
void run_in(const std::string& setup, Target& target, const KnownFile& known, Outcome& outcome) {
  if (is_model_case(known.known_case.program)) target.restart();
  Verdict verdict = examine(target, known.known_case.program);
  if (!outcome.failure && !is_skipped_only_for_autocast(verdict))
    outcome.is_skipped |= !verdict.tally.skipped.empty() || verdict.tally.is_empty();
  if (known.unmet) verdict.failures.push_back(*known.unmet);
  for (const Failure& failure : verdict.failures) {
    if (is_as_recorded(known, outcome.failure)) break;
    if (!outcome.failure || is_as_recorded(known, failure)) outcome = {failure, setup};
  }
}

void require_going_on(bool is_stopped) {
  if (is_stopped) throw TargetError("interrupted while replaying the known cases, so nothing was fuzzed");
}

std::vector<Outcome> run_all(Workers& workers, const std::vector<KnownFile>& cases,
                             const std::atomic<bool>& is_stopped = false) {
  std::vector<Outcome> outcomes(cases.size());
  workers.share_out(cases.size(), [&](Target& target, const std::vector<std::size_t>& share) {
    // Setup by setup, since a change of setup costs a fresh process.
    for (const std::string& setup : setups_of(target)) {
      target.set_up(setup);
      for (const std::size_t index : share) {
        require_going_on(is_stopped);
        if (!is_as_recorded(cases[index], outcomes[index].failure))
          run_in(setup, target, cases[index], outcomes[index]);
      }
    }
  });
  return outcomes;
}

std::string in_words(const std::optional<Failure>& failure) {
  if (!failure) return "a pass";
  if (failure->breach)
    return fmt::format("{} in {}", name_of(failure->symptom.kind), fmt::join(wrong_layers(*failure), ", "));
  return fmt::format("{} in {} ({:.120})", name_of(failure->symptom.kind), failure->symptom.op,
                     failure->detail.substr(0, failure->detail.find('\n')));
}

/// Gives each case its status.
class Judge {
 public:
  Judge(Workers& target, RecordedVersions& versions) : target_(target), versions_(versions) {}

  void decide(KnownFile& known, const Outcome& now) {
    KnownCase& known_case = known.known_case;
    using enum KnownCase::Status;
    if (now.failure) {
      known_case.note = why_changed(known, *now.failure);
      known_case.status = known_case.note.empty() ? failing : changed;
      known_case.finding = {.program = known_case.program, .failure = *now.failure};
      locate_by_stack(*known_case.finding, target_.capabilities());
    } else if (!now.is_skipped) {
      known_case.note = why_not_fixed(known);
      known_case.status = known_case.note.empty() ? fixed : passing;
    }
    if (known_case.status != failing || !known.record || !known.record->signature) return;
    known_case.is_recorded = true;
    known_case.finding->stored_signature = known.record->signature;
    known_case.finding->needs = known.record->needs;
  }

 private:
  /// How the case fares here on the version that it was seen on, if that runs beside the target.
  static std::optional<Outcome> outcome_on(Workers* version, const KnownFile& known) {
    if (version == nullptr || !is_same_source(*known.seen_on, version->subject())) return std::nullopt;
    return run_all(*version, {known}).front();
  }

  std::string why_changed(const KnownFile& known, const Failure& now) {
    if (known.record && is_same_failure(known.record->failure, now)) return "";
    // Starting a version for each case without a record could take an hour.
    const std::optional<Outcome> then =
        outcome_on(known.record ? versions_.of(known) : versions_.usual_if_of(known), known);
    // What differs on the recorded version too is the doing of this machine, or of its PyTorch.
    if (known.seen_on && versions_.has_source_of_target(*known.seen_on)) return "";
    if (then ? are_same(then->failure, now) || then->is_skipped : !known.record) return "";
    return fmt::format("was {}; now {}", in_words(known.record ? known.record->failure : then->failure),
                       in_words(now));
  }

  std::string why_not_fixed(const KnownFile& known) {
    if (!known.seen_on) return "";
    const Subject& seen = *known.seen_on;
    const Subject& running = target_.subject();
    if (!is_same_library(seen, running) || seen.device != running.device || seen.mode != running.mode)
      return "it was seen on " + describe(seen);
    std::optional<Outcome> then = outcome_on(versions_.of(known), known);
    if (versions_.has_source_of_target(seen)) then = Outcome();
    if (!then && versions_.is_unavailable(known)) return describe(seen) + " cannot be run to see it fail";
    return then && !then->failure ? fmt::format("on this machine it passes on {} too", describe(seen)) : "";
  }

  Workers& target_;
  RecordedVersions& versions_;
};

/// For the signature and the needs that a record would give.
void shrink_unrecorded(std::vector<KnownFile>& cases, const std::vector<Outcome>& outcomes, Workers& workers,
                       const std::atomic<bool>& is_stopped) {
  workers.share_out(cases.size(), [&](Target& target, const std::vector<std::size_t>& share) {
    for (const std::size_t index : share) {
      require_going_on(is_stopped);
      KnownCase& known_case = cases[index].known_case;
      if (known_case.status != KnownCase::Status::failing || known_case.is_recorded) continue;
      const Finding shrunk =
          investigate_in(outcomes[index].setup, target, known_case.program, *outcomes[index].failure);
      known_case.finding->stored_signature = shrunk.signature();
      known_case.finding->needs = shrunk.needs;
    }
  });
}

/// `accept` makes the signature the title, which is all that a case without a record says of its failure.
bool has_other_signature_as_title(const KnownCase& known_case) {
  return looks_like_signature(known_case.title) && known_case.title != known_case.finding->signature();
}

/// Any other case may be of a bug that the base has fixed.
bool may_silence_regressions(const KnownFile& known, const Subject& target) {
  if (!known.record) return false;
  const std::string& digest = known.record->subject.source_digest;
  return known.record->is_accepted_regression || (!digest.empty() && digest == target.source_digest);
}

void mark_changed(KnownCase& known_case, std::string note) {
  known_case.status = KnownCase::Status::changed;
  known_case.note = std::move(note);
  known_case.is_recorded = false;
}

}  // namespace

KnownBugs replay_on_eager_pytorch(const std::vector<KnownFile>& cases, const TargetOptions& target,
                                  const std::atomic<bool>& is_stopped) {
  if (cases.empty()) return {};
  TargetOptions eager = target;
  eager.mode.backend.clear();
  Workers workers(eager, eager.worker(), 1);
  std::vector<KnownBug> bugs;
  for (const auto& [known, outcome] : std::views::zip(cases, run_all(workers, cases, is_stopped))) {
    if (!is_as_recorded(known, outcome.failure)) continue;
    const Finding finding{.program = known.known_case.program,
                          .failure = *outcome.failure,
                          .needs = known.record->needs,
                          .stored_signature = known.record->signature};
    bugs.emplace_back(finding, /*is_old=*/true);
  }
  return bugs;
}

ReplayedKnown replay_known(std::vector<KnownFile> cases, Workers& target, Workers* compared, BaseRole role,
                           RecordedVersions& versions, const std::atomic<bool>& is_stopped) {
  const std::vector<Outcome> now = run_all(target, cases, is_stopped);
  const std::vector<Outcome> there =
      compared != nullptr ? run_all(*compared, cases, is_stopped) : std::vector<Outcome>(cases.size());
  Judge judge(target, versions);
  for (const auto& [known, outcome] : std::views::zip(cases, now)) judge.decide(known, outcome);
  shrink_unrecorded(cases, now, target, is_stopped);

  std::vector<KnownCase> known_cases;
  std::vector<KnownBug> bugs;
  for (auto [known, here, on_compared] : std::views::zip(cases, now, there)) {
    KnownCase& known_case = known_cases.emplace_back(std::move(known.known_case));
    if (known_case.status != KnownCase::Status::failing) continue;
    const bool is_old = compared != nullptr ? are_same(here.failure, on_compared.failure)
                                            : known.seen_on && versions.is_target(*known.seen_on);
    if (is_old) {
      bugs.emplace_back(*known_case.finding, true);
    } else if (!known.record && has_other_signature_as_title(known_case)) {
      mark_changed(known_case, "its signature is now " + known_case.finding->signature());
    } else if (role != BaseRole::gate || may_silence_regressions(known, target.subject())) {
      bugs.emplace_back(*known_case.finding, false);
    } else if (!on_compared.failure && !on_compared.is_skipped) {
      mark_changed(known_case, "it passes on the base, so the bug is back");
    }
  }
  return {std::move(known_cases), std::move(bugs)};
}

}  // namespace dimfuzz::cli
