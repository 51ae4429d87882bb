#include "cli/known.hpp"

#include <algorithm>
#include <ranges>

#include "cli/judgement.hpp"
#include "harness/check.hpp"
#include "harness/naming.hpp"
#include "harness/store.hpp"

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

bool is_as_recorded(const KnownCase& known, const std::optional<Failure>& failure) {
  return known.record ? are_same(known.record->failure, failure) : failure.has_value();
}

/// The recorded failure if the case shows it, and else its first one.
void run_in(const std::string& setup, Target& target, const KnownCase& known, Outcome& outcome) {
  Verdict verdict = examine(target, known.witness.program);
  if (!outcome.failure) outcome.is_skipped |= !verdict.tally.skipped.empty() || verdict.tally.is_empty();
  if (known.unmet) verdict.failures.push_back(*known.unmet);
  for (const Failure& failure : verdict.failures) {
    if (is_as_recorded(known, outcome.failure)) break;
    if (!outcome.failure || is_as_recorded(known, failure)) outcome = {failure, setup};
  }
}

void require_going_on(bool is_stopped) {
  if (is_stopped) throw TargetError("interrupted while replaying the known cases, so nothing was fuzzed");
}

std::vector<Outcome> run_all(Workers& workers, const std::vector<KnownCase>& cases,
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
  return fmt::format("{} in {} ({:.120})", name_of(failure->symptom.kind), failure->symptom.op,
                     failure->detail.substr(0, failure->detail.find('\n')));
}

/// Gives each case its status.
class Judge {
 public:
  Judge(Workers& target, RecordedVersions& versions) : target_(target), versions_(versions) {}

  void decide(KnownCase& known, const Outcome& now) {
    Witness& witness = known.witness;
    using enum Witness::Status;
    if (now.failure) {
      witness.note = why_changed(known, *now.failure);
      witness.status = witness.note.empty() ? failing : changed;
      witness.finding = {.program = witness.program, .failure = *now.failure};
      locate_by_stack(*witness.finding, target_.capabilities());
    } else if (!now.is_skipped) {
      witness.note = why_not_fixed(known);
      witness.status = witness.note.empty() ? fixed : passing;
    }
    if (witness.status != failing || !known.record || !known.record->signature) return;
    witness.is_recorded = true;
    witness.finding->stored_signature = known.record->signature;
    witness.finding->needs = known.record->needs;
  }

 private:
  /// How the case fares here on the version that it was seen on, if that runs beside the target.
  static std::optional<Outcome> outcome_on(Workers* version, const KnownCase& known) {
    if (version == nullptr || !is_same_source(*known.seen_on, version->subject())) return std::nullopt;
    return run_all(*version, {known}).front();
  }

  std::string why_changed(const KnownCase& known, const Failure& now) {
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

  std::string why_not_fixed(const KnownCase& known) {
    if (!known.seen_on) return "";
    const Subject& seen = *known.seen_on;
    if (!is_same_library(seen, target_.subject()) || seen.device != target_.subject().device)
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
void shrink_unrecorded(std::vector<KnownCase>& cases, const std::vector<Outcome>& outcomes, Workers& workers,
                       const std::atomic<bool>& is_stopped) {
  workers.share_out(cases.size(), [&](Target& target, const std::vector<std::size_t>& share) {
    for (const std::size_t index : share) {
      require_going_on(is_stopped);
      Witness& witness = cases[index].witness;
      if (witness.status != Witness::Status::failing || witness.is_recorded) continue;
      const Finding shrunk =
          investigate_in(outcomes[index].setup, target, witness.program, *outcomes[index].failure);
      witness.finding->stored_signature = shrunk.signature();
      witness.finding->needs = shrunk.needs;
    }
  });
}

/// `accept` makes the signature the title, which is all that a case without a record says of its failure.
bool has_other_signature_as_title(const Witness& witness) {
  return looks_like_signature(witness.title) && witness.title != witness.finding->signature();
}

/// Any other case may be of a bug that the base has fixed.
bool may_silence_regressions(const KnownCase& known, const Subject& target) {
  if (!known.record) return false;
  const std::string& digest = known.record->subject.source_digest;
  return known.record->is_accepted_regression || (!digest.empty() && digest == target.source_digest);
}

void mark_changed(Witness& witness, std::string note) {
  witness.status = Witness::Status::changed;
  witness.note = std::move(note);
  witness.is_recorded = false;
}

}  // namespace

ReplayedKnown replay_known(std::vector<KnownCase> cases, Workers& target, Workers* compared, BaseRole role,
                           RecordedVersions& versions, const std::atomic<bool>& is_stopped) {
  const std::vector<Outcome> now = run_all(target, cases, is_stopped);
  const std::vector<Outcome> there =
      compared != nullptr ? run_all(*compared, cases, is_stopped) : std::vector<Outcome>(cases.size());
  Judge judge(target, versions);
  for (const auto& [known, outcome] : std::views::zip(cases, now)) judge.decide(known, outcome);
  shrink_unrecorded(cases, now, target, is_stopped);

  std::vector<Witness> witnesses;
  std::vector<KnownBug> bugs;
  for (auto [known, here, on_compared] : std::views::zip(cases, now, there)) {
    Witness& witness = witnesses.emplace_back(std::move(known.witness));
    if (witness.status != Witness::Status::failing) continue;
    const bool is_old = compared != nullptr ? are_same(here.failure, on_compared.failure)
                                            : known.seen_on && versions.is_target(*known.seen_on);
    if (is_old) {
      bugs.emplace_back(*witness.finding, true);
    } else if (!known.record && has_other_signature_as_title(witness)) {
      mark_changed(witness, "its signature is now " + witness.finding->signature());
    } else if (role != BaseRole::gate || may_silence_regressions(known, target.subject())) {
      bugs.emplace_back(*witness.finding, false);
    } else if (!on_compared.failure && !on_compared.is_skipped) {
      mark_changed(witness, "it passes on the base, so the bug is back");
    }
  }
  return {std::move(witnesses), std::move(bugs)};
}

}  // namespace dimfuzz::cli
