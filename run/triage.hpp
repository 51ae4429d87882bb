// Decides which failures are worth shrinking. One common bug can cause a quarter of all cases to fail.
#pragma once

#include <list>
#include <map>
#include <optional>
#include <set>

#include "explain/needs.hpp"
#include "run/batch.hpp"

namespace dimfuzz {

/// A failure that may be shrunk.
struct ShrinkTask {
  SeenFailure seen;
  double seconds = 0;
  std::set<std::string> possible_needs;
  /// A sample is shrunk even if an earlier finding could explain it, since another bug may hide behind that.
  bool is_sample = false;
  /// Samples are counted apart for each set of optional arguments. In a class that a known case has
  /// explained, they are counted together, since shrinking mostly leads back to that case.
  bool is_sample_despite_known = false;
};

/// Takes batches in the order of their numbers, however they arrive, and hands out one task of a class at a
/// time. So its choice depends on neither the clock nor the number of jobs.
class Triage {
 public:
  /// Called for each task when it is chosen, and again if it is dropped since a finding explains it.
  std::function<void(const ShrinkTask&)> on_chosen = [](const ShrinkTask&) {};
  std::function<void(const ShrinkTask&)> on_dropped = [](const ShrinkTask&) {};
  /// Called for each failure that is only to be counted.
  std::function<void(const ShrinkTask&)> on_counted = [](const ShrinkTask&) {};

  void submit(std::int64_t batch, std::vector<SeenFailure> failures, double seconds);
  std::optional<ShrinkTask> take();
  /// Each task that is taken must be settled, with what its shrunk case needs. `is_known_old_bug`: a known
  /// case explains it, and it fails alike on the version that the case was recorded on.
  void settle(const ShrinkTask& task, const std::vector<Need>& needs, bool is_known_old_bug = false);
  /// In place of `settle`, for a regression that turned out to be an old bug. It then explains no other
  /// failure.
  void discard(const ShrinkTask& task);
  /// Stops waiting for batches that will not come.
  void close();

 private:
  /// A finding explains only failures of its own class, so a regression never waits behind an old bug, nor
  /// a gross error behind a rounding error.
  struct Class {
    Symptom symptom;
    std::optional<BaseStatus> status;
    bool is_rounding = false;

    auto operator<=>(const Class&) const = default;
  };
  static Class class_of(const ShrinkTask& task);

  void consider(std::vector<ShrinkTask> tasks);
  void choose(ShrinkTask task);
  [[nodiscard]] bool is_worth_shrinking(const ShrinkTask& task) const;

  std::map<std::int64_t, std::vector<ShrinkTask>> waiting_;
  std::int64_t next_batch_ = 0;
  std::map<std::pair<Class, std::string>, std::uint64_t> counts_;
  std::map<Class, std::uint64_t> class_counts_;
  std::set<Class> known_classes_;
  std::list<ShrinkTask> chosen_;
  std::set<Class> taken_;
  /// The needs of each finding so far.
  std::map<Class, std::set<std::set<std::string>>> explanations_;
};

}  // namespace dimfuzz
