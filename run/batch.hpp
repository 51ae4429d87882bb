// Generates, runs and checks cases, a batch at a time. What fails is left to the campaign.
#pragma once

#include <memory>
#include <vector>

#include "check/base.hpp"
#include "generate/generate.hpp"
#include "generate/steering.hpp"
#include "targets/target.hpp"

namespace dimfuzz {

/// In cases.
inline constexpr std::int64_t batch_size = 32;

enum class Engine { random, libfuzzer };

/// Where cases come from.
struct CaseSource {
  Engine engine = Engine::random;
  std::uint64_t seed = 0;
  Ops ops;
  Storage storage;
  /// Whether calls are drawn again by how earlier ones fared. That pays for a slow target.
  bool is_steered = false;
  /// If there are any, they take turns in place of the ops.
  std::vector<Model> models;
  /// Each batch gets a fresh process. A model's cache that has once seen a long sequence may hide its fault.
  bool restarts_target = false;

  /// The random engine's case of this number.
  [[nodiscard]] ValidCase at(std::int64_t number, Steering* steering = nullptr) const;
};

struct Batch {
  std::int64_t first = 0;
  std::int64_t count = 0;
  /// The target's setup.
  std::string setup;
  /// What steers the random engine, if anything does.
  std::shared_ptr<const Experience> experience;
  /// Empty unless the batch is aimed at a change.
  Focus focus;
};

/// A failure as a batch saw it, before any shrinking.
struct SeenFailure {
  /// Of its case in the run.
  std::int64_t number = 0;
  Case program;
  Failure failure;
  /// What steered its batch, so that the cases before it can be drawn again.
  std::shared_ptr<const Experience> experience;
  Focus focus;
  std::string setup;
  /// Against the job's second target, if it has one.
  std::optional<BaseStatus> status;
  /// It is an old bug in a run that looks for regressions.
  bool is_only_counted = false;
};

struct BatchResult {
  std::int64_t cases = 0;
  Tally tally;
  /// With the exceptions that the adapter excuses, which may be regressions against a base.
  std::vector<SeenFailure> failures;
  /// Empty unless the cases were steered.
  std::vector<CallOutcome> outcomes;
  /// The watched lines that were run.
  std::set<std::uint32_t> reached;
  /// The signatures of the known bugs that explained a failure.
  std::set<std::string> known;

  [[nodiscard]] bool has(FailureKind kind) const;
  /// Runs and checks one more case, unless the target is out of time for it.
  void try_case(Target& target, const ValidCase& drawn, std::int64_t number, Steering* steering = nullptr);
};

/// Runs the random engine's cases. A slow batch ends early once `is_late`.
BatchResult run_batch(
    Target& target, const CaseSource& source, const Batch& batch,
    const std::function<bool()>& is_late = [] { return false; });

}  // namespace dimfuzz
