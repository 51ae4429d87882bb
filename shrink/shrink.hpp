// Makes a failing case as simple as it can be while it fails in the same way.
#pragma once

#include <chrono>

#include "shrink/candidates.hpp"
#include "targets/target.hpp"

namespace dimfuzz {

class BaseComparison;

/// What a variant of a failing case must keep beside its symptom, so that it does not slide into another bug.
struct Invariants {
  /// A gross error must not become a rounding error.
  bool is_gross = false;
  bool is_refusal = false;
  /// If there is a base, the status against it.
  BaseComparison* base = nullptr;
  BaseStatus status = BaseStatus::regression;
};

using TimeLimit = std::optional<std::chrono::seconds>;

/// Runs variants of a case on a target, within a budget. The budget counts steps, not seconds, so that the
/// outcome does not depend on the machine, unless a run is very slow.
class Trials {
 public:
  /// `is_isolated` gives each run a fresh process, which is slow.
  Trials(Target& target, Symptom symptom, bool is_isolated, Invariants invariants = {},
         TimeLimit limit = std::nullopt)
      : target_(target),
        symptom_(std::move(symptom)),
        is_isolated_(is_isolated),
        invariants_(invariants),
        limit_(limit) {}

  /// The case with its failure, if it shows the symptom and keeps the invariants.
  std::optional<FailingCase> run(ValidCase valid, Observe observe = Observe::every_step);
  /// The same, and quicker, for a case as `refit` has just given it: its results are trusted.
  std::optional<FailingCase> run_refitted(ValidCase valid, Observe observe = Observe::every_step);
  Verdict verdict(const Case& program, Observe observe = Observe::every_step);
  /// The same for a case as `refit` has just given it.
  Verdict verdict_on_refitted(const ValidCase& valid, Observe observe = Observe::every_step);
  [[nodiscard]] const Capabilities& capabilities() const { return target_.capabilities(); }
  [[nodiscard]] const Storage& storage() const { return storage_of(capabilities()); }
  [[nodiscard]] bool is_spent() const;
  [[nodiscard]] bool is_out_of_time() const;

 private:
  std::optional<FailingCase> if_failing(ValidCase valid, Verdict outcome);
  Verdict try_case(const Case& program, std::span<const reference::Results> results, Observe observe);

  Target& target_;
  Symptom symptom_;
  bool is_isolated_;
  Invariants invariants_;
  TimeLimit limit_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::int64_t cost_ = 0;
};

/// The order of cases: by ops, statements, axes, empty sequences, sizes, storage options, arguments, then
/// values.
bool is_simpler(const ValidCase& a, const ValidCase& b);

/// Never adds a trait that the failing case lacks: the failure could then be that of another bug.
FailingCase shrink(Trials& trials, FailingCase failing_case);

}  // namespace dimfuzz
