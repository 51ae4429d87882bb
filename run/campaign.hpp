// A fuzzing run: jobs run batches of cases, and shrink what the triage hands them.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "run/failure_filter.hpp"
#include "store/store.hpp"

namespace dimfuzz {

struct Progress {
  double seconds = 0;
  std::int64_t cases = 0;
  /// Where a later run of the same seed and shard goes on.
  std::int64_t next_batch = 0;
  Tally tally;
  std::map<std::string, Counts> by_setup;
  /// The known signatures that have come up.
  std::set<std::string> known;
  /// How often each old bug has come up, by signature.
  std::map<std::string, std::int64_t> old_failures;
  /// The aim's watched lines that were run.
  std::set<std::uint32_t> reached;
};

struct Campaign {
  CaseSource source;
  /// Each job starts a target of its own.
  std::function<std::unique_ptr<Target>()> start_target;
  /// If set, each job also starts a version to run its failing cases on.
  std::function<std::unique_ptr<Target>()> start_base;
  BaseRole base_role = BaseRole::gate;
  /// Only steered cases can be aimed.
  Aim aim;
  /// Starts a batch process for the target. Without one, cases go through the target itself, and the engine
  /// is random.
  std::vector<std::string> batch_command;
  std::int64_t jobs = 1;
  std::optional<double> seconds;
  std::optional<std::int64_t> cases;
  /// Of every `shards` batches, this run takes the one at `shard`.
  std::int64_t shard = 0;
  std::int64_t shards = 1;
  /// How far earlier runs of the same seed and shard came.
  std::int64_t first_batch = 0;
  double seconds_before = 0;
  /// Failures that these explain are not stored.
  KnownBugs known;
  /// The same for failures on another back end that eager PyTorch shares.
  KnownBugs known_on_eager;
  /// For a model, or a back end that compiles as it goes. Setups then take turns sooner, and shrinking has a
  /// time limit.
  bool is_slow = false;
  /// Says where a finding points to, before it is stored. Jobs call it at the same time.
  std::function<void(Finding&, Target&)> locate = [](auto&&...) {};
  /// The same without running anything, for an old bug that is only counted.
  std::function<void(Finding&)> locate_unshrunk = [](auto&&...) {};
  /// Ends the run as if time were up. Any thread may ask.
  std::function<bool()> is_interrupted = [] { return false; };

  /// A batch process steers its own cases, and cannot be aimed.
  [[nodiscard]] bool steers_here() const { return source.is_steered && batch_command.empty(); }

  // No two of these are called at the same time.
  std::function<void(const Capabilities&)> on_start = [](auto&&...) {};
  std::function<void(const StoredFinding&)> on_finding = [](auto&&...) {};
  /// Called after each batch and each shrunk failure.
  std::function<void(const Progress&)> on_progress = [](auto&&...) {};
};

struct Result {
  Progress progress;
  Capabilities capabilities;
  /// How many of the ops were not generated, since the target lacks them.
  std::size_t lacking_ops = 0;
};

/// First shrinks what earlier runs left in the store. Failures that were seen in time are still shrunk when
/// it is up, unless they have an op that hangs: those stay in the store. Throws TargetError.
Result run(const Campaign& campaign, Store& store);

}  // namespace dimfuzz
