// Sorts a job's failures before any is shrunk: by how the base fares, and by whether a known case explains
// them.
#pragma once

#include <memory>

#include "run/batch.hpp"
#include "run/known_bugs.hpp"

namespace dimfuzz {

/// What the second target of a job is for.
enum class BaseRole {
  /// That of `--base`: it decides the status of each finding.
  gate,
  /// The version that the known cases were recorded on: it only limits what they explain.
  recorded_version,
};

struct ShrunkFailure {
  Finding finding;
  /// Null if no known bug explains it.
  const KnownBug* explained_by = nullptr;
};

class FailureFilter {
 public:
  /// `base` may be null. On another back end, `known_on_eager` explains the failures that eager PyTorch
  /// shares.
  FailureFilter(Target& target, Target* base, BaseRole role, const KnownBugs& known,
                const KnownBugs& known_on_eager, TimeLimit shrink_limit);

  /// Gives each failure its status, and drops those that are explained. A refusal joins the failures if it is
  /// a regression.
  void drop_explained(BatchResult& result, const std::string& setup);

  [[nodiscard]] Target& target() const { return target_; }

  /// Shrinks a failure that `drop_explained` has kept.
  /// A hang that there is no time to shrink stays as it is; any other failure then throws OutOfTime.
  ShrunkFailure shrink(const Case& program, const Failure& failure, const std::string& setup,
                       const CaseHistory& history);

 private:
  /// Whether the failure is to be kept.
  bool judge(SeenFailure& seen, BatchResult& result);
  Finding shrink_or_outline(const Case& program, const Failure& failure, const std::string& setup,
                            const CaseHistory& history);
  [[nodiscard]] bool has_gate() const { return base_ && role_ == BaseRole::gate; }

  Target& target_;
  std::optional<BaseComparison> base_;
  BaseRole role_;
  const KnownBugs& known_;
  const KnownBugs& known_on_eager_;
  TimeLimit shrink_limit_;
};

}  // namespace dimfuzz
